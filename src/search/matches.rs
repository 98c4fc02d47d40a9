//! The documents that a search's filter matches, in the one form that the engine reads.

use std::ops::Range;

use tantivy::query::{AllScorer, Scorer};
use tantivy::{COLLECT_BLOCK_BUFFER_LEN, DocId, DocSet, Score, SegmentOrdinal, SegmentReader};

pub(super) type Block = [DocId; COLLECT_BLOCK_BUFFER_LEN];

/// Consecutive documents of a segment, and which of them match.
pub(super) struct Matches {
    pub ordinal: SegmentOrdinal,
    pub segment: SegmentReader,
    /// It starts at the first match.
    pub docs: Range<DocId>,
    pub filter: Box<dyn Scorer>,
}

impl Matches {
    pub fn new(
        ordinal: SegmentOrdinal,
        segment: &SegmentReader,
        docs: Range<DocId>,
        mut filter: Box<dyn Scorer>,
    ) -> Self {
        if filter.doc() < docs.start {
            filter.seek(docs.start);
        }
        Self {
            ordinal,
            segment: segment.clone(),
            docs: filter.doc().min(docs.end)..docs.end,
            filter,
        }
    }

    pub fn len(&self) -> u64 {
        self.docs.len() as u64
    }

    /// Whether every one of `docs` matches.
    pub fn is_all(&self) -> bool {
        self.filter.is::<AllScorer>() && self.filter.size_hint() >= self.docs.end
    }

    /// The next match, which may be deleted.
    #[inline]
    pub fn peek(&self) -> Option<DocId> {
        Some(self.filter.doc()).filter(|&doc| doc < self.docs.end)
    }

    /// Takes some of the next matches, and gives those that are not deleted.
    #[inline]
    pub fn next_block<'a>(&mut self, block: &'a mut Block) -> &'a [DocId] {
        let mut len = self.filter.fill_buffer(block);
        if self.filter.doc() > self.docs.end {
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

    /// The same, with the filter's score of each in `scores`.
    pub fn next_scored_block<'a>(
        &mut self,
        block: &'a mut Block,
        scores: &mut Vec<Score>,
    ) -> &'a [DocId] {
        scores.clear();
        while let Some(doc) = self.peek().filter(|_| scores.len() < block.len()) {
            if !self.segment.is_deleted(doc) {
                block[scores.len()] = doc;
                scores.push(self.filter.score());
            }
            self.filter.advance();
        }
        &block[..scores.len()]
    }
}
