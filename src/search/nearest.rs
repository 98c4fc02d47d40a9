//! The nearest documents as a tantivy query.

use std::collections::HashMap;
use std::sync::Arc;

use tantivy::index::SegmentId;
use tantivy::query::{EmptyScorer, EnableScoring, Explanation, Query, Scorer, Weight};
use tantivy::{DocAddress, DocId, DocSet, Score, Searcher, SegmentReader, TantivyError, Term};

use super::collector::TopImages;
use super::doc_list::DocList;
use super::hit::Hit;

/// A query that matches the hits of a [`TopImages`], each with its score.
///
/// `Count`, facets, aggregations and sorting by a fast field then describe the similar documents. In a
/// `BooleanQuery`, other clauses narrow those hits down, so give a filter to
/// [`among`](TopImages::among) if it should apply before the limit.
///
/// The search runs once each time that tantivy makes the query's weight.
#[derive(Debug)]
pub struct NearestQuery {
    top: TopImages,
    filter: Box<dyn Query>,
}

impl TopImages {
    /// The query for this collector's hits among the documents that `filter` matches. For no filter,
    /// give `AllQuery`.
    pub fn among(self, filter: impl Query) -> NearestQuery {
        NearestQuery {
            top: self,
            filter: Box::new(filter),
        }
    }
}

impl NearestQuery {
    /// Which image of a document matched, as [`SimilarityQuery::hit`](super::SimilarityQuery::hit)
    /// tells.
    pub fn hit(&self, searcher: &Searcher, address: DocAddress) -> tantivy::Result<Option<Hit>> {
        self.top.examples.hit(searcher, address)
    }
}

impl Clone for NearestQuery {
    fn clone(&self) -> Self {
        Self {
            top: self.top.clone(),
            filter: self.filter.box_clone(),
        }
    }
}

impl Query for NearestQuery {
    fn weight(&self, scoring: EnableScoring<'_>) -> tantivy::Result<Box<dyn Weight>> {
        let searcher = scoring.searcher().ok_or_else(|| {
            TantivyError::InvalidArgument(
                "the nearest documents depend on the whole index, so this query needs a searcher"
                    .to_owned(),
            )
        })?;
        let statistics = match scoring {
            EnableScoring::Enabled {
                statistics_provider,
                ..
            } => statistics_provider,
            EnableScoring::Disabled { .. } => searcher,
        };
        let mut hits =
            searcher.search_with_statistics_provider(&*self.filter, &self.top, statistics)?;
        hits.sort_unstable_by_key(|hit| hit.address);
        let segments = hits.chunk_by(|a, b| a.address.segment_ord == b.address.segment_ord);
        let lists = segments.map(|hits| {
            let segment = searcher.segment_reader(hits[0].address.segment_ord);
            let mut list = DocList::default();
            for hit in hits {
                list.push_scored(hit.address.doc_id, hit.score);
            }
            (segment.segment_id(), Arc::new(list))
        });
        Ok(Box::new(NearestWeight(lists.collect())))
    }

    fn query_terms<'a>(&'a self, visitor: &mut dyn FnMut(&'a Term, bool)) {
        self.filter.query_terms(visitor);
    }
}

struct NearestWeight(HashMap<SegmentId, Arc<DocList>>);

impl Weight for NearestWeight {
    fn scorer(&self, segment: &SegmentReader, boost: Score) -> tantivy::Result<Box<dyn Scorer>> {
        Ok(match self.0.get(&segment.segment_id()) {
            Some(list) => list.scorer(boost),
            None => Box::new(EmptyScorer),
        })
    }

    fn explain(&self, segment: &SegmentReader, doc: DocId) -> tantivy::Result<Explanation> {
        let mut scorer = self.scorer(segment, 1.0)?;
        if scorer.doc() > doc || scorer.seek(doc) != doc {
            let cause = format!("document {doc} is not among the nearest");
            return Err(TantivyError::InvalidArgument(cause));
        }
        Ok(Explanation::new("among the nearest images", scorer.score()))
    }
}
