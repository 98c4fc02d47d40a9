//! The search as a tantivy collector.
//!
//! tantivy gives a collector each segment apart, and no state that lasts for one search. So the
//! collector only notes each segment's matches, and runs the engine when the fruits are merged: that is
//! the one step which sees every segment, and can carry a threshold from each to the next. An
//! approximate search has no use for that threshold in a large segment, and searches it at once.

use std::collections::hash_map::{Entry, HashMap};

use tantivy::collector::Collector;
use tantivy::query::Weight;
use tantivy::schema::Schema;
use tantivy::{Executor, Score, Searcher, SegmentOrdinal, SegmentReader};

use super::candidates::Strategy;
use super::engine::Engine;
use super::examples::Examples;
use super::fast_fields::BoostFactors;
use super::hit::{self, Hit, KeyedHit};
use super::noted::{Noted, Recorder};
use super::request::{Boost, Request};
use super::threads::Threads;
use crate::ivf;
use crate::score::{Explanation, QueryError};
use crate::store::{self, ImageField};

/// Collects the documents whose images are most alike, among those that a query matches.
///
/// A document scores as its best image, and one with no image is never a hit. Filters, groups and
/// the least score all apply before the limit. If the index has a
/// [multithreaded executor](tantivy::Index::set_multithread_executor), even a single segment is
/// shared among its threads.
///
/// Beside it in a tuple, `Count` and facets describe all that the query matches. For those of the hits
/// alone, make it a query with [`among`](Self::among).
#[derive(Debug, Clone)]
#[must_use]
pub struct TopImages {
    pub(super) examples: Examples,
    request: Request,
    threads: Option<Threads>,
}

impl ImageField {
    /// The collector that answers `request`.
    pub fn search(&self, request: Request) -> TopImages {
        TopImages {
            examples: Examples::new(self, request.examples.iter().cloned()),
            request,
            threads: None,
        }
    }
}

impl TopImages {
    pub(super) fn new(examples: Examples, limit: usize) -> Self {
        let mut request = Request::default();
        (request.examples, request.limit) = (examples.queries().cloned().collect(), limit);
        Self {
            examples,
            request,
            threads: None,
        }
    }

    /// Skips the first `offset` hits. On one searcher, pages never repeat or skip a hit.
    pub fn and_offset(mut self, offset: usize) -> Self {
        self.request.offset = offset;
        self
    }

    /// Drops the hits that score less than `min_score`, after any words and boost have been counted.
    pub fn min_score(mut self, min_score: Score) -> Self {
        self.request.min_score = min_score;
        self
    }

    /// Orders equal scores by a fast field of numbers, dates, text or bytes, least first. Without one
    /// they are ordered by address, which changes when segments merge.
    pub fn break_ties_by(mut self, field: &str) -> Self {
        self.request.break_ties_by = Some(field.to_owned());
        self
    }

    /// Keeps only the best hit for each value of a fast field, or of a path in a JSON fast field:
    /// one shoe, not its twenty sizes. A document is grouped by its first value, and with no value it
    /// stands alone.
    pub fn best_per(mut self, field: &str) -> Self {
        self.request.best_per = Some(field.to_owned());
        self
    }

    /// Lets the query's words rank as well as filter. With a `weight` from 0 to 1, a hit scores
    /// `(1 − weight) · visual + weight · bm25 / (bm25 + 4)`.
    ///
    /// At a weight of 1, the visual score only orders ties. Wrap the parts of the query that should
    /// only filter in a `ConstScoreQuery` of 0.
    pub fn blend_text(mut self, weight: Score) -> Self {
        self.request.text_weight = Some(weight);
        self
    }

    /// Scales each score by the document's first value in a fast field of numbers, such as its sales.
    pub fn boost_by(mut self, field: &str, boost: Boost) -> Self {
        self.request.boost_by = Some((field.to_owned(), boost));
        self
    }

