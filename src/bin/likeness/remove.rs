//! `likeness remove`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use crate::terminal::counted;
use crate::{Common, terminal};

/// Drop photos, folders or metadata files from the index
///
/// No file is touched, and the paths need not exist. A photo that is still in an indexed folder
/// comes back with the next `likeness index`; --exclude keeps it out.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  likeness remove /media/old-drive\n  likeness remove --absent")]
pub struct Args {
    /// What to drop, with all that is under it
    #[arg(value_name = "PATH", required_unless_present = "absent")]
    paths: Vec<PathBuf>,
    /// Drop only the drives that `likeness info` lists as absent: under the paths, or all of them
    #[arg(long)]
    absent: bool,
}

/// What `likeness remove` did.
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Removal {
    /// How many photos left the index.
    removed: u64,
    /// How many it has now.
    photos: u64,
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let library = common.place.open()?;
    let removed = match args.absent {
        true => library.remove_absent(&args.paths)?,
        false => library.remove(&args.paths)?,
    };
    let photos = library.searcher().num_docs();
    let mut out = terminal::output();
    match common.json {
        true => terminal::json_line(&mut out, &Removal { removed, photos })?,
        false => writeln!(
            out,
            "{} in the index: {removed} removed",
            counted(photos, "photo")
        )?,
    }
    Ok(out.flush()?)
}
