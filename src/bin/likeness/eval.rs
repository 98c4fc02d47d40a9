//! `likeness eval`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use tantivy_likeness::eval::{Evaluation, LabelledPhotos, Observer, Progress, Report, Scorer};

use crate::sheet::{self, Sheet};
use crate::terminal::{self, Safe};
use crate::{descriptor, scoring};

/// Measure how well searches find pictures of the same class
#[derive(clap::Args)]
#[command(after_help = "Example:\n  likeness eval corel-1000 --edits")]
pub struct Args {
    /// A folder that has a folder of pictures for each class
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Count this many of the first hits in a precision
    #[arg(long, visible_alias = "top", value_name = "N", default_value_t = Evaluation::default().cutoff)]
    cutoff: NonZeroUsize,
    /// Leave each query among its own results, as the papers do
    #[arg(long)]
    with_self: bool,
    /// Also search with edited copies, and with every picture on a white ground
    #[arg(long)]
    edits: bool,
    /// Also mark the first hits as right or wrong, and search again
    #[arg(long)]
    feedback: bool,
    #[command(flatten)]
    sheet: Sheet,
    #[command(flatten)]
    descriptor: descriptor::Choice,
    #[command(flatten)]
    scoring: scoring::Scoring,
}

pub fn run(args: Args, common: &crate::Common) -> anyhow::Result<()> {
    let mut evaluation = Evaluation::default();
    evaluation.cutoff = args.cutoff;
    evaluation.with_self = args.with_self;
    evaluation.edits = args.edits;
    evaluation.feedback = args.feedback;
    let descriptor = args.descriptor.chosen()?.unwrap_or_default();
    let report = showing_progress(|observer| {
        let photos = LabelledPhotos::read(&args.folder, &descriptor, observer)?;
        evaluation.run(
            &photos,
            &Scorer::query(|query| args.scoring.apply(query)),
            observer,
        )
    })?;

    args.sheet.write(|| sheet::eval(&report))?;

    let mut out = terminal::output();
    if common.json {
        terminal::json_line(&mut out, &report)?;
    } else {
        print(&mut out, &report)?;
    }
    Ok(out.flush()?)
}

/// Draws a bar for each task of `work`, and names and counts the files that it skips.
pub fn showing_progress<T>(work: impl FnOnce(Observer) -> T) -> T {
    let bar = terminal::counter("Listing");
    let skipped = AtomicUsize::new(0);
    let result = work(&|progress| match progress {
        Progress::Task { name, steps } => terminal::begin(&bar, name, steps as u64),
        Progress::Step => bar.inc(1),
        Progress::Skipped(error) => {
            skipped.fetch_add(1, Ordering::Relaxed);
            bar.suspend(|| terminal::remark(format_args!("skipped {error}")));
        }
        _ => {}
    });
    drop(bar);
    if let count @ 1.. = skipped.into_inner() {
        terminal::remark(format_args!("{count} skipped"));
    }
    result
}

fn print(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let Report {
        descriptor,
        pictures,
        cutoff,
        overall,
        ..
    } = report;
    let precision = format!("P@{cutoff}");
    let convention = if report.with_self {
        "is among"
    } else {
        "is left out of"
    };
    writeln!(
        out,
        "{} on {pictures} pictures; each query {convention} its results\n",
        Safe(descriptor)
    )?;

    writeln!(
        out,
        "{:>8}{precision:>8}{:>10}{:>8}  Class",
        "Pictures", "Best ten", "mAP"
    )?;
    for class in &report.classes {
        writeln!(
            out,
            "{:8}{:8.3}{:10.3}{:8.3}  {}",
            class.pictures,
            class.figures.precision,
            class.best_ten_precision,
            class.figures.mean_average_precision,
            Safe(&class.name)
        )?;
    }

    write!(out, "\nRecall   ")?;
    overall
        .curve
        .iter()
        .try_for_each(|point| write!(out, "{:7.1}", point.recall))?;
    write!(out, "\nPrecision")?;
    overall
        .curve
        .iter()
        .try_for_each(|point| write!(out, "{:7.3}", point.precision))?;
    writeln!(out, "\n")?;

    if !report.edits.is_empty() {
        writeln!(out, "{:32}Source first", "Edit")?;
        for row in &report.edits {
            writeln!(out, "{:32}{:.3}", row.edit, row.source_first)?;
        }
        writeln!(out)?;
    }

    let line = |(name, figure)| writeln!(out, "{name:32}{figure:.3}");
    sheet::totals(report).into_iter().try_for_each(line)
}
