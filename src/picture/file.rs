//! Reading a file under the limits of size and memory.

use std::fs::File;
use std::io::Read;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use super::format::{CAMERA_RAW, Format};
use super::limits::{FILES, MAX_FILE_BYTES, Share, at_most};
use super::{Kind, Picture, PictureError, PictureErrorKind};

/// A file's content, from [`read_file`], to hash or search for metadata before it is decoded.
///
/// A large file holds a share of a memory budget that other threads may be waiting for.
/// Decode or drop it before waiting for them, as any rayon call does.
pub struct FileBytes {
    path: PathBuf,
    bytes: Vec<u8>,
    _share: Share<'static>,
}

/// Reads a file of at most [`MAX_FILE_BYTES`]. Waits while other threads hold many large files.
pub fn read_file(path: &Path) -> Result<FileBytes, PictureError> {
    let read = || {
        let file = File::open(path).map_err(PictureErrorKind::Io)?;
        let length = file.metadata().map_err(PictureErrorKind::Io)?.len();
        at_most("bytes", length, MAX_FILE_BYTES)?;
        let _share = FILES.take(length);
        let mut bytes = Vec::with_capacity(length as usize);
        // A pipe has no length, and a file may grow.
        file.take(MAX_FILE_BYTES + 1)
            .read_to_end(&mut bytes)
            .map_err(PictureErrorKind::Io)?;
        at_most("bytes", bytes.len() as u64, MAX_FILE_BYTES)?;
        Ok(FileBytes {
            path: path.to_owned(),
            bytes,
            _share,
        })
    };
    read().map_err(|kind: PictureErrorKind| PictureError::from(kind).in_file(path))
}

impl FileBytes {
    /// Decodes the file, as [`Picture::open`] does.
    pub fn decode(self) -> Result<Picture, PictureError> {
        // Some makers' RAW files differ from a small TIFF in nothing but their name and private tags.
        let is_raw = Kind::of_extension(&self.path) == Kind::CameraRaw
            && matches!(Format::of(&self.bytes), None | Some(Format::Tiff));
        let picture = if is_raw {
            Err(PictureErrorKind::foreign(CAMERA_RAW).into())
        } else {
            Picture::from_bytes(self.bytes)
        };
        picture.map_err(|error| error.in_file(self.path))
    }
}

impl Deref for FileBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

impl From<FileBytes> for Vec<u8> {
    fn from(file: FileBytes) -> Self {
        file.bytes
    }
}

impl std::fmt::Debug for FileBytes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FileBytes")
            .field("path", &self.path)
            .field("len", &self.len())
            .finish()
    }
}
