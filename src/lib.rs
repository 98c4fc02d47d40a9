//! Search by example image inside an ordinary [tantivy] index.
//!
//! An [`ImageField`] is one more field of your schema. Its [`Descriptor`] turns a [`Picture`] into a
//! [`Signature`], a few region vectors that are stored beside the rest of the document.
//! [`ImageField::similar_to`] then ranks whatever any tantivy query matches.
//!
//! | To | Start at |
//! |---|---|
//! | Add images to an index, and replace documents | [`store`] |
//! | Search, with filters, paging and grouping | [`search`] |
//! | Ask with feedback or fusion, and explain a score | [`score`] |
//! | Choose a descriptor, or bring your own vectors | [`describe`], [`signature`] |
//! | Confirm that two pictures are copies | [`duplicates`] |
//! | Parse a filter that a person typed | [`filter`] |
//! | Keep an index in step with folders of photos | `library`, with the feature of that name |
//! | Offer that index on a web page | `serve`, with the feature of that name |
//! | Measure quality | `eval`, with the feature of that name |
//!
//! The default feature builds the `likeness` program and all that it needs. An application sets
//! `default-features = false`, and adds `library`, `serve`, `neural`, `eval`, `schema` or `heif` as it
//! wants them.

pub mod describe;
pub mod duplicates;
mod error;
#[cfg(feature = "eval")]
pub mod eval;
pub mod filter;
mod ivf;
#[cfg(feature = "library")]
pub mod library;
pub mod picture;
pub mod score;
pub mod search;
#[cfg(feature = "serve")]
pub mod serve;
pub mod signature;
pub mod store;
mod vision;

/// The release of `image` whose types are in this API.
pub use image;

pub use self::describe::Descriptor;
pub use self::error::Error;
pub use self::picture::Picture;
pub use self::score::{Fusion, FuzzyMeasure, ImageQuery, Source};
pub use self::search::{Boost, Hit, KeyedHit, Request, SimilarityQuery, TopImages};
pub use self::signature::{Metric, Region, Signature};
pub use self::store::ImageField;

/// Runs the Rust snippets of the manual as doctests.
#[cfg(all(doctest, feature = "cli"))]
mod manual {
    macro_rules! pages {
        ($($page:ident)*) => {$(
            #[doc = include_str!(concat!("../docs/", stringify!($page), ".md"))]
            mod $page {}
        )*};
    }
    pages!(applications descriptors duplicates filters library neural pictures web);

    #[doc = include_str!("../README.md")]
    mod readme {}
}
