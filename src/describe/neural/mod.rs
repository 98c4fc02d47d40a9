//! Descriptors that run a neural network: `mobilenet`, and any image model in an ONNX file.
//!
//! A model is loaded when the first picture is described, or by [`Descriptor::prepare`]. Opening an
//! index and searching by a stored signature need neither the model nor a network.
//!
//! ```no_run
//! use tantivy_likeness::describe::neural::OnnxSettings;
//! use tantivy_likeness::{Descriptor, Picture};
//!
//! let mobilenet = Descriptor::mobilenet();
//! mobilenet.prepare(&|download| eprintln!("{} of {} bytes", download.received, download.total))?;
//! let signature = mobilenet.describe(&Picture::open("shoe.jpg")?)?;
//!
//! let dinov2 = Descriptor::try_from(OnnxSettings::new("dinov2-small.onnx"))?;
//! # Ok::<(), tantivy_likeness::Error>(())
//! ```
//!
//! [`Descriptor::prepare`]: super::Descriptor::prepare

mod error;
mod file;
mod hub;
mod input;
pub(crate) mod mobilenet;
mod onnx;
mod regions;
mod runtime;

pub use self::error::ModelError;
pub use self::mobilenet::MobilenetSettings;
pub use self::onnx::OnnxSettings;
