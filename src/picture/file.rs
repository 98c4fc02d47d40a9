//! Reading a file under the limits of size and memory.

use std::fs::File;
use std::io::Read;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::format::{CAMERA_RAW, Format};
use super::limits::{FILES, MAX_FILE_BYTES, Share, at_most};
use super::{Kind, Picture, PictureError, PictureErrorKind, Window};

/// Enough of a file to tell its format.
const HEAD_BYTES: u64 = 4096;

/// A file's content, to hash or search for metadata before it is decoded.
///
/// A large file holds a share of a memory budget that other threads may be waiting for.
/// Drop it before waiting for them, as any rayon call does.
pub(crate) struct FileBytes {
    path: PathBuf,
    bytes: Arc<Vec<u8>>,
    _share: Share<'static>,
}

impl FileBytes {
    /// Reads a picture file of at most [`MAX_FILE_BYTES`]. Waits while other threads hold many large files.
    ///
    /// A file whose first bytes show that this build cannot decode it is refused without being read further.
    pub fn read(path: &Path) -> Result<Self, PictureError> {
        let read = || {
            let mut file = File::open(path).map_err(PictureErrorKind::Io)?;
            let length = file.metadata().map_err(PictureErrorKind::Io)?.len();
            let mut read_to = |end: u64, bytes: &mut Vec<u8>| {
                let mut rest = file.by_ref().take(end - bytes.len() as u64);
                rest.read_to_end(bytes).map_err(PictureErrorKind::Io)
            };
            let mut bytes = Vec::with_capacity(HEAD_BYTES as usize);
            read_to(HEAD_BYTES, &mut bytes)?;
            // Some makers' RAW files differ from a small TIFF in nothing but their name and private tags.
            if Kind::of_extension(path) == Kind::CameraRaw
                && matches!(
                    Format::of(&bytes),
                    Ok(Format::Tiff) | Err(PictureErrorKind::NotAPicture)
                )
            {
                return Err(PictureErrorKind::foreign(CAMERA_RAW));
            }
            Format::of(&bytes)?;
            at_most("bytes", length, MAX_FILE_BYTES)?;
            let _share = FILES.take(length);
            bytes.reserve_exact((length as usize).saturating_sub(bytes.len()));
            // A pipe has no length, and a file may grow.
            read_to(MAX_FILE_BYTES + 1, &mut bytes)?;
            at_most("bytes", bytes.len() as u64, MAX_FILE_BYTES)?;
            Ok(Self {
                path: path.to_owned(),
                bytes: Arc::new(bytes),
                _share,
            })
        };
        read().map_err(|kind: PictureErrorKind| PictureError::from(kind).in_file(path))
    }

    /// As [`Picture::decode`]. A large picture shares the bytes, so keep `self` while working on
    /// it, and they stay within the budget.
    pub fn decode(&self, window: Option<Window>, area: u32) -> Result<Picture, PictureError> {
        let picture = Picture::decode(Arc::clone(&self.bytes), window, area);
        picture.map_err(|error| error.in_file(&self.path))
    }
}

impl Deref for FileBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}
