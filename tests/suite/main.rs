//! The integration tests, as one binary so that they link once.

#[cfg(feature = "cli")]
mod descriptors;
#[cfg(feature = "cli")]
mod duplicates;
mod filter;
#[cfg(feature = "cli")]
mod fixtures;
#[cfg(feature = "cli")]
mod guide;
#[cfg(feature = "cli")]
mod library;
#[cfg(feature = "neural")]
mod neural;
#[cfg(feature = "cli")]
#[path = "../../examples/paint/mod.rs"]
mod paint;
mod pictures;
mod random;
mod score;
mod search;
mod shop;
mod store;
#[cfg(feature = "cli")]
mod web;

/// The folder of public photos that the ignored tests read.
fn data() -> std::path::PathBuf {
    std::env::var_os("LIKENESS_DATA")
        .expect("set LIKENESS_DATA to the folder of public photos")
        .into()
}
