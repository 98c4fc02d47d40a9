use crate::describe::DescriptorError;
use crate::library::{LibraryError, PhotoError};
use crate::picture::PictureError;
use crate::score::QueryError;

/// Why a [`Search`](super::Search) has no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum SearchError {
    #[error("the index has no photo with the id {0:016x}")]
    NoPhoto(u64),
    #[error("{0} needs an example picture")]
    NeedsExample(&'static str),
    #[error("a signature cannot be cropped; give its picture")]
    CroppedSignature,
    #[error("cannot group by `{name}`; choose among {}", .known.join(", "))]
    UnknownGroup { name: String, known: Vec<String> },
    #[error(transparent)]
    Photo(#[from] PhotoError),
    #[error(transparent)]
    Picture(#[from] PictureError),
    #[error(transparent)]
    Descriptor(#[from] DescriptorError),
    #[error(transparent)]
    Query(#[from] QueryError),
    #[error(transparent)]
    Library(#[from] LibraryError),
}
