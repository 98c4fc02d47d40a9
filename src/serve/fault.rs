//! Errors as responses.

use std::fmt::Display;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use crate::describe::DescriptorError;
use crate::library::{LibraryError, PhotoError, SearchError};
use crate::picture::{PictureError, PictureErrorKind};

/// The body of every response whose status is 400 or more.
#[derive(serde::Serialize)]
#[cfg_attr(all(test, feature = "schema"), derive(schemars::JsonSchema))]
pub(super) struct Fault {
    #[serde(skip)]
    status: StatusCode,
    /// What went wrong, for a person to read.
    error: String,
}

impl Fault {
    pub fn new(status: StatusCode, error: impl Display) -> Self {
        let error = error.to_string();
        Self { status, error }
    }

    pub fn bad_request(error: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, error)
    }

    pub fn internal(error: impl Display) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, error)
    }
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        (self.status, Json(self)).into_response()
    }
}

impl From<SearchError> for Fault {
    fn from(error: SearchError) -> Self {
        match error {
            SearchError::NoPhoto(_) => Self::new(StatusCode::NOT_FOUND, error),
            SearchError::Picture(error) => error.into(),
            SearchError::Descriptor(error) => error.into(),
            SearchError::Library(error) => error.into(),
            _ => Self::bad_request(error),
        }
    }
}

impl From<LibraryError> for Fault {
    fn from(error: LibraryError) -> Self {
        match error {
            LibraryError::Filter(_)
            | LibraryError::UnknownDescriptor { .. }
            | LibraryError::Io { .. } => Self::bad_request(error),
            _ => Self::internal(error),
        }
    }
}

impl From<DescriptorError> for Fault {
    fn from(error: DescriptorError) -> Self {
        match error {
            DescriptorError::Picture(error) => error.into(),
            _ => Self::internal(error),
        }
    }
}

impl From<PictureError> for Fault {
    fn from(error: PictureError) -> Self {
        let status = match error.kind() {
            PictureErrorKind::Io(_) => StatusCode::NOT_FOUND,
            PictureErrorKind::TooLarge { .. } => StatusCode::PAYLOAD_TOO_LARGE,
            _ => StatusCode::BAD_REQUEST,
        };
        Self::new(status, error)
    }
}

impl From<PhotoError> for Fault {
    fn from(error: PhotoError) -> Self {
        match error {
            PhotoError::Missing(_) => Self::new(StatusCode::NOT_FOUND, error),
            PhotoError::Changed(_) => Self::new(
                StatusCode::CONFLICT,
                format_args!("{error}; index it again"),
            ),
            PhotoError::Picture(error) => error.into(),
        }
    }
}
