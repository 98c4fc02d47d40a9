//! Where candidates come from: which of the matching documents' images are offered to a scan.
//!
//! This is the one thing in which an exact and an approximate search differ. Pruning, scoring,
//! grouping and paging are the same for every source.

mod backlog;
mod nearby;
mod passing;
mod walk;

use tantivy::COLLECT_BLOCK_BUFFER_LEN;
use tantivy::query::Weight;

use self::nearby::Nearby;
use super::matches::Matches;
use super::request::Request;
use super::scan::Scan;
use crate::score::pruner::BATCH;

pub(super) trait CandidateSource: Sync {
    /// Offers `scan` the images of `matches` that could be hits, and flushes it.
    fn feed(&self, matches: Matches, scan: &mut Scan) -> tantivy::Result<()>;
}

/// The way in which a request finds its candidates.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Strategy {
    Exhaustive,
    Nearby,
}

impl Strategy {
    /// An inverted file knows nothing of words, boosts or a second example.
    pub fn of(request: &Request) -> Self {
        match &request.examples[..] {
            [example]
                if request.recall < 1.0
                    && request.is_visual_only()
                    && example.sought_regions().is_some() =>
            {
                Self::Nearby
            }
            _ => Self::Exhaustive,
        }
    }

    /// The fewest documents that take several times as long to search as a thread takes to wake.
    pub fn docs_per_thread(self) -> u32 {
        match self {
            Self::Exhaustive => 16_384,
            Self::Nearby => 262_144,
        }
    }

    /// The fewest documents in a part of a segment. An inverted file is searched whole.
    pub fn docs_per_part(self) -> u32 {
        match self {
            Self::Exhaustive => self.docs_per_thread(),
            Self::Nearby => u32::MAX,
        }
    }

    /// `weight` is the filter, if it can still be asked.
    pub fn source<'a>(
        self,
        request: &Request,
        weight: Option<&'a dyn Weight>,
    ) -> Box<dyn CandidateSource + 'a> {
        let example = request.examples.first().filter(|_| self == Self::Nearby);
        match example.and_then(|example| Nearby::new(example, request.recall, weight)) {
            Some(nearby) => Box::new(nearby),
            None => Box::new(Exhaustive),
        }
    }
}

/// Offers every image.
struct Exhaustive;

impl CandidateSource for Exhaustive {
    fn feed(&self, mut matches: Matches, scan: &mut Scan) -> tantivy::Result<()> {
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
