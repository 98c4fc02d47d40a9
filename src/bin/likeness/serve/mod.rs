//! `likeness serve`: the page, and the JSON API that it runs on.

pub mod api;
pub mod fault;
mod guard;
mod page;
mod parameters;
mod pictures;
mod server;
pub mod upload;

use std::io::Write;
use std::net::Ipv4Addr;
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use tokio::net::TcpListener;

use self::fault::Fault;
use self::server::Server;
use crate::{Common, terminal};

/// Browse and search the index in a web page, on this computer alone
#[derive(clap::Args)]
#[command(after_help = "Example:\n  likeness serve --port 8080")]
pub struct Args {
    /// The port on 127.0.0.1; 0 takes any that is free
    #[arg(long, value_name = "N", default_value_t = 7340)]
    port: u16,
}

/// Where the server listens.
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Listening {
    /// The page's address.
    url: String,
}

pub fn run(Args { port }: Args, common: &Common) -> Result<()> {
    let server = Arc::new(Server::new(common.place.open()?));
    // This thread only moves bytes. The work is done in `server::Lane`s.
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_all().build()?.block_on(async {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
        let listener = listener
            .with_context(|| format!("cannot listen on port {port}; choose another with --port"))?;
        announce(format!("http://{}/", listener.local_addr()?), common.json)?;
        let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
        Ok(axum::serve(listener, routes(server)).await?)
    })
}

fn announce(url: String, as_json: bool) -> std::io::Result<()> {
    let mut out = terminal::output();
    if as_json {
        terminal::json_line(&mut out, &Listening { url })?;
    } else {
        writeln!(out, "Serving on {url} until Ctrl-C")?;
    }
    out.flush()
}

fn routes(server: Arc<Server>) -> Router {
    page::routes()
        .route("/api/index", get(api::overview))
        .route("/api/search", get(api::search).post(api::search))
        .route("/api/keywords", get(api::keywords))
        .route("/api/describe", post(api::describe))
        .route("/api/photos/{id}", get(api::photo))
        .route(
            "/api/photos/{id}/explanation",
            get(api::explanation).post(api::explanation),
        )
        .route("/api/photos/{id}/{size}", get(pictures::picture))
        .fallback(async || Fault::new(StatusCode::NOT_FOUND, "there is nothing at this address"))
        .method_not_allowed_fallback(async |method: axum::http::Method| {
            let message = format_args!("this address does not take {method}");
            Fault::new(StatusCode::METHOD_NOT_ALLOWED, message)
        })
        .layer(axum::extract::DefaultBodyLimit::max(upload::MAX_UPLOAD))
        .layer(middleware::from_fn(guard::guard))
        .with_state(server)
}
