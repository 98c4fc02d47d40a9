//! How does a browser search a library? With a page, and the JSON API that the page runs on.
//!
//! ```no_run
//! use tantivy_likeness::library::Library;
//! use tantivy_likeness::serve::Server;
//!
//! let server = Server::start(Library::open("photos.index")?, 0)?;
//! println!("Open {}, and press Enter to stop", server.url());
//! std::io::stdin().read_line(&mut String::new())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod api;
mod fault;
mod guard;

mod page;
mod parameters;
mod pictures;
#[cfg(all(test, feature = "schema"))]
#[path = "../../tests/schemas/mod.rs"]
mod schemas;
mod site;
mod size;
mod upload;
mod workers;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use tokio::sync::oneshot;

use self::fault::Fault;
use self::site::Site;
use crate::library::Library;

/// Serves a library to this computer alone, on threads of its own, until it is dropped.
///
/// It refuses other sites' pages, but has no password: every program and user on the computer can
/// search the library and see its photos. It only reads, and follows each commit.
#[derive(Debug)]
#[must_use = "the server stops when it is dropped"]
pub struct Server {
    address: SocketAddr,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    /// Listens on this port of 127.0.0.1, or with 0 on any that is free.
    pub fn start(library: impl Into<Arc<Library>>, port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let routes = routes(Arc::new(Site::new(library.into())?));
        // This thread only moves bytes. The work is done in `WorkerPool`s.
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let listener = {
            let _inside = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
        runtime.spawn(axum::serve(listener, routes).into_future());
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new().name("likeness-serve".to_owned());
        let thread = thread.spawn(move || _ = runtime.block_on(stopped))?;
        Ok(Self {
            address,
            running: Some((stop, thread)),
        })
    }

    /// The page's address, such as `http://127.0.0.1:7340/`.
    pub fn url(&self) -> String {
        format!("http://{}/", self.address)
    }
}

/// Closes the port and every connection.
impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

fn routes(site: Arc<Site>) -> Router {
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
        .with_state(site)
}

#[cfg(all(test, feature = "schema"))]
#[test]
fn the_schemas_describe_the_api() {
    schemas::assert_output::<upload::Described>("api-describe");
    schemas::assert_output::<Fault>("api-error");
    schemas::assert_output::<crate::score::Explanation>("api-explanation");
    schemas::assert_output::<api::Overview>("api-index");
    schemas::assert_output::<api::Counts>("api-keywords");
    schemas::assert_output::<api::Checked<crate::library::Photo>>("api-photo");
    schemas::assert_output::<api::Hits>("api-search");
}
