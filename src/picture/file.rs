//! Reading a file under the limits of size and memory.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::budget::Share;
use super::error::{PictureError, PictureErrorKind};
use super::format::{CAMERA_RAW, Format};
use super::kind::FileKind;
use super::limits::{Limits, at_most};

/// Enough of a file to tell its format.
const HEAD_BYTES: u64 = 4096;

/// A picture file's bytes, to hash or to search for metadata before they are decoded.
///
/// A large file that was read holds a part of [`Limits::shared_memory`], which other threads may be
/// waiting for. Drop it before you wait for those threads, as any rayon call does.
pub struct PictureFile {
    pub(super) content: Content,
    _share: Option<Share>,
}

/// What a picture needs to decode its file again.
#[derive(Clone)]
pub(super) struct Content {
    pub path: Option<PathBuf>,
    pub bytes: Arc<Vec<u8>>,
    pub limits: Limits,
}

impl PictureFile {
    /// Reads a file within the default [`Limits`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self, PictureError> {
        Self::read_within(path, &Limits::default())
    }

    /// Reads a file. Waits while other threads hold many large files.
    ///
    /// A file whose first bytes show that this build cannot decode it is refused without being read further.
    pub fn read_within(path: impl AsRef<Path>, limits: &Limits) -> Result<Self, PictureError> {
        let path = path.as_ref();
        let (bytes, share) =
            read(path, limits).map_err(|kind| PictureError::new(kind, Some(path)))?;
        let mut file = Self::from_bytes(bytes, limits);
        (file.content.path, file._share) = (Some(path.to_owned()), Some(share));
        Ok(file)
    }

    /// Takes a file's content, such as an upload. The limits are checked when it is decoded.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>, limits: &Limits) -> Self {
        Self {
            content: Content {
                path: None,
                bytes: Arc::new(bytes.into()),
                limits: limits.clone(),
            },
            _share: None,
        }
    }
}

fn read(path: &Path, limits: &Limits) -> Result<(Vec<u8>, Share), PictureErrorKind> {
    let mut file = File::open(path).map_err(PictureErrorKind::Io)?;
    let length = file.metadata().map_err(PictureErrorKind::Io)?.len();
    let mut read_to = |end: u64, bytes: &mut Vec<u8>| {
        let mut rest = file.by_ref().take(end.saturating_sub(bytes.len() as u64));
        rest.read_to_end(bytes).map_err(PictureErrorKind::Io)
    };
    let mut bytes = Vec::with_capacity(HEAD_BYTES as usize);
    read_to(HEAD_BYTES, &mut bytes)?;
    // Some makers' RAW files differ from a small TIFF in nothing but their name and private tags.
    if FileKind::of_extension(path) == FileKind::CameraRaw
        && matches!(
            Format::of(&bytes),
            Ok(Format::Tiff) | Err(PictureErrorKind::NotAPicture)
        )
    {
        return Err(PictureErrorKind::foreign(CAMERA_RAW));
    }
    Format::of(&bytes)?;
    let share = limits.room_for_file(length)?;
    (bytes.try_reserve_exact((length as usize).saturating_sub(bytes.len())))
        .map_err(|_| PictureErrorKind::out_of_memory(length))?;
    // A pipe has no length, and a file may grow.
    read_to(limits.file_bytes.saturating_add(1), &mut bytes)?;
    at_most("bytes", bytes.len() as u64, limits.file_bytes)?;
    Ok((bytes, share))
}

impl Deref for PictureFile {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.content.bytes
    }
}

impl fmt::Debug for PictureFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PictureFile")
            .field("path", &self.content.path)
            .field("length", &self.len())
            .finish_non_exhaustive()
    }
}
