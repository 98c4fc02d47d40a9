//! Where the index is.

use std::path::PathBuf;

use anyhow::{Context, Result};
use tantivy_likeness::library::Library;

#[derive(clap::Args)]
pub struct Place {
    /// The index's folder [default: `likeness/index` in your data folder]
    #[arg(long, global = true, value_name = "PATH", env = "LIKENESS_INDEX")]
    index: Option<PathBuf>,
}

impl Place {
    /// The index's folder, which may not exist.
    pub fn path(&self) -> Result<PathBuf> {
        // The local data folder, because Windows copies the other one at every sign-in.
        let default = || Some(dirs::data_local_dir()?.join("likeness").join("index"));
        (self.index.clone().or_else(default))
            .context("this user has no data folder; name the index with --index PATH")
    }

    /// Opens the index, which must exist.
    pub fn open(&self) -> Result<Library> {
        Ok(Library::open(self.path()?)?)
    }
}
