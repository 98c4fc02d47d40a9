//! Search by example image inside an ordinary tantivy index.

#[cfg(feature = "eval")]
pub mod eval;
pub mod filter;
#[cfg(feature = "library")]
pub mod library;
pub mod picture;
mod vision;
