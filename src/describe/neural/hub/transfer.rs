//! One download over HTTP: its redirects, its retries and who sees the token.

use std::io::{ErrorKind, Read};
use std::thread;
use std::time::Duration;

use ureq::Body;
use ureq::http::{Response, StatusCode, Uri, header};
use ureq::tls::{RootCerts, TlsConfig};

use super::proxy::proxy_for;
use crate::describe::neural::file::variable;
use crate::describe::{BoxError, Download};

/// How long the server may stay silent.
const PATIENCE_SECONDS: u32 = 30;
/// The seconds before each retry, as in the hub's own client.
const PAUSES: [u64; 5] = [1, 2, 4, 8, 8];
/// The longest pause that a server may ask for. The hub counts requests over five minutes.
const LONGEST_PAUSE: u64 = 300;
const MAX_REDIRECTS: usize = 10;

enum Failure {
    Lasting(BoxError),
    /// With the seconds that the server asks us to wait.
    Passing(BoxError, Option<u64>),
}

/// The content at `url`, up to one byte more than the `length` that it should have.
pub(super) fn download(
    url: &Uri,
    mut token: Option<String>,
    length: u64,
    progress: &dyn Fn(Download),
) -> Result<Vec<u8>, BoxError> {
    let (mut content, mut pauses) = (Vec::new(), PAUSES.into_iter());
    loop {
        let response = follow(url, &mut token, content.len());
        match response.and_then(|response| receive(response, &mut content, length, progress)) {
            Ok(()) => return Ok(content),
            Err(Failure::Lasting(cause)) => return Err(cause),
            Err(Failure::Passing(cause, asked)) => {
                let pause = pauses.next().map(|usual| asked.unwrap_or(usual));
                let pause = pause.filter(|&pause| pause <= LONGEST_PAUSE).ok_or(cause)?;
                thread::sleep(Duration::from_secs(pause));
            }
        }
    }
}

/// Asks for the bytes from `start` on. Each redirect gets its own proxy, and no other server than
/// the first gets the token.
fn follow(
    first: &Uri,
    token: &mut Option<String>,
    start: usize,
) -> Result<Response<Body>, Failure> {
    let mut url = first.clone();
    for _ in 0..=MAX_REDIRECTS {
        let mut request = agent(&url).map_err(Failure::Lasting)?.get(&url);
        let is_first = (url.scheme(), url.authority()) == (first.scheme(), first.authority());
        if let Some(token) = token.as_ref().filter(|_| is_first) {
            request = request.header(header::AUTHORIZATION, format!("Bearer {token}"));
        }
        if start > 0 {
            request = request.header(header::RANGE, format!("bytes={start}-"));
        }
        let response = request.call()?;
        let text = |name| response.headers().get(name)?.to_str().ok();
        let status = response.status();
        let cause = || format!("the server answers {status}").into();
        match (status.as_u16(), text("location")) {
            (200 | 206, _) => return Ok(response),
            (301..=308, Some(location)) => {
                url = resolve(&url, location).map_err(Failure::Lasting)?
            }
            // The file is public, so an expired token must not stand in the way.
            (401, _) if token.take().is_some() => {}
            (408 | 429 | 500 | 502..=504, _) => {
                // The hub's own header is like `"resolvers";r=0;t=55`.
                let window = text("ratelimit").and_then(|limit| limit.split(";t=").nth(1));
                let seconds = text("retry-after")
                    .or(window)
                    .and_then(|it| it.parse().ok());
                return Err(Failure::Passing(cause(), seconds));
            }
            _ => return Err(Failure::Lasting(cause())),
        }
    }
    Err(ureq::Error::TooManyRedirects.into())
}

/// Where a redirect from `url` leads.
fn resolve(url: &Uri, location: &str) -> Result<Uri, BoxError> {
    let scheme = url.scheme_str().unwrap_or_default();
    let server = url.authority().map_or("", |authority| authority.as_str());
    let (folder, _) = url.path().rsplit_once('/').unwrap_or_default();
    let target = match location.split_once('/') {
        Some((start, _)) if start.ends_with(':') => location.to_owned(),
        Some(("", rest)) if rest.starts_with('/') => format!("{scheme}:{location}"),
        Some(("", _)) => format!("{scheme}://{server}{location}"),
        _ => format!("{scheme}://{server}{folder}/{location}"),
    };
    Ok(target.parse()?)
}

/// Adds the body to `content`, which keeps what came before a failure.
fn receive(
    response: Response<Body>,
    content: &mut Vec<u8>,
    length: u64,
    progress: &dyn Fn(Download),
) -> Result<(), Failure> {
    if response.status() != StatusCode::PARTIAL_CONTENT {
        content.clear();
    }
    let rest = length + 1 - content.len() as u64;
    let mut body = response.into_body().into_reader().take(rest);
    while (body.by_ref().take(1 << 16).read_to_end(content)).map_err(ureq::Error::from)? > 0 {
        progress(Download::new(length.min(content.len() as u64), length));
    }
    Ok(())
}

/// A connection that breaks is tried again. A machine without a network is told so at once.
impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, TimedOut, UnexpectedEof};
        let broken = [
            BrokenPipe,
            ConnectionAborted,
            ConnectionReset,
            TimedOut,
            UnexpectedEof,
        ];
        match &error {
            ureq::Error::Timeout(_) => Self::Passing(error.into(), None),
            ureq::Error::Io(io) if broken.contains(&io.kind()) => Self::Passing(error.into(), None),
            _ => Self::Lasting(error.into()),
        }
    }
}

#[allow(
    deprecated,
    reason = "ring has no post-quantum secrecy, which a public file with a known hash does not need"
)]
fn agent(url: &Uri) -> Result<ureq::Agent, BoxError> {
    let seconds = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse().ok());
    let seconds = seconds
        .filter(|&seconds| seconds > 0)
        .unwrap_or(PATIENCE_SECONDS);
    let patience = Some(Duration::from_secs(seconds.into()));
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .proxy(proxy_for(url, variable)?)
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_resolve(patience)
        .timeout_connect(patience)
        .timeout_per_read(patience);
    Ok(config.build().into())
}
