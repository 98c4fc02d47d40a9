use std::sync::Arc;

use tantivy::collector::Collector;
use tantivy::query::Weight;
use tantivy::schema::Schema;
use tantivy::{Score, Searcher, SegmentOrdinal, SegmentReader, TantivyError};

use super::gate::{Gate, SAMPLE};
use super::scan::Scan;
use super::span::Span;
use super::threads::Threads;
use super::top::{Finalist, Standing};
use super::{Hit, SimilarityQuery};
use crate::score::estimate::Estimator;
use crate::score::{Explanation, QueryError, Rank};

/// Documents that take several times as long to search as a thread takes to wake.
const EXACT_SHARE: u32 = 16_384;
const APPROXIMATE_SHARE: u32 = 262_144;

/// The BM25 score that counts as half of the best possible match of words.
const HALF_MATCH: Score = 4.0;

/// Collects the documents whose images are most alike, among those that a query matches.
///
/// A document scores as its best image, and one with no image is never a hit. Filters, groups and
/// the least score all apply before the cut. If the index has a
/// [multithreaded executor](tantivy::Index::set_multithread_executor), even a single segment is
/// shared among its threads.
///
/// It is fastest as a search's only collector. In a tuple or a `MultiCollector`, tantivy hands it each
/// segment apart, and every document that matches.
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
    /// At a weight of 1, the visual score only orders ties. Wrap the parts of the query that should
    /// only filter in a `ConstScoreQuery` of 0.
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
    fn depth(&self) -> usize {
        if self.limit == 0 {
            0
        } else {
            self.limit.saturating_add(self.offset)
        }
    }

    /// How many hits a scan keeps. An approximate one needs enough to learn from.
    pub(super) fn kept(&self) -> usize {
        self.depth().max(self.estimator().map_or(0, |_| SAMPLE))
    }

    fn estimator(&self) -> Option<&Arc<Estimator>> {
        let is_of_use = self.limit > 0 && self.text_weight.is_none();
        self.estimator.as_ref().filter(|_| is_of_use)
    }

    /// The first pass, if the search is approximate.
    pub(super) fn gate(&self) -> Option<Gate> {
        Some(Gate::new(Arc::clone(self.estimator()?), self.recall))
    }

    /// What the first pass makes of a gist, if there is one.
    pub(super) fn penalty(&self, gist: &[u8]) -> u8 {
        self.estimator()
            .map_or(0, |estimator| estimator.penalty(gist))
    }

    /// The rank of a visual rank once the words' share is added.
    #[inline]
    pub(super) fn blend(&self, visual: Rank, text_share: Score) -> Rank {
        let weight = 1.0 - self.text_weight.unwrap_or(0.0);
        Rank {
            score: weight * visual.score + text_share,
            tie: if weight > 0.0 {
                visual.tie
            } else {
                visual.score
            },
        }
    }

    /// What a BM25 score adds to a blend.
    #[inline]
    pub(super) fn text_share(&self, bm25: Score) -> Score {
        let matched = 1.0 - HALF_MATCH / (bm25.max(0.0) + HALF_MATCH);
        self.text_weight.unwrap_or(0.0) * matched
    }

    /// Checks the settings now, for an error that is a value and not a message.
    pub fn check_settings(&self) -> Result<(), QueryError> {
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

    /// Scans `spans` in turn. Each starts from the best hits of those before it.
    fn scan(&self, spans: Vec<Span>) -> tantivy::Result<Standing> {
        let mut standing = Standing::new(self.kept());
        for span in spans {
            let scan = Scan::new(self.clone(), span.ordinal, &span.segment, &standing)?;
            standing.extend(span.feed(scan)?);
        }
        Ok(standing)
    }

    /// The fewest documents that are worth a thread.
    fn thread_share(&self) -> u32 {
        if self.estimator().is_some() {
            APPROXIMATE_SHARE
        } else {
            EXACT_SHARE
        }
    }
}

/// What a segment gives [`TopImages`].
pub enum Harvest {
    /// Its best hits, when tantivy has fed it the matching documents.
    Scanned(Finalists),
    /// The matching documents. They are scanned when the fruits are merged, which is the only step
    /// of a search that sees more than one segment.
    Matched(Spans),
}

pub struct Finalists(pub(super) Vec<Finalist>);
pub struct Spans(Vec<Span>);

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
        Scan::new(self.clone(), ordinal, segment, &Standing::new(self.kept()))
    }

    fn requires_scoring(&self) -> bool {
        self.text_weight.is_some()
    }

    fn collect_segment(
        &self,
        weight: &dyn Weight,
        ordinal: SegmentOrdinal,
        segment: &SegmentReader,
    ) -> tantivy::Result<tantivy::Result<Harvest>> {
        self.check()?;
        let threads = Threads::of(segment);
        let parts = threads.split(segment.max_doc(), self.thread_share());
        let spans = threads.map(parts, |docs| Span::new(weight, ordinal, segment, docs));
        Ok(spans.map(|spans| Harvest::Matched(Spans(spans))))
    }

    fn merge_fruits(&self, harvests: Vec<tantivy::Result<Harvest>>) -> tantivy::Result<Vec<Hit>> {
        let (mut standing, mut spans) = (Standing::new(self.depth()), Vec::new());
        for harvest in harvests {
            match harvest? {
                Harvest::Scanned(finalists) => standing.extend(finalists.0),
                Harvest::Matched(more) => spans.extend(more.0),
            }
        }
        if let Some(threads) = spans.first().map(|span| Threads::of(&span.segment)) {
            let shares = threads.deal(spans, Span::len, self.thread_share());
            for best in threads.map(shares, |spans| self.scan(spans))? {
                standing.extend(best.into_entries());
            }
        }
        let page = standing.into_entries().skip(self.offset);
        Ok(page
            .map(|(entry, _)| Hit {
                address: entry.address,
                score: entry.rank.score,
                image: entry.image as usize,
            })
            .collect())
    }
}
