//! Reading the file of an indexed photo.

use std::path::PathBuf;

use super::{Photo, record};
use crate::picture::{FileBytes, Picture, PictureError, READY_AREA, Window};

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

    pub(crate) fn file(&self) -> Result<FileBytes, PhotoError> {
        if !self.path.is_file() {
            return Err(PhotoError::Missing(self.path.clone()));
        }
        let file = FileBytes::read(&self.path)?;
        if record::content(&file) != self.content {
            return Err(PhotoError::Changed(self.path.clone()));
        }
        Ok(file)
    }
}
