//! The library's errors give a cause. This adds the command or flag that mends it.

use tantivy_likeness::library::{LibraryError, PhotoError, SearchError, TableError};

/// How to name the key of a metadata file.
pub const METADATA_KEY: &str = "--metadata-key COLUMN names the key";

/// What to do about photos that a descriptor has not described.
pub fn lacking(photos: u64, descriptor: &str) -> String {
    let (photos, them) = match photos {
        1 => ("1 photo still lacks".to_owned(), "it"),
        _ => (format!("{photos} photos still lack"), "them"),
    };
    format!(
        "{photos} the descriptor `{descriptor}`, so a search by it leaves {them} out; \
         `likeness index` describes those whose drives are here"
    )
}

/// What to do about one of several descriptors, whose model cannot be had.
pub fn unusable(error: &anyhow::Error, descriptor: &str) -> String {
    format!("{error:#}. Or else `likeness remove --descriptor {descriptor}` leaves the others")
}

/// What to do about a damaged index.
pub const REPAIR: &str = "`likeness check --repair` keeps all that is sound";

/// The error with its causes, and then what to do.
pub fn advised(error: impl Into<anyhow::Error>) -> String {
    let error = error.into();
    let advice = match error.downcast_ref() {
        Some(SearchError::Library(error)) => on_library(error),
        Some(SearchError::Photo(error)) => on_photo(error),
        _ => (error.downcast_ref().and_then(on_library))
            .or_else(|| error.downcast_ref().and_then(on_photo)),
    };
    match advice {
        Some(advice) => format!("{error:#}; {advice}"),
        None => format!("{error:#}"),
    }
}

fn on_library(error: &LibraryError) -> Option<&'static str> {
    match error {
        LibraryError::NotFound(_) => Some("make one with `likeness index DIR`"),
        LibraryError::Damaged { .. } => Some(REPAIR),
        LibraryError::NotIndexed(_) => Some("`likeness info` lists its folders"),
        LibraryError::UnknownDescriptor { .. } | LibraryError::OnlyDescriptor(_) => {
            Some("`likeness index --descriptor NAME` adds one")
        }
        LibraryError::Table {
            cause: TableError::NoKey { .. },
            ..
        } => Some(METADATA_KEY),
        _ => None,
    }
}

fn on_photo(error: &PhotoError) -> Option<&'static str> {
    matches!(error, PhotoError::Changed(_)).then_some("run `likeness index`")
}
