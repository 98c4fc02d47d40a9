/// Any error of this crate or of tantivy, for an application that wants one type for `?`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "each variant is documented by the error that it holds"
)]
pub enum Error {
    #[error(transparent)]
    Picture(#[from] crate::picture::PictureError),
    #[error(transparent)]
    Signature(#[from] crate::signature::SignatureError),
    #[error(transparent)]
    Descriptor(#[from] crate::describe::DescriptorError),
    #[error(transparent)]
    Query(#[from] crate::score::QueryError),
    #[error(transparent)]
    Filter(#[from] crate::filter::FilterError),
    #[cfg(feature = "library")]
    #[error(transparent)]
    Library(#[from] crate::library::LibraryError),
    #[cfg(feature = "library")]
    #[error(transparent)]
    Search(#[from] crate::library::SearchError),
    #[cfg(feature = "library")]
    #[error(transparent)]
    Photo(#[from] crate::library::PhotoError),
    #[cfg(feature = "eval")]
    #[error(transparent)]
    Eval(#[from] crate::eval::EvalError),
    #[error(transparent)]
    Index(#[from] tantivy::TantivyError),
}
