//! Where the index is.

use std::path::PathBuf;

use anyhow::{Context, Result};
use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};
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
        let default = || Some(data_folder()?.join("likeness").join("index"));
        (self.index.clone().or_else(default))
            .context("this user has no data folder; name the index with --index PATH")
    }

    /// Opens the index, which must exist.
    pub fn open(&self) -> Result<Library> {
        Ok(Library::open(self.path()?)?)
    }
}

fn data_folder() -> Option<PathBuf> {
    let folders = choose_native_strategy().ok()?;
    // Windows copies its roaming data folder at every sign-in. The local one is `cache_dir`.
    Some(if cfg!(windows) {
        folders.cache_dir()
    } else {
        folders.data_dir()
    })
}
