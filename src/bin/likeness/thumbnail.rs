//! Pictures for a browser: upright sRGB JPEGs, without the file's metadata.

use base64::prelude::{BASE64_STANDARD, Engine};
use tantivy_likeness::picture::{Picture, PictureError};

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
