//! `likeness fit`.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use tantivy_likeness::eval::fit_standard;

use crate::eval::showing_progress;

/// Fit the standard descriptor to your own kind of picture
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  likeness fit fabrics --output fabrics.json\n  \
    likeness index fabrics --descriptor fabrics.json"
)]
pub struct Args {
    /// A folder of at least 50 pictures, which need no labels
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Write the descriptor to this new file
    #[arg(long, short, value_name = "FILE.json")]
    output: PathBuf,
}

pub fn run(args: Args, _: &crate::Common) -> Result<()> {
    let failure = || format!("cannot write {}", args.output.display());
    ensure!(
        !args.output.exists(),
        "{}: it exists; choose another name",
        failure()
    );
    let folder = std::path::absolute(&args.output)?.with_file_name("");
    ensure!(folder.is_dir(), "{}: its folder does not exist", failure());
    let descriptor = showing_progress(|observer| fit_standard(&args.folder, observer))?;
    let bytes = serde_json::to_vec_pretty(&descriptor)?;
    let written = File::create_new(&args.output).and_then(|mut file| file.write_all(&bytes));
    written.with_context(failure)
}
