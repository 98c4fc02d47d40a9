//! Here is a picture: what is its signature?
//!
//! A [`Descriptor`] is a recipe with a name, a version and settings. An index stores those, so it
//! describes new pictures as it did the old ones.
//!
//! ```
//! use tantivy_likeness::{Descriptor, ImageQuery, Picture};
//!
//! let red = Picture::from_rgb(1, 1, vec![200, 30, 30])?;
//! let blue = Picture::from_rgb(1, 1, vec![30, 30, 200])?;
//!
//! let descriptor = Descriptor::standard();
//! let query = ImageQuery::new(&descriptor.describe(&red)?);
//! assert_eq!(query.score(&descriptor.describe(&red)?)?, 1.0);
//! assert!(query.score(&descriptor.describe(&blue)?)? < 0.6);
//! # Ok::<(), tantivy_likeness::Error>(())
//! ```

mod classic;
mod decimal;
mod descriptor;
mod error;
mod global;
mod labelled;
#[cfg(feature = "neural")]
pub mod neural;
mod own;
pub(crate) mod projection;
#[cfg(feature = "schema")]
mod schema;
mod settings;
pub(crate) mod standard;
mod thumbnail;

use image::GrayImage;

pub use self::classic::ClassicSettings;
pub use self::descriptor::Descriptor;
pub use self::error::DescriptorError;
pub(crate) use self::settings::Settings;
use crate::picture::Picture;
use crate::signature::Region;

/// The pixels that a picture is resized to before it is described, whatever its aspect.
pub(crate) const WORKING_AREA: u32 = 384 * 256;

/// Any error of an application's own.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// A way to find the regions of a picture. Implement it for [`Descriptor::custom`].
pub trait Describe: Send + Sync + 'static {
    /// The regions of `picture`. The same picture must always give the same ones.
    fn segment(&self, picture: &Picture) -> Result<Segmentation, BoxError>;

    /// Does now what the first [`Self::segment`] would otherwise do, such as loading a model.
    fn prepare(&self, _progress: &dyn Fn(Download)) -> Result<(), BoxError> {
        Ok(())
    }
}

/// How far the download of a model has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Download {
    /// The bytes so far.
    pub received: u64,
    /// The bytes in all.
    pub total: u64,
}

impl Download {
    /// For a [`Describe::prepare`] that reports a download of its own.
    pub fn new(received: u64, total: u64) -> Self {
        Self { received, total }
    }
}

/// The regions of a picture, before rounding. Make one from a `Vec<Region>`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Segmentation {
    /// The regions.
    pub regions: Vec<Region>,
    /// For drawing: a coarse grid over the whole picture that holds each cell's index into
    /// `regions`, or a greater number for a cell that is in none.
    pub labels: Option<GrayImage>,
}

impl From<Vec<Region>> for Segmentation {
    fn from(regions: Vec<Region>) -> Self {
        Self {
            regions,
            labels: None,
        }
    }
}
