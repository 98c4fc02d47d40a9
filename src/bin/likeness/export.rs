//! `likeness export`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use tantivy::query::EnableScoring;
use tantivy::{DocAddress, DocSet, TERMINATED};
use tantivy_likeness::library::Photo;
use tantivy_likeness::{Region, Signature};

use crate::{Common, descriptor, terminal};

/// Print each photo's regions and metadata as JSON Lines
///
/// The vectors are the ones that a search scores. The photos come in no particular order.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  likeness export > photos.jsonl
  likeness export --where 'taken:2019' | jq -c '[.path, [.regions[].vector]]'")]
pub struct Args {
    /// Only the photos that match this filter
    #[arg(long = "where", value_name = "QUERY", allow_hyphen_values = true)]
    filter: Option<String>,
    /// Give the regions of this descriptor [default: the first]
    #[arg(long, value_name = "DESCRIPTOR")]
    by: Option<PathBuf>,
}

/// One photo with its regions.
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Exported {
    #[serde(flatten)]
    photo: Photo,
    /// Its regions, whose sizes add up to 1. There are none until the descriptor has described it.
    regions: Vec<Region>,
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let library = common.place.open()?;
    let searcher = library.searcher();
    let by = args.by.map(|by| descriptor::name_in(&library, &by));
    let field = &library
        .descriptor(&searcher, by.transpose()?.as_deref())?
        .field;
    let filter = library.filter(args.filter.as_deref().unwrap_or_default())?;
    let weight = filter.weight(EnableScoring::disabled_from_searcher(&searcher))?;
    let mut out = terminal::output();
    for (ordinal, segment) in (0..).zip(searcher.segment_readers()) {
        let mut matches = weight.scorer(segment, 1.0)?;
        let first = matches.doc();
        let next = |&doc: &u32| (doc != TERMINATED).then(|| matches.advance());
        let docs = std::iter::successors(Some(first), next).filter(|&doc| doc != TERMINATED);
        for doc in docs.filter(|&doc| !segment.is_deleted(doc)) {
            let address = DocAddress::new(ordinal, doc);
            let exported = Exported {
                photo: library.photo(&searcher, address)?,
                regions: (field.signatures(&searcher, address)?.first())
                    .map_or_else(Vec::new, Signature::regions),
            };
            terminal::json_line(&mut out, &exported)?;
        }
    }
    Ok(out.flush()?)
}
