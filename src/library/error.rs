//! Why a library could not do what was asked.

use std::io;
use std::path::{Path, PathBuf};

use tantivy::TantivyError;
use tantivy::directory::error::{LockError, OpenReadError};

use super::TableError;
use crate::describe::DescriptorError;
use crate::filter::FilterError;
use crate::score::QueryError;
use crate::signature::SignatureError;

/// Why a library could not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum LibraryError {
    #[error("there is no index in {}", .0.display())]
    NotFound(PathBuf),
    #[error("{} holds something other than a likeness index; choose a new or empty folder", .0.display())]
    Occupied(PathBuf),
    #[error("the index in {} has format {format}, which is newer than this release; upgrade tantivy-likeness", .path.display())]
    Newer { path: PathBuf, format: u32 },
    #[error("the index in {} is damaged: {cause}", .path.display())]
    Damaged { path: PathBuf, cause: String },
    #[error(
        "the index in {} cannot be repaired, as its list of folders and segments is lost; restore \
         it from a backup, or delete that folder and index again",
        .0.display()
    )]
    BeyondRepair(PathBuf),
    #[error("another run is writing to the index in {}; wait for it to finish", .0.display())]
    Busy(PathBuf),
    #[error(
        "the index in {} has `{own}`, and not this `{asked}` with its settings; \
         `Library::add_descriptor` adds it",
        .path.display()
    )]
    OtherDescriptor {
        path: PathBuf,
        own: String,
        asked: String,
    },
    #[error("the index has no descriptor `{name}`, only {}", .known.join(", "))]
    UnknownDescriptor { name: String, known: Vec<String> },
    #[error("the index would be left with no descriptor; add another before you remove `{0}`")]
    OnlyDescriptor(String),
    #[error("cannot use {0} threads; the limit is {limit}", limit = super::SyncOptions::MAX_THREADS)]
    TooManyThreads(usize),
    #[error("cannot read or write the index in {}: {cause}; its last commit stands", .path.display())]
    Index { path: PathBuf, cause: TantivyError },
    #[error("cannot use {}: {cause}", .path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("the index has nothing from {}", .0.display())]
    NotIndexed(PathBuf),
    #[error("cannot exclude `{pattern}`: {cause}")]
    Pattern { pattern: String, cause: String },
    #[error("cannot use the metadata file {}: {cause}", .path.display())]
    Table { path: PathBuf, cause: TableError },
    #[error(transparent)]
    Query(#[from] QueryError),
    #[error(transparent)]
    Filter(#[from] FilterError),
    #[error(transparent)]
    Descriptor(#[from] DescriptorError),
    #[error(transparent)]
    Signature(#[from] SignatureError),
}

impl LibraryError {
    pub(super) fn index(path: &Path, cause: impl Into<TantivyError>) -> Self {
        let path = path.to_owned();
        match cause.into() {
            TantivyError::LockFailure(LockError::LockBusy, _) => Self::Busy(path),
            TantivyError::LockFailure(LockError::IoError(cause), _) => Self::Index {
                path,
                cause: TantivyError::IoError(cause),
            },
            TantivyError::DataCorruption(cause) => Self::damaged(&path, format_args!("{cause:?}")),
            cause => Self::Index { path, cause },
        }
    }

    /// A failure to open what has been committed is damage, unless the system refused.
    pub(super) fn unopened(path: &Path, cause: TantivyError) -> Self {
        match &cause {
            TantivyError::OpenReadError(OpenReadError::IoError {
                io_error: error, ..
            })
            | TantivyError::IoError(error)
                if error.raw_os_error().is_some() =>
            {
                Self::index(path, cause)
            }
            TantivyError::LockFailure(..) | TantivyError::DataCorruption(_) => {
                Self::index(path, cause)
            }
            _ => Self::damaged(path, cause),
        }
    }

    pub(super) fn damaged(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self::Damaged {
            path: path.to_owned(),
            cause: cause.to_string(),
        }
    }

    /// For `map_err`.
    pub(super) fn io(path: &Path) -> impl Fn(io::Error) -> Self + Copy {
        |cause| Self::Io {
            path: path.to_owned(),
            cause,
        }
    }
}
