//! Keeps other sites' pages away from the photos.
//!
//! Listening on loopback is not enough, because such a page runs in the user's own browser.

use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::fault::Fault;

/// What every response says, unless it has a header of the same name.
const HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub(super) async fn guard(request: Request, next: Next) -> Response {
    let mut response = match refusal(&request) {
        Some(reason) => Fault::new(StatusCode::FORBIDDEN, reason).into_response(),
        None => next.run(request).await,
    };
    for (name, value) in HEADERS {
        let header = response.headers_mut().entry(name);
        header.or_insert(HeaderValue::from_static(value));
    }
    response
}

fn refusal(request: &Request) -> Option<&'static str> {
    let header = |name| {
        let value = request.headers().get(name)?;
        Some(value.to_str().unwrap_or_default().to_ascii_lowercase())
    };
    // A site can point a name of its own at 127.0.0.1, and is then of the same origin.
    let Some(host) = header("host").filter(|host| is_loopback(host)) else {
        return Some("the Host header must be 127.0.0.1 or localhost");
    };
    let is_foreign = header("origin").is_some_and(|origin| origin != format!("http://{host}"));
    // An <img> or a <script> sends no Origin. A link to the page itself gives nothing away.
    let is_embedded = header("sec-fetch-site")
        .is_some_and(|site| !matches!(&*site, "same-origin" | "none"))
        && request.uri().path() != "/";
    (is_foreign || is_embedded).then_some("other sites' pages may not use this server")
}

/// Any port will do, so that an SSH tunnel works.
fn is_loopback(host: &str) -> bool {
    let is_port = |port: &str| port.parse::<u16>().is_ok();
    let with_port = host.rsplit_once(':').filter(|(_, port)| is_port(port));
    let name = with_port.map_or(host, |(name, _)| name);
    matches!(name, "127.0.0.1" | "localhost" | "[::1]")
}
