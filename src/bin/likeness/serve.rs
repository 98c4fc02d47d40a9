//! `likeness serve`.

use std::io::Write;

use anyhow::{Context, Result};
use tantivy_likeness::serve::Server;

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
    let library = common.place.open()?;
    if library.searcher().num_docs() == 0 {
        terminal::remark("the index is empty; `likeness index DIR` adds photos to the page");
    }
    let server = Server::start(library, port)
        .with_context(|| format!("cannot listen on port {port}; choose another with --port"))?;
    let (url, mut out) = (server.url(), terminal::output());
    if common.json {
        terminal::json_line(&mut out, &Listening { url })?;
    } else {
        writeln!(out, "Serving on {url} until Ctrl-C")?;
    }
    out.flush()?;
    loop {
        std::thread::park();
    }
}
