//! `likeness search`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tantivy_likeness::library::{Example, Found, Library, LibraryError, Search};
use tantivy_likeness::picture::Window;
use tantivy_likeness::score::Explanation;
use tantivy_likeness::signature::Bounds;

use crate::advice::{self, advised};
use crate::scoring::Scoring;
use crate::sheet::{self, Sheet};
use crate::terminal::{self, Safe, counted};
use crate::{Common, descriptor};

/// Find the photos that look like an example, that have some words, or both
#[derive(clap::Args)]
#[command(after_help = "Examples:
  likeness search beach.jpg --where 'keywords:sky AND NOT taken:2019'
  likeness search street.jpg --crop 400,250,300,200 --top 5 --explain
  likeness search --like heron.jpg --like egret.jpg --unlike swan.jpg
  likeness search beach.jpg --approximate=0.99
  likeness search --text 'blue heron'")]
pub struct Args {
    /// The picture to look for; without any, the search is by words alone
    image: Option<PathBuf>,
    /// Look for an indexed photo without reading its file, and leave it out of the results
    #[arg(long, value_name = "PHOTO", conflicts_with = "image")]
    more_like: Option<PathBuf>,
    /// Compare by this descriptor, of those that `likeness info` lists [default: the first]
    #[arg(long, value_name = "DESCRIPTOR")]
    by: Option<PathBuf>,
    /// Look for a part of the picture, in its upright pixels
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    crop: Option<Window>,
    /// A picture of the kind that is wanted; may be repeated
    #[arg(long, value_name = "IMAGE")]
    like: Vec<PathBuf>,
    /// A picture of a kind that is not; may be repeated
    #[arg(long, value_name = "IMAGE")]
    unlike: Vec<PathBuf>,
    /// Keep the photos that pass this filter
    #[arg(long = "where", value_name = "QUERY", allow_hyphen_values = true)]
    filter: Option<String>,
    /// Keep the photos that have any of these words, and rank by the words too
    #[arg(long, value_name = "WORDS")]
    text: Option<String>,
    /// How much the words count beside the picture, from 0 to 1
    #[arg(long, value_name = "W", default_value_t = Search::default().text_weight, allow_negative_numbers = true)]
    text_weight: f32,
    /// Keep the photos in this folder
    #[arg(long = "in", value_name = "DIR")]
    folder: Option<PathBuf>,
    /// The most hits to print
    #[arg(long, alias = "limit", value_name = "N", default_value_t = Search::default().top)]
    top: usize,
    /// Skip this many better hits
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: usize,
    /// Drop the hits that score less; against a picture, scores run from 0 to 1
    #[arg(
        long,
        value_name = "S",
        default_value_t = 0.0,
        allow_negative_numbers = true
    )]
    min_score: f32,
    /// Keep the best hit for each value of a metadata column, or with `content` of identical files
    #[arg(long, value_name = "COLUMN")]
    best_per: Option<String>,
    /// Search a large index faster, and find about this share of the exact hits [default: 0.95]
    #[arg(long, value_name = "RECALL", num_args = 0..=1, require_equals = true, default_missing_value = "0.95")]
    approximate: Option<f32>,
    /// Say why each hit has its score
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    sheet: Sheet,
    #[command(flatten)]
    scoring: Scoring,
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let library = common.place.open()?;
    if let Some(path) = &args.image {
        ensure!(
            path.extension().is_some() || path.exists(),
            "{}: there is no such file; --text searches by words",
            path.display()
        );
    }
    let stored = args.more_like.map(|path| stored(&library, &path));
    let files = |paths: Vec<PathBuf>| paths.into_iter().map(Example::File).collect();
    let mut search = Search::default();
    search.example = stored.transpose()?.or(args.image.map(Example::File));
    search.by = args
        .by
        .map(|by| descriptor::name_in(&library, &by))
        .transpose()?;
    search.crop = args.crop;
    search.liked = files(args.like);
    search.unliked = files(args.unlike);
    search.filter = args.filter.unwrap_or_default();
    search.text = args.text.unwrap_or_default();
    search.text_weight = args.text_weight;
    search.folder = args.folder;
    search.top = args.top;
    search.offset = args.offset;
    search.min_score = args.min_score;
    search.fusion = args.scoring.fusion();
    search.weights = args.scoring.weights;
    search.best_per = args.best_per;
    search.approximate = args.approximate;
    search.explain = args.explain;
    let mut examples = (search.example.iter().chain(&search.liked)).chain(&search.unliked);
    let needs_picture = [
        (search.fusion.is_some(), "fusion"),
        (!search.weights.is_empty(), "--weights"),
        (search.approximate.is_some(), "--approximate"),
        (search.explain, "--explain"),
    ];
    if let Some((_, flag)) = needs_picture.iter().find(|(is_given, _)| *is_given) {
        ensure!(
            examples.clone().next().is_some(),
            "{flag} needs an example picture"
        );
    }
    let by = library.descriptor(&library.searcher(), search.by.as_deref())?;
    if examples.any(|example| matches!(example, Example::File(_))) {
        descriptor::prepare(by.field.descriptor())?;
    }
    let hits = library.search(&search)?;
    if let lacking @ 1.. = library.lacking(&search)? {
        terminal::remark(advice::lacking(lacking, &by.name));
    }
    if hits.first().is_some_and(|hit| hit.exact == Some(true))
        && search.approximate < Some(1.0)
        && !common.json
    {
        terminal::remark("the search was exact, since one of this kind cannot be approximate");
    }
    args.sheet
        .write(|| sheet::search(&library, &search, &hits))?;

    let mut out = terminal::output();
    for hit in &hits {
        if common.json {
            terminal::json_line(&mut out, hit)?;
        } else {
            write_hit(&mut out, hit)?;
        }
    }
    if hits.is_empty() {
        let reason = why_none(&library, &search)?;
        if !common.json {
            terminal::remark(reason);
        }
    }
    Ok(out.flush()?)
}

