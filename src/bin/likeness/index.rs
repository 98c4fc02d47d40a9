//! `likeness index`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, anyhow};
use indicatif::ProgressBar;
use tantivy_likeness::library::{Absence, Event, Library, LibraryError, Summary, SyncOptions};

use crate::terminal::{self, counted, remark};
use crate::{Common, advice, descriptor};

/// The exit code of a program that Ctrl-C has stopped.
const INTERRUPTED: i32 = 130;

/// Add folders of photos to the index, or bring it up to date
///
/// Only new and changed pictures are described. Deleted files leave the index, but a folder that is
/// missing or empty keeps its photos, as its drive may be unplugged. Ctrl-C is safe: the next run
/// goes on from there.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  likeness index ~/Pictures --exclude Screenshots
  likeness index products --metadata catalogue.csv --metadata-key sku
  likeness index --descriptor mobilenet
  likeness index")]
pub struct Args {
    /// Folders or single files [default: all that the index knows]
    #[arg(value_name = "DIR")]
    paths: Vec<PathBuf>,
    /// A CSV or JSON Lines file with a `path` or `filename` column, and keywords or other columns
    #[arg(long, value_name = "FILE")]
    metadata: Option<PathBuf>,
    /// The metadata file's column of paths, file names or stems, if it has another name
    #[arg(long, value_name = "COLUMN", requires = "metadata")]
    metadata_key: Option<String>,
    /// Describe the photos with this too: standard (a new index's default), classic, mobilenet,
    /// FILE.onnx, or FILE.json for one with settings; may be repeated
    #[arg(long, value_name = "NAME|FILE")]
    descriptor: Vec<PathBuf>,
    /// Leave out the files and folders that match, now and in later runs
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Forget the globs that earlier runs gave for these folders
    #[arg(long)]
    reset_excludes: bool,
    /// How many pictures to describe at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = threads)]
    threads: Option<NonZeroUsize>,
}

fn threads(text: &str) -> Result<NonZeroUsize, String> {
    let most = SyncOptions::MAX_THREADS;
    let threads = text.parse().ok().filter(|n: &NonZeroUsize| n.get() <= most);
    threads.ok_or_else(|| format!("give a number from 1 to {most}"))
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let place = common.place.path()?;
    let is_new = place.symlink_metadata().is_err();
    let library = args.open(&place)?;
    let summary = sync(&library, args.options());
    // An empty index would hold the next run to a descriptor that may have been the mistake.
    let is_busy =
        |error: &anyhow::Error| matches!(error.downcast_ref(), Some(LibraryError::Busy(_)));
    if is_new
        && summary.as_ref().is_err_and(|error| !is_busy(error))
        && library.searcher().num_docs() == 0
    {
        drop(library);
        let _ = std::fs::remove_dir_all(place);
        return summary.map(drop);
    }
    let summary = summary?;

    warnings(&summary).into_iter().for_each(remark);
    for coverage in library.coverage(&library.searcher())? {
        if coverage.lacking > 0 {
            remark(advice::lacking(coverage.lacking, &coverage.name));
        }
    }
    let mut out = terminal::output();
    match common.json {
        true => terminal::json_line(&mut out, &summary)?,
        false => writeln!(out, "{}", totals(&summary))?,
    }
    out.flush()?;
    if summary.cancelled {
        remark("stopped; run the same command to go on");
        std::process::exit(INTERRUPTED);
    }
    Ok(())
}

impl Args {
    fn open(&self, place: &Path) -> Result<Library> {
        let known = match Library::open(place) {
            // With no folder to index, there must be an index to refresh.
            Err(LibraryError::NotFound(_)) if !self.paths.is_empty() => None,
            known => Some(known?),
        };
        let mut asked = Vec::new();
        for choice in &self.descriptor {
            let is_listed = |library| descriptor::name_in(library, choice).is_ok();
            match descriptor::load(choice) {
                // A name such as `classic-2` means something only in this index.
                Err(_) if choice.extension().is_none() && known.as_ref().is_some_and(is_listed) => {
                }
                loaded => asked.push(loaded?),
            }
        }
        let library = match known {
            Some(library) => library,
            None => Library::open_or_create(place, asked.first().cloned())?,
        };
        for descriptor in asked {
            library.add_descriptor(descriptor)?;
        }
        Ok(library)
    }

