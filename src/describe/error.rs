use super::BoxError;
use crate::picture::PictureError;
use crate::signature::SignatureError;

/// Why a descriptor could not be made, or could not describe a picture.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum DescriptorError {
    #[error("there is no descriptor `{0}`; choose standard, classic, mobilenet or onnx")]
    UnknownName(String),
    #[error("this release has no version {version} of `{name}`; upgrade tantivy-likeness")]
    UnknownVersion { name: String, version: u32 },
    #[error("the descriptor's settings are not usable: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("the setting `{name}` must be {expected}")]
    Setting {
        name: &'static str,
        expected: &'static str,
    },
    #[error("`{0}` needs the `neural` feature of tantivy-likeness")]
    NeedsNeural(String),
    #[error(
        "`{0}` is an application's own, so it cannot describe pictures here; give its regions to \
         `Descriptor::signature`, or its code to `ImageField::with_descriptor`"
    )]
    NoCode(String),
    #[error(transparent)]
    Picture(#[from] PictureError),
    #[error(transparent)]
    Signature(#[from] SignatureError),
    /// The descriptor itself failed, whatever the picture: its model is missing, for instance.
    #[error(transparent)]
    Failed(BoxError),
}

impl From<BoxError> for DescriptorError {
    fn from(error: BoxError) -> Self {
        (error.downcast().map(|picture| Self::Picture(*picture)))
            .or_else(|error| error.downcast().map(|own: Box<Self>| *own))
            .unwrap_or_else(Self::Failed)
    }
}
