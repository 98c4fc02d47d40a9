//! The one search: from the matching documents of every segment to the best hits.

use tantivy::query::Weight;

use super::candidates::{CandidateSource, Strategy};
use super::examples::Examples;
use super::hit::{self, KeyedHit};
use super::matches::Matches;
use super::request::Request;
use super::scan::Scan;
use super::threads::Threads;
use crate::score::pruner::Batch;

pub(super) struct Engine<'a> {
    examples: &'a Examples,
    request: &'a Request,
    pub strategy: Strategy,
}

impl<'a> Engine<'a> {
    pub fn new(examples: &'a Examples, request: &'a Request) -> Self {
        Self {
            examples,
            request,
            strategy: Strategy::of(request),
        }
    }

    /// Some hits, which include the best `depth` among `matches`.
    pub fn best(
        &self,
        matches: Vec<Matches>,
        depth: usize,
        threads: &Threads,
    ) -> tantivy::Result<Vec<KeyedHit>> {
        let shares = threads.deal(matches, Matches::len, self.strategy.docs_per_thread());
        let source = self.strategy.source(self.request, None);
        let found = threads.map(shares, |share| self.scan_in_turn(&*source, share, depth))?;
        Ok(found.into_iter().flatten().collect())
    }

    /// The best hits among the `matches` of `weight`, which is asked about candidates if that costs less
    /// than walking them.
    pub fn best_by_asking(
        &self,
        matches: Vec<Matches>,
        weight: &dyn Weight,
    ) -> tantivy::Result<Vec<KeyedHit>> {
        let source = self.strategy.source(self.request, Some(weight));
        self.scan_in_turn(&*source, matches, self.request.depth())
    }

    /// Each scan starts from the threshold that those before it have reached.
    fn scan_in_turn(
        &self,
        source: &dyn CandidateSource,
        all: Vec<Matches>,
        depth: usize,
    ) -> tantivy::Result<Vec<KeyedHit>> {
        let (mut hits, mut batch) = (Vec::new(), Batch::new());
        for matches in all {
            let (ordinal, known) = (matches.ordinal, hits.len());
            let goal = (depth, hits.get(depth - 1).map(KeyedHit::rank));
            let search = (self.examples, self.request);
            let mut scan = Scan::new(search, &matches.segment, goal, &mut batch)?;
            source.feed(matches, &mut scan)?;
            scan.shortlist.finish(ordinal, &mut hits)?;
            if known > 0 && hits.len() > known && hits.len() >= depth {
                hit::keep_best(&mut hits, depth);
            }
        }
        Ok(hits)
    }
}
