use std::io;
use std::path::PathBuf;

use crate::describe::DescriptorError;
use crate::picture::PictureError;
use crate::score::QueryError;
use crate::signature::SignatureError;

/// Why photos could not be evaluated, or a projection fitted to them.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum EvalError {
    #[error("cannot read the folder {}: {cause}", path.display())]
    Folder { path: PathBuf, cause: io::Error },
    #[error("{}: it is in no class; move it into a class's folder", .0.display())]
    Unlabelled(PathBuf),
    #[error(
        "{} has no class with two readable pictures; give a folder that has a folder of pictures for each class",
        .0.display()
    )]
    NoClasses(PathBuf),
    #[error("{}: {cause}", path.display())]
    Undescribed {
        path: PathBuf,
        cause: SignatureError,
    },
    #[error("feedback refines a query, so it cannot be measured with `Scorer::function`")]
    FeedbackNeedsQuery,
    #[error("{} has {found} readable pictures, and a fit needs at least {least}", path.display())]
    TooFewPictures {
        path: PathBuf,
        found: usize,
        least: usize,
    },
    #[error("the pictures in {} are too much alike to fit a projection; add different ones", .0.display())]
    TooAlike(PathBuf),
    #[error(transparent)]
    Picture(#[from] PictureError),
    #[error(transparent)]
    Descriptor(#[from] DescriptorError),
    #[error(transparent)]
    Query(#[from] QueryError),
}
