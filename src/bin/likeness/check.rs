//! `likeness check`.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use tantivy_likeness::library::Library;

use crate::terminal::{self, Safe, counted};
use crate::{Common, advice};

/// Verify the index's checksums and entries, or repair it
///
/// It exits with 1 if the index is damaged and stays so. No picture is read.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  likeness check --index backup/photos.index
  likeness check --repair")]
pub struct Args {
    /// Keep the folders, excludes, metadata files and sound entries, and drop the damaged ones
    #[arg(long)]
    repair: bool,
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let path = common.place.path()?;
    if args.repair {
        return repair(&path, common);
    }
    let health = Library::check(&path)?;
    let summary = health.problems.is_empty().then(|| sound(health.photos));
    report(common, &health, health.problems.iter().chain(&summary))?;
    ensure!(
        health.problems.is_empty(),
        "the index in {} is damaged; {}",
        path.display(),
        advice::REPAIR
    );
    Ok(())
}

fn repair(path: &Path, common: &Common) -> Result<()> {
    // tantivy panics on some damaged entries, which a repair expects and passes over.
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let repair = Library::repair(path);
    std::panic::set_hook(hook);
    let repair = repair?;

    let kept = counted(repair.photos, "photo");
    let summary = match (repair.lost, repair.undescribed) {
        _ if repair.problems.is_empty() => sound(repair.photos),
        (0, 0) => format!("the index is repaired, with all its {kept}"),
        (lost, undescribed) => format!(
            "the index is repaired: {kept} kept, {undescribed} of them without a signature, and \
             {lost} lost; `likeness index` restores them"
        ),
    };
    report(common, &repair, repair.problems.iter().chain([&summary]))
}

fn sound(photos: u64) -> String {
    format!("the index is sound: {}", counted(photos, "photo"))
}

fn report<'a>(
    common: &Common,
    json: &impl serde::Serialize,
    mut lines: impl Iterator<Item = &'a String>,
) -> Result<()> {
    let mut out = terminal::output();
    match common.json {
        true => terminal::json_line(&mut out, json)?,
        false => lines.try_for_each(|line| writeln!(out, "{}", Safe(line)))?,
    }
    Ok(out.flush()?)
}
