//! `likeness duplicates`

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use indicatif::{HumanBytes, ProgressBar};
use tantivy_likeness::library::{Duplicate, DuplicateGroup, DuplicateReport, Search};
use tantivy_likeness::search::Duplicates;

use crate::Common;
use crate::sheet::{self, Sheet};
use crate::terminal::{self, Safe, counted};

/// List the groups of copies of one photo, largest first; nothing is deleted
///
/// Copies may be resized, recompressed, brightened, mirrored or lightly cropped. Each is confirmed on
/// its file, so pictures with another caption, digit or colour stay apart.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  likeness duplicates --in ~/Pictures/2019 --html copies.html
  likeness duplicates --where 'keywords:heron' --min-score 0.75")]
pub struct Args {
    /// Look among the photos that pass this filter
    #[arg(long = "where", value_name = "QUERY", allow_hyphen_values = true)]
    filter: Option<String>,
    /// Look among the photos in this folder
    #[arg(long = "in", value_name = "DIR")]
    folder: Option<PathBuf>,
    /// The least score of a copy, from 0 to 1; a lower one groups similar shots and pages, and confirms nothing
    #[arg(long, value_name = "S", default_value_t = Duplicates::DEFAULT_MIN_SCORE, allow_negative_numbers = true)]
    min_score: f32,
    #[command(flatten)]
    sheet: Sheet,
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let library = common.place.open()?;
    let mut search = Search::default();
    search.filter = args.filter.unwrap_or_default();
    search.folder = args.folder;
    let query = library.matching(&search)?;
    let spinner = ProgressBar::new_spinner().with_message("comparing photos");
    spinner.enable_steady_tick(Duration::from_millis(200));
    let report = library.duplicate_report(&library.searcher(), &*query, Some(args.min_score));
    spinner.finish_and_clear();
    let DuplicateReport {
        groups,
        unconfirmed,
        ..
    } = report?;
    args.sheet.write(|| sheet::duplicates(&groups))?;

    let mut out = terminal::output();
    for group in &groups {
        if common.json {
            terminal::json_line(&mut out, group)?;
        } else {
            write_group(&mut out, group)?;
        }
    }
    out.flush()?;
    if let [first, ..] = &library.coverage(&library.searcher())?[..]
        && first.lacking > 0
    {
        terminal::remark(crate::advice::lacking(first.lacking, &first.name));
    }
    if let Some(first) = unconfirmed.first() {
        terminal::remark(format!(
            "left out {} that could not be compared, such as {}; plug in any drive that is away, and run `likeness index`",
            counted(unconfirmed.len() as _, "photo"),
            Safe(first.display()),
        ));
    }
    if !common.json {
        terminal::remark(summary(&groups));
    }
    Ok(())
}

fn write_group(out: &mut impl Write, group: &DuplicateGroup) -> io::Result<()> {
    for Duplicate {
        photo,
        score,
        identical_to,
        absent,
        ..
    } in &group.photos
    {
        let pixels = format!("{}×{}", photo.width, photo.height);
        let bytes = HumanBytes(photo.size).to_string();
        write!(
            out,
            "{score:.2} {pixels:>11} {bytes:>11}  {}",
            Safe(photo.path.display())
        )?;
        if *absent {
            write!(out, "  (absent)")?;
        } else if let Some(first) = *identical_to {
            write!(
                out,
                "  (identical to {})",
                Safe(group.paths[first].display())
            )?;
        }
        writeln!(out)?;
    }
    writeln!(out)
}

fn summary(groups: &[DuplicateGroup]) -> String {
    if groups.is_empty() {
        return "no duplicates".to_owned();
    }
    let smaller = groups
        .iter()
        .flat_map(|group| &group.photos[1..])
        .filter(|copy| !copy.absent);
    format!(
        "{}, with {} and {} beside the first of each",
        counted(groups.len() as _, "group"),
        counted(smaller.clone().count() as _, "file"),
        HumanBytes(smaller.map(|copy| copy.photo.size).sum()),
    )
}