/// Why a search found nothing. A folder that is neither indexed nor there is an error.
fn why_none(library: &Library, search: &Search) -> Result<String> {
    let searcher = library.searcher();
    if let Some(folder) = &search.folder
        && library.under(folder)?.count(&searcher)? == 0
    {
        let error = LibraryError::NotIndexed(folder.clone());
        ensure!(folder.exists(), error);
        return Ok(advised(error));
    }
    let count = library.matching(search)?.count(&searcher)?;
    let limits = [
        (search.top == 0, "--top is 0".to_owned()),
        (
            search.min_score > 0.0,
            format!("--min-score is {}", search.min_score),
        ),
        (search.offset > 0, format!("--offset is {}", search.offset)),
    ];
    let limits = limits
        .into_iter()
        .filter_map(|(is_set, limit)| is_set.then_some(limit));
    Ok(match Vec::from_iter(limits).join(" and ") {
        limits if count == 0 || limits.is_empty() => "no photo matches".to_owned(),
        limits => format!(
            "no hit among {}, as {limits}",
            counted(count as u64, "photo")
        ),
    })
}

fn stored(library: &Library, path: &Path) -> Result<Example> {
    let searcher = library.searcher();
    let address = library.find_path(&searcher, path)?;
    let address = address.ok_or_else(|| LibraryError::NotIndexed(path.to_owned()))?;
    Ok(Example::Photo(library.photo(&searcher, address)?.id))
}

fn write_hit(out: &mut impl Write, hit: &Found) -> io::Result<()> {
    let Found { score, photo, .. } = hit;
    write!(out, "{score:.4}  {}", Safe(photo.path.display()))?;
    if !photo.keywords.is_empty() {
        write!(out, "  [{}]", Safe(photo.keywords.join(", ")))?;
    }
    writeln!(out)?;
    (hit.explanation.iter()).try_for_each(|explanation| write_explanation(out, explanation))
}

fn write_explanation(out: &mut impl Write, why: &Explanation) -> io::Result<()> {
    if let Some(fusion) = &why.fusion {
        writeln!(out, "        decided by {}", fusion.decided_by)?;
        for source in &fusion.sources {
            writeln!(out, "         {:.4} {}", source.score, source.source)?;
        }
    }
    for found in &why.matches {
        writeln!(
            out,
            "        +{:.4} the example's region {} ({}) is {:.2} from this one's {} ({})",
            found.share,
            found.example_region,
            percentages(found.example_bounds),
            found.distance,
            found.region,
            percentages(found.bounds),
        )?;
    }
    let others = [
        (why.unliked_share, "unlike the unliked"),
        (why.text_share, "words"),
    ];
    for (share, reason) in others {
        if let Some(share) = share {
            writeln!(out, "        +{share:.4} {reason}")?;
        }
    }
    Ok(())
}

fn percentages(bounds: Bounds) -> String {
    if bounds == Bounds::WHOLE {
        return "whole".to_owned();
    }
    let [x, y, width, height] =
        [bounds.x, bounds.y, bounds.width, bounds.height].map(|fraction| fraction * 100.0);
    format!("{width:.0}×{height:.0}% at {x:.0},{y:.0}")
}
