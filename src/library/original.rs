//! Reading the file of an indexed photo.

use std::io;
use std::path::{Path, PathBuf};

use super::{Photo, disk, record};
use crate::picture::{Picture, PictureError, PictureErrorKind, PictureFile, READY_AREA, Window};

/// Why the picture of an indexed photo cannot be had.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum PhotoError {
    #[error("{} is not there; its drive may be unplugged", .0.display())]
    Missing(PathBuf),
    #[error("{} has changed since it was indexed", .0.display())]
    Changed(PathBuf),
    #[error(transparent)]
    Picture(#[from] PictureError),
}

impl Photo {
    /// Reads the picture that was indexed, and never another that has taken its path.
    pub fn picture(&self) -> Result<Picture, PhotoError> {
        Ok(self.file()?.decode(None, READY_AREA)?)
    }

    /// A part of that picture, as [`Picture::open_part`] gives it.
    pub fn part(&self, part: Window) -> Result<Picture, PhotoError> {
        Ok(self.file()?.decode(Some(part), READY_AREA)?)
    }

    /// The bytes of the file that was indexed, to decode at another size.
    pub fn file(&self) -> Result<PictureFile, PhotoError> {
        if !self.path.is_file() {
            return Err(PhotoError::Missing(self.path.clone()));
        }
        let file = PictureFile::read(&self.path)?;
        if record::content(&file) != self.content {
            return Err(PhotoError::Changed(self.path.clone()));
        }
        Ok(file)
    }
}

/// A picture file's bytes and their hash, unless reading would download them.
pub(super) fn read(path: &Path) -> Result<(PictureFile, u64), PictureError> {
    if path.metadata().is_ok_and(|file| disk::is_in_cloud(&file)) {
        let cause = io::Error::other("it is only in the cloud; keep it on this device to index it");
        return Err(PictureErrorKind::Io(cause).into());
    }
    let is_in_use = |error: &PictureError| matches!(error.kind(), PictureErrorKind::Io(cause) if disk::is_in_use(cause));
    let bytes = disk::patiently(|| PictureFile::read(path), is_in_use)?;
    let hash = record::content(&bytes);
    Ok((bytes, hash))
}
