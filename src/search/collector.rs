use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use tantivy::collector::{Collector, SegmentCollector};
use tantivy::query::{AllScorer, Weight};
use tantivy::schema::Schema;
use tantivy::{
    COLLECT_BLOCK_BUFFER_LEN, DocId, DocSet, Executor, Score, Searcher, SegmentOrdinal,
    SegmentReader, TantivyError,
};

use super::gate::Gate;
use super::scan::{Finalists, Scan};
use super::top::Top;
use super::{Hit, SimilarityQuery};
use crate::score::estimate::Estimator;
use crate::score::{Explanation, QueryError};

/// A segment is split over threads in parts of at least this many documents.
const SMALLEST_PART: u32 = 16_384;

/// When fewer than one document in this many matches, scoring them all beats reading the gists.
const SPARSE: u32 = 16;

/// The BM25 score that counts as half of the best possible match of words.
const HALF_MATCH: Score = 4.0;

/// Collects the documents whose images are most alike, among those that a query matches.
///
/// A document scores as its best image, and one with no image is never a hit. Filters, groups and
/// the least score all apply before the cut. If the index has a
/// [multithreaded executor](tantivy::Index::set_multithread_executor), even a single segment is
/// shared among its threads.
#[derive(Debug, Clone)]
#[must_use]
pub struct TopImages {
    pub(super) query: SimilarityQuery,
    limit: usize,
    offset: usize,
    pub(super) min_score: Score,
    pub(super) tie_break: Option<String>,
    pub(super) group: Option<String>,
    pub(super) text_weight: Option<Score>,
    recall: f32,
    estimator: Option<Arc<Estimator>>,
}

impl TopImages {
    pub(super) fn new(query: SimilarityQuery, limit: usize) -> Self {
        Self {
            query,
            limit,
            offset: 0,
            min_score: 0.0,
            tie_break: None,
            group: None,
            text_weight: None,
            recall: 1.0,
            estimator: None,
        }
    }

    /// Skips the first `offset` hits. On one searcher, pages never repeat or skip a hit.
    pub fn and_offset(self, offset: usize) -> Self {
        Self { offset, ..self }
    }

    /// Drops the hits that score less than `min_score`.
    pub fn min_score(self, min_score: Score) -> Self {
        Self { min_score, ..self }
    }

    /// Orders equal scores by a fast field of numbers, least first. Without one they are ordered by
    /// address, which changes when segments merge.
    pub fn break_ties_by(self, field: &str) -> Self {
        Self {
            tie_break: Some(field.to_owned()),
            ..self
        }
    }

    /// Keeps only the best hit for each value of a fast field, or of a path in a JSON fast field:
    /// one shoe, not its twenty sizes. A document is grouped by its first value, and with no value it stands alone.
    pub fn best_per(self, field: &str) -> Self {
        Self {
            group: Some(field.to_owned()),
            ..self
        }
    }

    /// Lets the query's words rank as well as filter. With a `weight` from 0 to 1, a hit scores
    /// `(1 − weight) · visual + weight · bm25 / (bm25 + 4)`.
    ///
    /// Wrap the parts of the query that should only filter in a `ConstScoreQuery` of 0.
    pub fn blend_text(self, weight: Score) -> Self {
        Self {
            text_weight: Some(weight),
            ..self
        }
    }

    /// Trades some hits for speed: on average, about the share `recall` of the exact hits is found.
    /// Their scores are still exact, and there are as many of them.
    ///
    /// Unlike exact pages, approximate ones may repeat or skip a hit. A query that is fused, blends in
    /// words or has unliked images is still exact, as is one whose metric is not a cosine.
    pub fn approximate(self, recall: f32) -> Self {
        let estimator = Estimator::new(self.query.sieve.query()).filter(|_| recall < 1.0);
        Self {
            recall,
            estimator: estimator.map(Arc::new),
            ..self
        }
    }

    /// Why a hit of this collector has its score.
    pub fn explain(&self, searcher: &Searcher, hit: &Hit) -> tantivy::Result<Explanation> {
        let signature = self
            .query
            .field
            .signature(searcher, hit.address, hit.image)?;
        let explanation = self.query.sieve.query().explain(&signature);
        let mut explanation =
            explanation.map_err(|error| TantivyError::InvalidArgument(error.to_string()))?;
        if let Some(weight) = self.text_weight {
            explanation.blend(1.0 - weight, hit.score);
        }
        Ok(explanation)
    }

    /// How many hits lie on this page and before it.
    pub(super) fn depth(&self) -> usize {
        if self.limit == 0 {
            0
        } else {
            self.limit.saturating_add(self.offset)
        }
    }

