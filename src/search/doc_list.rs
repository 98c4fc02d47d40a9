//! Documents of one segment that were noted once, and can be walked any number of times.

use std::sync::Arc;

use tantivy::query::{AllScorer, Scorer};
use tantivy::{COLLECT_BLOCK_BUFFER_LEN, DocId, DocSet, Score, TERMINATED};

#[derive(Default)]
pub(super) struct DocList {
    /// How many documents match from the segment's first on, with no gap. They take no space.
    leading: DocId,
    /// The documents after the first gap.
    rest: Vec<DocId>,
    /// In the order of the documents. Either all of them have a score, or none has.
    scores: Vec<Score>,
}

impl DocList {
    /// Adds documents that come after all those in the list.
    #[inline]
    pub fn extend(&mut self, docs: &[DocId]) {
        match docs.last() {
            Some(&last) if last + 1 == self.leading + docs.len() as DocId => {
                self.leading = last + 1
            }
            _ => self.rest.extend_from_slice(docs),
        }
    }

    #[inline]
    pub fn push_scored(&mut self, doc: DocId, score: Score) {
        self.extend(&[doc]);
        self.scores.push(score);
    }

    /// Walks the documents, with their scores times `boost`.
    pub fn scorer(self: &Arc<Self>, boost: Score) -> Box<dyn Scorer> {
        if self.leading > 0 && self.rest.is_empty() && self.scores.is_empty() {
            return Box::new(AllScorer::new(self.leading));
        }
        Box::new(ListScorer {
            list: Arc::clone(self),
            boost,
            place: 0,
        })
    }
}

struct ListScorer {
    list: Arc<DocList>,
    boost: Score,
    /// How many documents it has passed.
    place: u32,
}

impl ListScorer {
    /// The documents of `rest` that it has not passed.
    #[inline]
    fn rest(&self) -> &[DocId] {
        let passed = self.place.saturating_sub(self.list.leading) as usize;
        self.list.rest.get(passed..).unwrap_or_default()
    }
}

impl DocSet for ListScorer {
    fn advance(&mut self) -> DocId {
        self.place += 1;
        self.doc()
    }

    fn seek(&mut self, target: DocId) -> DocId {
        self.place = self.place.max(target.min(self.list.leading));
        // The documents are distinct, so the target is at most this far ahead.
        let (rest, most) = (self.rest(), target.saturating_sub(self.doc()) as usize);
        self.place += rest[..most.min(rest.len())].partition_point(|&doc| doc < target) as u32;
        self.doc()
    }

    fn fill_buffer(&mut self, buffer: &mut [DocId; COLLECT_BLOCK_BUFFER_LEN]) -> usize {
        let leading = (self.place..self.list.leading).take(buffer.len());
        let (head, tail) = buffer.split_at_mut(leading.len());
        head.iter_mut()
            .zip(leading)
            .for_each(|(slot, doc)| *slot = doc);
        let rest = &self.rest()[..self.rest().len().min(tail.len())];
        tail[..rest.len()].copy_from_slice(rest);
        let len = head.len() + rest.len();
        self.place += len as u32;
        len
    }

    #[inline]
    fn doc(&self) -> DocId {
        match self.place < self.list.leading {
            true => self.place,
            false => self.rest().first().copied().unwrap_or(TERMINATED),
        }
    }

    fn size_hint(&self) -> u32 {
        self.list.leading + self.list.rest.len() as u32
    }
}

impl Scorer for ListScorer {
    fn score(&mut self) -> Score {
        let score = self.list.scores.get(self.place as usize);
        score.map_or(0.0, |score| score * self.boost)
    }
}
