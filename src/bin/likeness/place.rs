//! Where the index is.

use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Place {
    /// The index's folder [default: `likeness` in your data folder]
    #[arg(long, global = true, value_name = "PATH", env = "LIKENESS_INDEX")]
    index: Option<PathBuf>,
}
