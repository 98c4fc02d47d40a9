//! `likeness fit`.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use tantivy_likeness::eval::fit_mobilenet;

use crate::eval::showing_progress;

/// Fit a projection to a folder of photos
#[derive(clap::Args)]
#[command(after_help = "Example:\n  likeness fit training --mobilenet --output projection.bin")]
pub struct Args {
    /// A folder of varied photos
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Fit the projection that is built into `mobilenet`
    #[arg(long, required = true)]
    mobilenet: bool,
    /// Write the projection to this new file
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
}

pub fn run(args: Args, _: &crate::Common) -> Result<()> {
    let bytes = showing_progress(|observer| fit_mobilenet(&args.folder, observer))?;
    let written = File::create_new(&args.output).and_then(|mut file| file.write_all(&bytes));
    written.with_context(|| format!("cannot write {}", args.output.display()))
}