    /// Drops a hit whose image is a copy of a better hit's, and fills the page from further down. Two
    /// images are copies if each scores at least `min_score` against the other. The manual's page on
    /// descriptors has a value for each of them.
    pub fn collapse(mut self, min_score: Score) -> Self {
        self.request.collapse = Some(min_score);
        self
    }

    /// Trades some hits for speed: on average, about the share `recall` of the exact hits is found.
    /// Their scores are still exact, and there are as many of them.
    ///
    /// Unlike exact pages, approximate ones may repeat or skip a hit. Some searches stay exact, which
    /// [`is_exact`](Self::is_exact) tells.
    pub fn approximate(mut self, recall: f32) -> Self {
        self.request.recall = recall;
        self
    }

    /// Searches on the threads of `executor` instead of the index's. tantivy does not show a collector
    /// the executor that `Searcher::search_with_executor` is given, so name it here too.
    pub fn executor(mut self, executor: &Executor) -> Self {
        self.threads = Some(Threads::of(executor));
        self
    }

    /// Gives each hit with its image's key, in a form that can be merged with other indexes' hits.
    pub fn with_keys(self) -> KeyedTopImages {
        KeyedTopImages(self)
    }

    /// What it asks, as plain data. Documents that are left out by their address are no part of that.
    pub fn request(&self) -> &Request {
        &self.request
    }

    /// Whether it finds exactly the best hits. Whatever recall is asked for, it does so with words, a
    /// boost or several examples, with unliked images alone, and with a fusion that leaves out regions.
    pub fn is_exact(&self) -> bool {
        matches!(Strategy::of(&self.request), Strategy::Exhaustive)
    }

    /// Checks the settings now, for an error that is a value. A search gives only its message.
    pub fn check_settings(&self) -> Result<(), QueryError> {
        self.request.check()?;
        self.examples.check()
    }

    /// Why a hit of this collector has its score.
    pub fn explain(&self, searcher: &Searcher, hit: &Hit) -> tantivy::Result<Explanation> {
        let signature = (self.examples.field).signature(searcher, hit.address, hit.image)?;
        let query = (self.request.examples.get(hit.example)).ok_or(QueryError::NoExample)?;
        let mut explanation = query.explain(&signature).map_err(QueryError::from)?;
        if let Some(boost) = &self.request.boost_by {
            let mut factors = BoostFactors::open(store::segment_of(searcher, hit.address)?, boost)?;
            explanation.boost = Some(factors.of(&[hit.address.doc_id])[0]);
        }
        if let Some(weight) = self.request.text_weight {
            let factor = explanation.boost.unwrap_or(1.0).max(f32::MIN_POSITIVE);
            explanation.blend(1.0 - weight, hit.score / factor);
        }
        explanation.score = hit.score;
        Ok(explanation)
    }

    fn threads(&self, segment: &SegmentReader) -> Threads {
        let own = self.threads.clone();
        own.unwrap_or_else(|| Threads::of(segment.index().search_executor()))
    }

    /// Runs the engine. Keys are read only `with_keys`.
    fn hits(&self, mut fruits: Vec<Noted>, with_keys: bool) -> tantivy::Result<Vec<KeyedHit>> {
        let Some(threads) = fruits.first().map(|noted| self.threads(&noted.segment)) else {
            return Ok(Vec::new());
        };
        let engine = Engine::new(&self.examples, &self.request);
        let share = engine.strategy.docs_per_part();
        self.request.page(|depth| {
            let matches = fruits
                .iter_mut()
                .flat_map(|noted| noted.open(&threads, share));
            let mut hits = engine.best(matches.collect(), depth, &threads)?;
            hits.extend(fruits.iter_mut().flat_map(|noted| noted.hits.drain(..)));
            hit::keep_best(&mut hits, depth);
            if with_keys || self.request.needs_signatures() {
                self.complete(&mut hits, &fruits)?;
            }
            Ok(hits)
        })
    }

