//! Documents of one segment that were noted once, and can be walked any number of times.

use std::sync::Arc;

use tantivy::query::{AllScorer, Scorer};
use tantivy::{COLLECT_BLOCK_BUFFER_LEN, DocId, DocSet, Score, TERMINATED};

/// It takes a bit for each document of the segment, and four bytes for each score.
pub(super) struct DocList {
    bits: Vec<u64>,
    max_doc: DocId,
    len: u32,
    /// In the order of the documents. Without any, every document scores 0.
    scores: Vec<Score>,
}

impl DocList {
    pub fn new(max_doc: DocId) -> Self {
        Self {
            bits: vec![0; max_doc.div_ceil(64) as usize],
            max_doc,
            len: 0,
            scores: Vec::new(),
        }
    }

    /// Adds documents that come after all those in the list.
    #[inline]
    pub fn extend(&mut self, docs: &[DocId]) {
        self.len += docs.len() as u32;
        match *docs {
            [first, .., last] if docs.len() == 64 && first % 64 == 0 && last - first == 63 => {
                self.bits[first as usize / 64] = u64::MAX;
            }
            _ => (docs.iter()).for_each(|&doc| self.bits[doc as usize / 64] |= 1 << (doc % 64)),
        }
    }

    /// Either every document of a list has a score, or none has.
    #[inline]
    pub fn push_scored(&mut self, doc: DocId, score: Score) {
        self.extend(&[doc]);
        self.scores.push(score);
    }

    /// Walks the documents, with their scores times `boost`.
    pub fn scorer(self: &Arc<Self>, boost: Score) -> Box<dyn Scorer> {
        if self.len == self.max_doc && self.scores.is_empty() {
            return Box::new(AllScorer::new(self.max_doc));
        }
        let mut walk = Walk {
            left: self.bits.first().copied().unwrap_or(0),
            list: Arc::clone(self),
            boost,
            word: 0,
            passed: 0,
            doc: 0,
        };
        walk.advance();
        Box::new(walk)
    }
}

struct Walk {
    list: Arc<DocList>,
    boost: Score,
    /// The word that `doc` is in, and its bits after `doc`.
    word: usize,
    left: u64,
    /// How many documents there are up to `doc`, itself included.
    passed: usize,
    doc: DocId,
}

impl Walk {
    /// Moves to the next word, and says whether there is one.
    #[inline]
    fn next_word(&mut self) -> bool {
        self.passed += self.left.count_ones() as usize;
        self.word += 1;
        let word = self.list.bits.get(self.word);
        self.left = word.copied().unwrap_or(0);
        word.is_some()
    }
}

impl DocSet for Walk {
    #[inline]
    fn advance(&mut self) -> DocId {
        while self.left == 0 {
            if !self.next_word() {
                self.doc = TERMINATED;
                return TERMINATED;
            }
        }
        self.doc = 64 * self.word as DocId + self.left.trailing_zeros();
        self.left &= self.left - 1;
        self.passed += 1;
        self.doc
    }

    fn seek(&mut self, target: DocId) -> DocId {
        while self.doc < target && self.word < target as usize / 64 && self.next_word() {}
        while self.doc < target {
            self.advance();
        }
        self.doc
    }

    fn fill_buffer(&mut self, buffer: &mut [DocId; COLLECT_BLOCK_BUFFER_LEN]) -> usize {
        for (len, doc) in buffer.iter_mut().enumerate() {
            if self.doc == TERMINATED {
                return len;
            }
            *doc = self.doc;
            self.advance();
        }
        buffer.len()
    }

    fn doc(&self) -> DocId {
        self.doc
    }

    fn size_hint(&self) -> u32 {
        self.list.len
    }
}

impl Scorer for Walk {
    fn score(&mut self) -> Score {
        let score = self.list.scores.get(self.passed.wrapping_sub(1));
        score.map_or(0.0, |score| score * self.boost)
    }
}
