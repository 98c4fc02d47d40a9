//! `likeness remove`.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use tantivy_likeness::library::LibraryError;

use crate::terminal::counted;
use crate::{Common, descriptor, terminal};

/// Drop photos, folders, metadata files or a descriptor from the index
///
/// No file is touched, and the paths need not exist. A photo that is still in an indexed folder
/// comes back with the next `likeness index`; --exclude keeps it out.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  likeness remove /media/old-drive\n  likeness remove --absent\n  likeness remove --descriptor classic"
)]
pub struct Args {
    /// What to drop, with all that is under it
    #[arg(value_name = "PATH", required_unless_present_any = ["absent", "descriptor"])]
    paths: Vec<PathBuf>,
    /// Drop only the drives that `likeness info` lists as absent: under the paths, or all of them
    #[arg(long)]
    absent: bool,
    /// Drop a descriptor that `likeness info` lists, and keep every photo; may be repeated
    #[arg(long, value_name = "NAME|FILE", conflicts_with_all = ["paths", "absent"])]
    descriptor: Vec<PathBuf>,
}

/// What `likeness remove` did.
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Removal {
    /// How many photos left the index.
    removed: u64,
    /// How many it has now.
    photos: u64,
    /// The descriptors that were dropped.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    descriptors: Vec<String>,
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let library = common.place.open()?;
    let names = args.descriptor.iter();
    let names = names.map(|choice| descriptor::name_in(&library, choice));
    let descriptors = Vec::from_iter(names.collect::<Result<BTreeSet<_>>>()?);
    if descriptors.len() == library.descriptors().len() {
        bail!(LibraryError::OnlyDescriptor(
            library.descriptors()[0].name.clone()
        ));
    }
    for name in &descriptors {
        library.remove_descriptor(name)?;
    }
    let removed = match args.absent {
        true => library.remove_absent(&args.paths)?,
        false if args.paths.is_empty() => 0,
        false => library.remove(&args.paths)?,
    };
    let photos = library.searcher().num_docs();
    let what = match descriptors.is_empty() {
        true => removed.to_string(),
        false => descriptors.join(" and "),
    };
    let mut out = terminal::output();
    match common.json {
        true => terminal::json_line(
            &mut out,
            &Removal {
                removed,
                photos,
                descriptors,
            },
        )?,
        false => writeln!(
            out,
            "{} in the index: {what} removed",
            counted(photos, "photo")
        )?,
    }
    Ok(out.flush()?)
}