    /// Reads the keys of `hits` and, if they are needed, their signatures.
    fn complete(&self, hits: &mut [KeyedHit], fruits: &[Noted]) -> tantivy::Result<()> {
        let segments = fruits.iter().map(|noted| (noted.ordinal, &noted.segment));
        let (segments, mut opened) = (HashMap::<_, _>::from_iter(segments), HashMap::new());
        for keyed in hits {
            let Hit { address, image, .. } = keyed.hit;
            let images = match opened.entry(address.segment_ord) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    new.insert(self.examples.field.images(segments[&address.segment_ord])?)
                }
            };
            let image = images.of(address.doc_id)?.start + image as u32;
            keyed.key = images.key(image)?;
            if self.request.needs_signatures() {
                keyed.signature = Some(images.signature(image)?);
            }
        }
        Ok(())
    }
}

impl Collector for TopImages {
    type Fruit = Vec<Hit>;
    type Child = Recorder;

    fn check_schema(&self, _schema: &Schema) -> tantivy::Result<()> {
        Ok(self.check_settings()?)
    }

    fn for_segment(
        &self,
        ordinal: SegmentOrdinal,
        segment: &SegmentReader,
    ) -> tantivy::Result<Recorder> {
        Ok(Recorder::new(ordinal, segment, self.requires_scoring()))
    }

    fn requires_scoring(&self) -> bool {
        self.request.text_weight.is_some()
    }

    fn collect_segment(
        &self,
        weight: &dyn Weight,
        ordinal: SegmentOrdinal,
        segment: &SegmentReader,
    ) -> tantivy::Result<Noted> {
        // Collapsing may need a second look at the matches.
        if self.request.collapse.is_some() {
            return self.for_segment(ordinal, segment)?.walk(weight);
        }
        let (engine, threads) = (
            Engine::new(&self.examples, &self.request),
            self.threads(segment),
        );
        let share = engine.strategy.docs_per_part();
        let mut noted = Noted::unwalked(weight, (ordinal, segment), (&threads, share))?;
        // Only here can the filter be asked again and again, as a walk through an inverted file needs.
        if engine.strategy == Strategy::Nearby
            && ivf::is_worthwhile(segment.max_doc())
            && self.request.depth() > 0
        {
            self.check_settings()?;
            noted.hits = engine.best_by_asking(noted.open(&threads, share), weight)?;
        }
        Ok(noted)
    }

    fn merge_fruits(&self, fruits: Vec<Noted>) -> tantivy::Result<Vec<Hit>> {
        self.check_settings()?;
        let hits = self.hits(fruits, false)?;
        Ok(hits.iter().map(|keyed| keyed.hit).collect())
    }
}

/// [`TopImages`], with [`KeyedHit`]s for its fruit.
#[derive(Debug, Clone)]
#[must_use]
pub struct KeyedTopImages(TopImages);

impl Collector for KeyedTopImages {
    type Fruit = Vec<KeyedHit>;
    type Child = Recorder;

    fn check_schema(&self, schema: &Schema) -> tantivy::Result<()> {
        self.0.check_schema(schema)
    }

    fn for_segment(
        &self,
        ordinal: SegmentOrdinal,
        segment: &SegmentReader,
    ) -> tantivy::Result<Recorder> {
        self.0.for_segment(ordinal, segment)
    }

    fn requires_scoring(&self) -> bool {
        self.0.requires_scoring()
    }

    fn collect_segment(
        &self,
        weight: &dyn Weight,
        ordinal: SegmentOrdinal,
        segment: &SegmentReader,
    ) -> tantivy::Result<Noted> {
        self.0.collect_segment(weight, ordinal, segment)
    }

    fn merge_fruits(&self, fruits: Vec<Noted>) -> tantivy::Result<Vec<KeyedHit>> {
        self.0.check_settings()?;
        self.0.hits(fruits, true)
    }
}