    /// The first pass, if the search is approximate.
    pub(super) fn gate(&self) -> Option<Gate> {
        let estimator = self
            .estimator
            .clone()
            .filter(|_| self.limit > 0 && self.text_weight.is_none())?;
        Some(Gate::new(estimator, self.recall))
    }

    /// What a BM25 score adds to a blend.
    #[inline]
    pub(super) fn text_share(&self, bm25: Score) -> Score {
        let matched = 1.0 - HALF_MATCH / (bm25.max(0.0) + HALF_MATCH);
        self.text_weight.unwrap_or(0.0) * matched
    }

    pub(crate) fn check_settings(&self) -> Result<(), QueryError> {
        match (self.text_weight, self.recall) {
            (Some(weight), _) if !(0.0..=1.0).contains(&weight) => {
                Err(QueryError::TextWeight(weight))
            }
            (_, recall) if !(recall > 0.0 && recall <= 1.0) => Err(QueryError::Recall(recall)),
            _ if self.min_score.is_nan() => Err(QueryError::LeastScore),
            _ => Ok(()),
        }
    }

    fn check(&self) -> tantivy::Result<()> {
        self.check_settings()
            .map_err(|error| TantivyError::InvalidArgument(error.to_string()))?;
        self.query.check()
    }

    /// Scans the documents of `part` that `weight` matches.
    fn collect_part(
        &self,
        weight: &dyn Weight,
        ordinal: SegmentOrdinal,
        segment: &SegmentReader,
        part: Range<DocId>,
    ) -> tantivy::Result<Finalists> {
        self.check()?;
        let mut matches = weight.scorer(segment, 1.0)?;
        let is_dense = matches.size_hint() >= segment.max_doc() / SPARSE;
        let gate = self.gate().filter(|_| is_dense);
        let takes_all = gate.is_some() && matches.is::<AllScorer>();
        let mut scan = Scan::new(self.clone(), gate, ordinal, segment)?;
        if takes_all {
            scan.collect_range(part)?;
            return scan.harvest();
        }
        if matches.doc() < part.start {
            matches.seek(part.start);
        }
        let mut block = [0; COLLECT_BLOCK_BUFFER_LEN];
        while matches.doc() < part.end {
            if self.requires_scoring() {
                if !segment.is_deleted(matches.doc()) {
                    scan.collect(matches.doc(), matches.score());
                }
                matches.advance();
                continue;
            }
            let mut len = matches.fill_buffer(&mut block);
            if matches.doc() > part.end {
                len = block[..len].partition_point(|&doc| doc < part.end);
            }
            if let Some(alive) = segment.alive_bitset() {
                let all = std::mem::take(&mut len);
                for at in 0..all {
                    block[len] = block[at];
                    len += usize::from(alive.is_alive(block[at]));
                }
            }
            scan.collect_block(&block[..len]);
        }
        scan.harvest()
    }
}

impl Collector for TopImages {
    type Fruit = Vec<Hit>;
    type Child = Scan;

    fn check_schema(&self, _schema: &Schema) -> tantivy::Result<()> {
        self.check()
    }

    fn for_segment(
        &self,
        ordinal: SegmentOrdinal,
        segment: &SegmentReader,
    ) -> tantivy::Result<Scan> {
        self.check()?;
        Scan::new(self.clone(), self.gate(), ordinal, segment)
    }

    fn requires_scoring(&self) -> bool {
        self.text_weight.is_some()
    }

    fn collect_segment(
        &self,
        weight: &dyn Weight,
        ordinal: SegmentOrdinal,
        segment: &SegmentReader,
    ) -> tantivy::Result<tantivy::Result<Finalists>> {
        let docs = segment.max_doc();
        let Executor::ThreadPool(pool) = segment.index().search_executor() else {
            return Ok(self.collect_part(weight, ordinal, segment, 0..docs));
        };
        let parts = (docs / SMALLEST_PART).clamp(1, pool.current_num_threads() as u32);
        let edge = |part: u32| (u64::from(docs) * u64::from(part) / u64::from(parts)) as DocId;
        let scans = (0..parts)
            .into_par_iter()
            .map(|part| self.collect_part(weight, ordinal, segment, edge(part)..edge(part + 1)));
        Ok(pool.install(|| scans.try_reduce(Finalists::default, |one, other| Ok(one.join(other)))))
    }

    fn merge_fruits(&self, segments: Vec<tantivy::Result<Finalists>>) -> tantivy::Result<Vec<Hit>> {
        let mut top = Top::new(self.depth());
        for finalists in segments {
            for (entry, group) in finalists?.0 {
                top.offer(entry, group);
            }
        }
        let page = top.into_entries().skip(self.offset);
        Ok(page
            .map(|(entry, _)| Hit {
                address: entry.address,
                score: entry.rank.score,
                image: entry.image as usize,
            })
            .collect())
    }
}
