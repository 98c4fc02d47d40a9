//! The example that a request's body brings. It lives as long as the request.

use std::time::Duration;

use axum::body::{Bytes, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::http::header::CONTENT_TYPE;
use axum::http::{Method, StatusCode};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

use super::fault::Fault;
use crate::describe::BoxError;
use crate::library::Example;
use crate::picture::{Limits, PictureFile, READY_AREA, Window};
use crate::signature::Signature;

pub(super) const MAX_UPLOAD: usize = 64 << 20;

/// How many large bodies may be in memory before they are decoded.
static TURNS: Semaphore = Semaphore::const_new(4);
/// A longer body is large.
const SMALL: u64 = 1 << 20;
/// How long a body may take to arrive, so that a stalled client gives its turn back.
const PATIENCE: Duration = Duration::from_secs(120);

pub(super) enum Upload {
    Nothing,
    Picture(Bytes, Option<SemaphorePermit<'static>>),
    Signature(Signature),
}

/// A body of the type `application/json`: a picture that has been described already.
#[derive(Deserialize)]
#[cfg_attr(all(test, feature = "schema"), derive(schemars::JsonSchema))]
pub(super) struct Described {
    /// As `/api/describe` gave it.
    signature: String,
}

impl<S: Send + Sync> FromRequest<S> for Upload {
    type Rejection = Fault;

    async fn from_request(request: Request, state: &S) -> Result<Self, Fault> {
        let too_large = || {
            let limit = MAX_UPLOAD >> 20;
            let message = format!("an upload is {limit} MiB at most; save a smaller copy");
            Fault::new(StatusCode::PAYLOAD_TOO_LARGE, message)
        };
        if request.method() != Method::POST {
            return Ok(Self::Nothing);
        } else if request.body().size_hint().lower() > MAX_UPLOAD as u64 {
            return Err(too_large());
        }
        let kind = request.headers().get(CONTENT_TYPE).cloned();
        let is = |name: &[u8]| {
            kind.as_ref()
                .is_some_and(|kind| kind.as_bytes().starts_with(name))
        };
        let turn = match request.body().size_hint().upper() {
            Some(..=SMALL) => None,
            _ => TURNS.acquire().await.ok(),
        };
        let body = timeout(PATIENCE, Bytes::from_request(request, state)).await;
        let body =
            body.map_err(|_| Fault::new(StatusCode::REQUEST_TIMEOUT, "the upload stalled"))?;
        let body = body.map_err(|refusal| match refusal.status() {
            StatusCode::PAYLOAD_TOO_LARGE => too_large(),
            status => Fault::new(status, refusal),
        })?;
        if is(b"multipart/") {
            let message = "send the picture's bytes as the body, not in a form";
            Err(Fault::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, message))
        } else if is(b"application/json") {
            let refusal =
                |cause| Fault::bad_request(format_args!("cannot use the JSON body: {cause}"));
            signature(&body).map(Self::Signature).map_err(refusal)
        } else {
            Ok(Self::Picture(body, turn))
        }
    }
}

fn signature(json: &[u8]) -> Result<Signature, BoxError> {
    let Described { signature } = serde_json::from_slice(json)?;
    Ok(Signature::from_bytes(&BASE64_STANDARD.decode(signature)?)?)
}

impl Upload {
    /// Decodes it, if it is a picture. It then takes the `crop`, and decodes that part alone.
    pub fn example(self, crop: &mut Option<Window>) -> Result<Option<Example>, Fault> {
        Ok(match self {
            Self::Nothing => None,
            Self::Picture(bytes, _turn) => {
                let file = PictureFile::from_bytes(bytes, &Limits::default());
                let picture = file.decode(crop.take(), READY_AREA)?;
                Some(Example::Picture(picture))
            }
            Self::Signature(signature) => Some(Example::Signature(signature)),
        })
    }
}
