//! Where candidates come from: which of the matching documents' images are offered to a scan.
//!
//! This is the one thing in which an exact and an approximate search differ. Pruning, scoring,
//! grouping and paging are the same for every source.

mod prefilter;
mod waiting;

use std::sync::Arc;

use tantivy::{COLLECT_BLOCK_BUFFER_LEN, DocSet};

use self::prefilter::Prefilter;
use super::matches::Matches;
use super::request::Request;
use super::scan::Scan;
use crate::score::hamming::QueryCode;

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
        let is_plain = request.text_weight.is_none() && request.boost_by.is_none();
        match &request.examples[..] {
            [example] if recall < 1.0 && is_plain => QueryCode::new(example),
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
        let mut block = [0; COLLECT_BLOCK_BUFFER_LEN];
        while let Some(doc) = matches.peek() {
            if !scan.blends_text() {
                scan.offer_docs(matches.next_block(&mut block))?;
                continue;
            }
            if !matches.segment.is_deleted(doc) {
                scan.offer_with_text(doc, matches.filter.score())?;
            }
            matches.filter.advance();
        }
        scan.flush()
    }
}
