//! Pictures for a browser: upright sRGB JPEGs, without the file's metadata.

use crate::picture::{Picture, PictureError};

const QUALITY: u8 = 82;

#[derive(Clone, Copy, PartialEq, Eq, Hash, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Size {
    Thumbnail,
    Preview,
}

impl Size {
    /// Its pixels, whatever the aspect.
    pub fn area(self) -> u32 {
        match self {
            // A little less than a `Picture` has ready, so that an upload is decoded once.
            Self::Thumbnail => 380 * 254,
            Self::Preview => 1152 * 768,
        }
    }

    /// The picture at this size, or its own if that is less.
    pub fn jpeg(self, picture: &Picture) -> Result<Vec<u8>, PictureError> {
        let (width, height) = picture.dimensions();
        let aspect = f64::from(width.max(height)) / f64::from(width.min(height));
        picture.to_jpeg((f64::from(self.area()) * aspect).sqrt() as u32, QUALITY)
    }
}
