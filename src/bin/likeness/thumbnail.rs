//! Pictures for a browser: upright sRGB JPEGs, without the file's metadata.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use tantivy_likeness::library::Photo;
use tantivy_likeness::picture::{Picture, PictureError, read_file};

const QUALITY: u8 = 82;

#[derive(Clone, Copy, PartialEq, Eq, Hash, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Size {
    Thumbnail,
    Preview,
}

impl Size {
    /// The picture at this size, or its own if that is less.
    pub fn jpeg(self, picture: &Picture) -> Result<Vec<u8>, PictureError> {
        let area = match self {
            // A little less than a `Picture` has ready, so that a large file is decoded once.
            Self::Thumbnail => 380.0 * 254.0,
            Self::Preview => 1152.0 * 768.0,
        };
        let (width, height) = picture.dimensions();
        let aspect = f64::from(width.max(height)) / f64::from(width.min(height));
        picture.to_jpeg((area * aspect).sqrt() as u32, QUALITY)
    }

    /// The same, to embed in a page.
    pub fn data_url(self, picture: &Picture) -> Result<String, PictureError> {
        let jpeg = BASE64_STANDARD.encode(self.jpeg(picture)?);
        Ok(format!("data:image/jpeg;base64,{jpeg}"))
    }
}

/// Why an indexed photo cannot be shown.
#[derive(Debug, thiserror::Error)]
pub enum Unavailable {
    #[error("{} is not there; its drive may be unplugged", .0.display())]
    Missing(PathBuf),
    #[error("{} has changed since it was indexed; run `likeness index`", .0.display())]
    Changed(PathBuf),
    #[error(transparent)]
    Picture(#[from] PictureError),
}

pub fn is_missing(path: &Path) -> bool {
    !path.is_file()
}

/// The picture that was indexed, and never another that has taken its path.
pub fn indexed_picture(photo: &Photo) -> Result<Picture, Unavailable> {
    if is_missing(&photo.path) {
        return Err(Unavailable::Missing(photo.path.clone()));
    }
    let file = read_file(&photo.path)?;
    if !photo.has_content(&file) {
        return Err(Unavailable::Changed(photo.path.clone()));
    }
    Ok(file.decode()?)
}
