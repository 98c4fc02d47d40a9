//! The two ways in which a collector learns what matches in a segment: from the filter's own scorer,
//! or from tantivy, document by document.

use std::sync::Arc;

use tantivy::collector::SegmentCollector;
use tantivy::query::Weight;
use tantivy::{DocId, Score, SegmentOrdinal, SegmentReader};

use super::doc_list::DocList;
use super::hit::KeyedHit;
use super::matches::Matches;
use super::threads::Threads;

/// The matches of one segment.
pub struct Noted {
    pub(super) ordinal: SegmentOrdinal,
    pub(super) segment: SegmentReader,
    /// The filter's own scorers, which have not been walked yet and can be walked once.
    unwalked: Vec<Matches>,
    /// Or else the documents that tantivy has walked.
    list: Option<Arc<DocList>>,
    /// Or else the best hits, if the segment has been searched already.
    pub(super) hits: Vec<KeyedHit>,
}

impl Noted {
    /// Opens a scorer for each thread that `share` documents keep busy.
    pub(super) fn unwalked(
        weight: &dyn Weight,
        (ordinal, segment): (SegmentOrdinal, &SegmentReader),
        (threads, share): (&Threads, u32),
    ) -> tantivy::Result<Self> {
        let open = |docs| {
            Ok(Matches::new(
                ordinal,
                segment,
                docs,
                weight.scorer(segment, 1.0)?,
            ))
        };
        Ok(Self {
            ordinal,
            segment: segment.clone(),
            unwalked: threads.map(threads.split(segment.max_doc(), share), open)?,
            list: None,
            hits: Vec::new(),
        })
    }

    pub(super) fn open(&mut self, threads: &Threads, share: u32) -> Vec<Matches> {
        let Some(list) = &self.list else {
            return std::mem::take(&mut self.unwalked);
        };
        let parts = threads.split(self.segment.max_doc(), share).into_iter();
        let open = |docs| Matches::new(self.ordinal, &self.segment, docs, list.scorer(1.0));
        parts.map(open).collect()
    }
}

/// Notes the documents that tantivy hands over, as it does in a tuple or a `MultiCollector`.
pub struct Recorder {
    ordinal: SegmentOrdinal,
    segment: SegmentReader,
    list: DocList,
    keeps_scores: bool,
}

impl Recorder {
    pub(super) fn new(
        ordinal: SegmentOrdinal,
        segment: &SegmentReader,
        keeps_scores: bool,
    ) -> Self {
        Self {
            ordinal,
            segment: segment.clone(),
            list: DocList::default(),
            keeps_scores,
        }
    }

    /// Notes all that `weight` matches.
    pub(super) fn walk(mut self, weight: &dyn Weight) -> tantivy::Result<Noted> {
        let (segment, list) = (&self.segment, &mut self.list);
        if self.keeps_scores {
            weight.for_each(segment, &mut |doc, score| list.push_scored(doc, score))?;
        } else {
            weight.for_each_no_score(segment, &mut |docs| list.extend(docs))?;
        }
        Ok(self.harvest())
    }
}

impl SegmentCollector for Recorder {
    type Fruit = Noted;

    #[inline]
    fn collect(&mut self, doc: DocId, score: Score) {
        if self.keeps_scores {
            self.list.push_scored(doc, score);
        } else {
            self.list.extend(&[doc]);
        }
    }

    fn collect_block(&mut self, docs: &[DocId]) {
        self.list.extend(docs);
    }

    fn harvest(self) -> Noted {
        Noted {
            ordinal: self.ordinal,
            segment: self.segment,
            unwalked: Vec::new(),
            list: Some(Arc::new(self.list)),
            hits: Vec::new(),
        }
    }
}
