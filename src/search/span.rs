//! Walking the documents that a query matches.

use std::ops::Range;

use tantivy::collector::SegmentCollector;
use tantivy::query::{AllScorer, Scorer, Weight};
use tantivy::{COLLECT_BLOCK_BUFFER_LEN, DocId, DocSet, SegmentOrdinal, SegmentReader};

use super::scan::Scan;
use super::top::Finalist;

/// Where one document in this many matches, reading every gist costs less than finding every match.
const DENSE: u32 = 8;
/// How many matches that is judged by.
const PROBE: u32 = 256;

/// Consecutive documents of a segment, and which of them match.
pub(super) struct Span {
    pub ordinal: SegmentOrdinal,
    pub segment: SegmentReader,
    docs: Range<DocId>,
    matches: Box<dyn Scorer>,
}

impl Span {
    pub fn new(
        weight: &dyn Weight,
        ordinal: SegmentOrdinal,
        segment: &SegmentReader,
        docs: Range<DocId>,
    ) -> tantivy::Result<Self> {
        let mut matches = weight.scorer(segment, 1.0)?;
        if matches.doc() < docs.start {
            matches.seek(docs.start);
        }
        Ok(Self {
            ordinal,
            segment: segment.clone(),
            docs: matches.doc().min(docs.end)..docs.end,
            matches,
        })
    }

    pub fn len(&self) -> u64 {
        self.docs.len() as u64
    }

    /// Gives `scan` the matching documents, and returns the best.
    pub fn feed(mut self, mut scan: Scan) -> tantivy::Result<Vec<Finalist>> {
        let Range { start, end } = self.docs;
        if scan.blends_text() {
            while self.matches.doc() < end {
                if !self.segment.is_deleted(self.matches.doc()) {
                    scan.collect(self.matches.doc(), self.matches.score());
                }
                self.matches.advance();
            }
            return scan.finish();
        }
        scan.expect(self.matches.size_hint());
        if scan.is_approximate() && self.matches.is::<AllScorer>() {
            return scan.finish_with(self.docs, None);
        }
        let (mut block, mut seen) = ([0; COLLECT_BLOCK_BUFFER_LEN], 0);
        while let next = self.matches.doc()
            && next < end
        {
            if seen >= PROBE && seen >= (next - start) / DENSE && scan.try_to_learn() {
                return scan.finish_with(next..end, Some(self.matches));
            }
            scan.collect_block(self.next_block(&mut block));
            seen += COLLECT_BLOCK_BUFFER_LEN as u32;
        }
        scan.finish()
    }

    /// Some of the next matches, less those that are deleted.
    #[inline]
    fn next_block<'a>(&mut self, block: &'a mut [DocId; COLLECT_BLOCK_BUFFER_LEN]) -> &'a [DocId] {
        let mut len = self.matches.fill_buffer(block);
        if self.matches.doc() > self.docs.end {
            len = block[..len].partition_point(|&doc| doc < self.docs.end);
        }
        if let Some(alive) = self.segment.alive_bitset() {
            let all = std::mem::take(&mut len);
            for at in 0..all {
                block[len] = block[at];
                len += usize::from(alive.is_alive(block[at]));
            }
        }
        &block[..len]
    }
}
