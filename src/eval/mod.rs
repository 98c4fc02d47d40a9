//! How good are the results?
//!
//! Sort some photos into a folder for each class. Each photo then queries the rest, and a hit is
//! right when it is of the query's class.
//!
//! ```no_run
//! use tantivy_likeness::eval::{Evaluation, LabelledPhotos, Scorer};
//! use tantivy_likeness::{Descriptor, Signature};
//!
//! let photos = LabelledPhotos::read("corel-1000", &Descriptor::standard(), &|_| ())?;
//! let report = Evaluation::default().run(&photos, &Scorer::default(), &|_| ())?;
//! println!("P@20 is {:.3}", report.overall.precision);
//!
//! // Any function of two signatures can be measured in the same way.
//! let by_count = |a: &Signature, b: &Signature| f32::from(a.regions().len() == b.regions().len());
//! let report = Evaluation::default().run(&photos, &Scorer::function(by_count), &|_| ())?;
//! # Ok::<(), tantivy_likeness::eval::EvalError>(())
//! ```

mod edit;
mod error;
mod evaluation;
mod folder;
#[cfg(all(feature = "neural", feature = "unstable"))]
mod mobilenet;
mod report;
mod scorer;
mod standard;
mod variation;

pub use self::edit::Edit;
pub use self::error::EvalError;
pub use self::evaluation::Evaluation;
pub use self::folder::{LabelledPhotos, Observer, Progress};
#[cfg(all(feature = "neural", feature = "unstable"))]
pub use self::mobilenet::mobilenet_projection;
pub use self::report::{ClassReport, CurvePoint, EditReport, FeedbackReport, Figures, Report};
pub use self::scorer::Scorer;
pub use self::standard::fit_standard;
#[cfg(feature = "unstable")]
pub use self::standard::standard_projection;
