//! Search by example image inside an ordinary tantivy index.

pub mod describe;
#[cfg(feature = "eval")]
pub mod eval;
pub mod filter;
#[cfg(feature = "library")]
pub mod library;
pub mod picture;
pub mod score;
pub mod signature;
mod vision;

pub use self::describe::Descriptor;
pub use self::picture::Picture;
pub use self::score::{Fusion, FuzzyMeasure, ImageQuery, Source};
pub use self::signature::{Metric, Region, Signature};
