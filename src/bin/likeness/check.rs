//! `likeness check`.

use std::io::Write;

use anyhow::{Result, ensure};
use tantivy_likeness::library::Library;

use crate::Common;
use crate::terminal::{self, Safe, counted};

/// Verify the index's checksums, and that each photo has its signature
///
/// It exits with 1 if the index is damaged. No picture is read.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  likeness check --index backup/photos.index")]
pub struct Args {}

pub fn run(_: Args, common: &Common) -> Result<()> {
    let path = common.place.path()?;
    let health = Library::check(&path)?;
    let mut out = terminal::output();
    if common.json {
        terminal::json_line(&mut out, &health)?;
    } else if health.problems.is_empty() {
        writeln!(
            out,
            "the index is sound: {}",
            counted(health.photos, "photo")
        )?;
    } else {
        for problem in &health.problems {
            writeln!(out, "{}", Safe(problem))?;
        }
    }
    out.flush()?;
    ensure!(
        health.problems.is_empty(),
        "the index in {} is damaged; restore it, or delete that folder and index again",
        path.display()
    );
    Ok(())
}
