//! The one search: from the matching documents of every segment to the best hits.

use super::candidates::Strategy;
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

    /// The best `depth` hits among `matches`, in order.
    pub fn best(
        &self,
        matches: Vec<Matches>,
        depth: usize,
        threads: &Threads,
    ) -> tantivy::Result<Vec<KeyedHit>> {
        let shares = threads.deal(matches, Matches::len, self.strategy.docs_per_thread());
        let found = threads.map(shares, |share| self.scan_in_turn(share, depth))?;
        let mut hits = Vec::from_iter(found.into_iter().flatten());
        hit::keep_best(&mut hits, depth);
        Ok(hits)
    }

    /// Each scan starts from the threshold that those before it have reached.
    fn scan_in_turn(&self, all: Vec<Matches>, wanted: usize) -> tantivy::Result<Vec<KeyedHit>> {
        let (mut source, mut batch) = (self.strategy.source(), Batch::new());
        let (mut hits, depth) = (Vec::new(), source.depth(wanted));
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
