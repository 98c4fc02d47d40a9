use std::io;
use std::path::PathBuf;

use crate::describe::{BoxError, DescriptorError};

/// Names a folder that is searched for a model's file before any other place.
pub(super) const MODELS_VARIABLE: &str = "LIKENESS_MODELS";

/// Why a model could not be found, loaded or run. It arrives inside [`DescriptorError::Failed`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum ModelError {
    #[error(
        "cannot download the model: {cause}. Get {url} by other means, then save it as {}, or set \
         {MODELS_VARIABLE} to its folder",
        path.display()
    )]
    Download {
        url: String,
        path: PathBuf,
        cause: BoxError,
    },
    #[error(
        "cannot save the model as {}: {cause}; set HF_HUB_CACHE to a folder that can be written",
        path.display()
    )]
    Save { path: PathBuf, cause: io::Error },
    #[error("there is no home folder to keep the model in; set HF_HUB_CACHE to a folder")]
    NoCache,
    #[error("cannot read the model {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error(
        "the model is not at {}; put it there, or set {MODELS_VARIABLE} to the folder that \
         holds it now",
        .0.display()
    )]
    Missing(PathBuf),
    #[error(
        "{} is another model or is damaged: its SHA-256 is {found}, not {expected}; put the right \
         one there, or set {MODELS_VARIABLE} to the folder that holds it",
        path.display()
    )]
    OtherFile {
        path: PathBuf,
        found: String,
        expected: String,
    },
    #[error("these bytes are not {url}: their SHA-256 is {found}, not {expected}")]
    OtherBytes {
        url: String,
        found: String,
        expected: &'static str,
    },
    #[error("cannot use the model {}: {cause}", path.display())]
    Unusable { path: PathBuf, cause: BoxError },
}

impl From<ModelError> for DescriptorError {
    fn from(error: ModelError) -> Self {
        Self::Failed(error.into())
    }
}