    fn options(self) -> SyncOptions {
        let mut options = self
            .paths
            .into_iter()
            .fold(SyncOptions::new(), SyncOptions::path);
        options = self
            .metadata
            .into_iter()
            .fold(options, SyncOptions::metadata);
        options = self
            .metadata_key
            .into_iter()
            .fold(options, SyncOptions::metadata_key);
        options = self.exclude.into_iter().fold(options, SyncOptions::exclude);
        options = self.threads.into_iter().fold(options, SyncOptions::threads);
        if self.reset_excludes {
            options.reset_excludes()
        } else {
            options
        }
    }
}

fn sync(library: &Library, options: SyncOptions) -> Result<Summary> {
    for image in library.descriptors() {
        let has_others = library.descriptors().len() > 1;
        descriptor::prepare(image.field.descriptor()).map_err(|error| match has_others {
            true => anyhow!(advice::unusable(&error, &image.name)),
            false => error,
        })?;
    }
    let options = options.cancel_on(flag_on_ctrl_c()?);
    let bar = terminal::counter("Listing");
    Ok(library.sync(&options, |event| show(event, &bar))?)
}

/// The first Ctrl-C sets the flag, and the second does not wait for a commit.
fn flag_on_ctrl_c() -> Result<Arc<AtomicBool>> {
    let flag = Arc::new(AtomicBool::new(false));
    let pressed = Arc::clone(&flag);
    ctrlc::set_handler(move || {
        if pressed.swap(true, Ordering::Relaxed) {
            std::process::exit(INTERRUPTED);
        }
    })?;
    Ok(flag)
}

fn show(event: Event, bar: &ProgressBar) {
    match event {
        Event::Listing { files } => bar.set_position(files),
        Event::Progress { done: 0, total } => terminal::begin(bar, "Indexing", total),
        Event::Progress { done, .. } => bar.set_position(done),
        Event::Skipped(file) => {
            bar.suspend(|| {
                remark(format_args!(
                    "skipped {}: {}",
                    file.path.display(),
                    file.reason
                ))
            });
        }
        _ => {}
    }
}

fn warnings(summary: &Summary) -> Vec<String> {
    let mut lines = Vec::new();
    for table in &summary.metadata {
        let path = table.path.display();
        lines.extend(
            table
                .remarks
                .iter()
                .map(|remark| format!("{path}: {remark}")),
        );
        lines.push(format!(
            "{path}: {} matched a picture, {} matched none and {} matched several",
            counted(table.matched, "row"),
            table.unmatched,
            table.ambiguous,
        ));
        if table.matched == 0 && table.unmatched > 0 {
            lines.push(format!("{path}: {}", advice::METADATA_KEY));
        }
    }
    for folder in &summary.absent {
        let mut line = format!("{} {}", folder.path.display(), folder.cause);
        if folder.kept > 0 {
            let flag = if folder.cause == Absence::Replaced {
                " --absent"
            } else {
                ""
            };
            let kept = counted(folder.kept, "photo");
            line += &format!(
                ", so the index keeps its {kept}; `likeness remove{flag} PATH` drops what is gone for good"
            );
        }
        lines.push(line);
    }
    if summary.skipped > 0 {
        let formats = summary.unsupported.iter();
        let formats = formats.map(|(format, count)| format!(", {count} as unreadable {format}"));
        let (skipped, formats) = (counted(summary.skipped, "file"), String::from_iter(formats));
        lines.push(format!(
            "{skipped} skipped{formats}; `likeness info --skipped` lists the damaged and unsupported ones"
        ));
    }
    lines
}

fn totals(summary: &Summary) -> String {
    let counts = [
        (summary.added, "added"),
        (summary.updated, "updated"),
        (summary.moved, "moved"),
        (summary.removed, "removed"),
        (summary.skipped, "skipped"),
    ];
    let changes = counts.iter().filter(|(count, _)| *count > 0);
    let changes = Vec::from_iter(changes.map(|(count, what)| format!("{count} {what}")));
    let changes = if changes.is_empty() {
        "no changes".to_owned()
    } else {
        changes.join(", ")
    };
    format!(
        "{} in the index: {changes}",
        counted(summary.photos, "photo")
    )
}
