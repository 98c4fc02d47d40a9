//! Search by example image inside an ordinary tantivy index.

pub mod describe;
mod error;
#[cfg(feature = "eval")]
pub mod eval;
pub mod filter;
#[cfg(feature = "library")]
pub mod library;
pub mod picture;
pub mod score;
pub mod search;
pub mod signature;
pub mod store;
mod vision;

pub use self::describe::Descriptor;
pub use self::error::Error;
pub use self::picture::Picture;
pub use self::score::{Fusion, FuzzyMeasure, ImageQuery, Source};
pub use self::signature::{Metric, Region, Signature};
pub use self::store::ImageField;
