//! Where candidates come from: which of the matching documents' images are offered to a scan.
//!
//! This is the one thing in which an exact and an approximate search differ. Pruning, scoring,
//! grouping and paging are the same for every source.

mod prefilter;
mod waiting;

use std::sync::Arc;

use tantivy::COLLECT_BLOCK_BUFFER_LEN;

use self::prefilter::Prefilter;
use super::matches::Matches;
use super::request::Request;
use super::scan::Scan;
use crate::score::hamming::QueryCode;
use crate::score::pruner::BATCH;

/// One thread's source. It is given segment after segment, and may learn from each.
pub(super) trait CandidateSource {
    /// How many hits a scan must keep for this source, if `wanted` are asked for.
    fn depth(&self, wanted: usize) -> usize {
        wanted
    }

    /// Offers `scan` the images of `matches` that could be hits, and flushes it.
    fn feed(&mut self, matches: Matches, scan: &mut Scan) -> tantivy::Result<()>;
}

/// The way in which a request finds its candidates.
#[derive(Debug, Clone)]
pub(super) enum Strategy {
    Exhaustive,
    Prefilter { code: Arc<QueryCode>, recall: f32 },
}

impl Strategy {
    /// A binary code knows nothing of words, boosts or a second example.
    pub fn of(request: &Request) -> Self {
        let recall = request.recall;
        match &request.examples[..] {
            [example] if recall < 1.0 && request.is_visual_only() => QueryCode::new(example),
            _ => None,
        }
        .map_or(Self::Exhaustive, |code| Self::Prefilter {
            code: Arc::new(code),
            recall,
        })
    }

    /// The fewest documents that take several times as long to search as a thread takes to wake.
    pub fn docs_per_thread(&self) -> u32 {
        match self {
            Self::Exhaustive => 16_384,
            Self::Prefilter { .. } => 262_144,
        }
    }

    pub fn source(&self) -> Box<dyn CandidateSource + '_> {
        match self {
            Self::Exhaustive => Box::new(Exhaustive),
            Self::Prefilter { code, recall } => Box::new(Prefilter::new(code, *recall)),
        }
    }
}

/// Offers every image.
struct Exhaustive;

impl CandidateSource for Exhaustive {
    fn feed(&mut self, mut matches: Matches, scan: &mut Scan) -> tantivy::Result<()> {
        if matches.is_all() && !matches.segment.has_deletes() && scan.request.is_visual_only() {
            let all = scan.images().of_all(matches.docs)?;
            for start in all.clone().step_by(BATCH) {
                scan.offer((start..all.end).take(BATCH))?;
            }
            return scan.flush();
        }
        let (mut block, mut bm25) = ([0; COLLECT_BLOCK_BUFFER_LEN], Vec::new());
        while matches.peek().is_some() {
            let docs = match scan.request.text_weight.is_some() {
                true => matches.next_scored_block(&mut block, &mut bm25),
                false => matches.next_block(&mut block),
            };
            scan.offer_docs(docs, &bm25)?;
        }
        scan.flush()
    }
}
