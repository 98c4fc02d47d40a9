//! The store's failures, as tantivy's errors.

use std::fmt::Display;
use std::path::Path;

use tantivy::TantivyError;
use tantivy::error::DataCorruption;

use super::FORMAT;

#[cold]
pub(super) fn damage(path: &Path, what: &str) -> TantivyError {
    DataCorruption::new(path.to_owned(), what.to_owned()).into()
}

pub(super) fn newer_format(format: impl Display) -> TantivyError {
    TantivyError::SchemaError(format!(
        "the index keeps its images in format {format}, and this release reads up to {FORMAT}; \
         upgrade tantivy-likeness"
    ))
}

/// tantivy does not tell a plugin where a reordered document goes.
pub(super) fn reordering() -> TantivyError {
    TantivyError::InvalidArgument(
        "an index with an image field cannot reorder its documents; leave `sort_by_field` and \
         `manual_doc_id_mapping` out of its settings"
            .to_owned(),
    )
}

pub(super) fn in_field(name: &str, cause: impl Display) -> TantivyError {
    TantivyError::SchemaError(format!("field `{name}`: {cause}"))
}
