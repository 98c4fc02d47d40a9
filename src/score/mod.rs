//! How alike are two signatures?
//!
//! An [`ImageQuery`] holds the question: an example, or liked and unliked ones, and optionally a
//! [`Fusion`] with the global features. It scores one signature at a time here, and a whole index
//! through [`ImageField::similar_to`](crate::ImageField::similar_to), with the same result.
//!
//! ```
//! use tantivy_likeness::{Descriptor, ImageQuery, Metric, Region};
//!
//! let descriptor = Descriptor::vectors("points", Metric::euclidean(1, 1.0)?);
//! let at = |x| descriptor.signature(&[Region::whole(vec![x])]);
//!
//! let score = ImageQuery::new(&at(1.0)?).score(&at(3.0)?)?;
//! assert!((score - f32::exp(-2.0)).abs() < 1e-6);
//! # Ok::<(), tantivy_likeness::Error>(())
//! ```
//!
//! Every score that is reported comes from the plain scorer. The SIMD kernel gives a tight upper
//! bound on it, many times faster, and so rules out all but a few dozen images of a search.

mod error;
mod explanation;
mod feedback;
mod fusion;
mod global;
pub(crate) mod kernel;
mod measure;
mod plain;
pub(crate) mod pruner;
mod query;
mod question;
mod rank;
mod text;

pub use self::error::QueryError;
pub use self::explanation::{Decider, Explanation, FusionExplanation, RegionMatch, SourceScore};
pub use self::fusion::{Fusion, Integral};
#[cfg(feature = "unstable")]
pub use self::kernel::Backend;
pub use self::measure::{FuzzyMeasure, Source};
pub use self::query::ImageQuery;
pub(crate) use self::rank::Rank;
