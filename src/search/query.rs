//! Where a search by image starts.

use tantivy::query::{EmptyWeight, EnableScoring, Query, Weight};
use tantivy::{DocAddress, Score, Searcher};

use super::collector::TopImages;
use super::examples::Examples;
use super::hit::Hit;
use super::weight::SimilarityWeight;
use crate::score::ImageQuery;
use crate::store::ImageField;

/// One or several [`ImageQuery`]s on one field. It is cheap to clone.
///
/// [`top`](Self::top) makes it a collector, which is the fast way to rank by it, and
/// [`TopImages::among`] makes that a query for the nearest documents.
///
/// It is also a tantivy [`Query`] itself, which matches every document with an image and scores it as
/// its best one. Use that to add the visual score to other scores in a `BooleanQuery`. tantivy then
/// asks for the exact score of every match, which takes many times as long as finding the best ones.
#[derive(Debug, Clone)]
pub struct SimilarityQuery(Examples);

impl ImageField {
    /// Looks for images like a [`Signature`](crate::Signature), or as an [`ImageQuery`] asks.
    pub fn similar_to(&self, query: impl Into<ImageQuery>) -> SimilarityQuery {
        self.similar_to_any([query])
    }

    /// Looks for images like any of several examples. An image scores as the example that it is most
    /// like, and each example costs about one scan.
    pub fn similar_to_any(
        &self,
        examples: impl IntoIterator<Item = impl Into<ImageQuery>>,
    ) -> SimilarityQuery {
        SimilarityQuery(Examples::new(self, examples.into_iter().map(Into::into)))
    }

    /// Looks for images like one that a document has, leaving that document out. No file is read.
    pub fn similar_to_document(
        &self,
        searcher: &Searcher,
        address: DocAddress,
        image: usize,
    ) -> tantivy::Result<SimilarityQuery> {
        let example = self.signature(searcher, address, image)?;
        Ok(self.similar_to(&example).excluding(searcher, [address]))
    }

    /// Looks for images like any that a document has, leaving that document out. No file is read.
    pub fn similar_to_any_of(
        &self,
        searcher: &Searcher,
        address: DocAddress,
    ) -> tantivy::Result<SimilarityQuery> {
        let examples = self.signatures(searcher, address)?;
        Ok(self
            .similar_to_any(&examples)
            .excluding(searcher, [address]))
    }
}

impl SimilarityQuery {
    /// Leaves some documents out. As with any address, that holds for searches on `searcher`.
    #[must_use]
    pub fn excluding(
        mut self,
        searcher: &Searcher,
        addresses: impl IntoIterator<Item = DocAddress>,
    ) -> Self {
        let added = addresses.into_iter().filter_map(|address| {
            let segment = searcher
                .segment_readers()
                .get(address.segment_ord as usize)?;
            Some((segment.segment_id(), address.doc_id))
        });
        self.0.excluded = self.0.excluded.iter().copied().chain(added).collect();
        self
    }

    /// A collector of the `limit` best documents.
    pub fn top(self, limit: usize) -> TopImages {
        TopImages::new(self.0, limit)
    }

    /// A collector of all the documents that score `min_score` or more, best first.
    pub fn at_least(self, min_score: Score) -> TopImages {
        self.top(usize::MAX).min_score(min_score)
    }

    /// The best image of one document, and its score before any words or boost. There is none for a
    /// document that has no image or is left out.
    pub fn hit(&self, searcher: &Searcher, address: DocAddress) -> tantivy::Result<Option<Hit>> {
        self.0.hit(searcher, address)
    }

    /// Runs the kernel alone over every image of `segment`. For benchmarks.
    #[cfg(feature = "unstable")]
    pub fn run_kernel(&self, segment: &tantivy::SegmentReader) -> tantivy::Result<()> {
        use crate::score::Rank;
        use crate::score::pruner::{BATCH, Batch};

        let (scorer, mut batch) = (self.0.open(segment)?, Batch::new());
        let (all, mut queue) = (scorer.images.of_all(0..segment.max_doc())?, Vec::new());
        for start in all.clone().step_by(BATCH) {
            queue.splice(.., (start..all.end).take(BATCH));
            self.0.pruners[0].prune(&scorer.columns, &queue, Rank::of(1.0), &mut batch);
        }
        Ok(())
    }
}

impl Query for SimilarityQuery {
    fn weight(&self, _scoring: EnableScoring<'_>) -> tantivy::Result<Box<dyn Weight>> {
        self.clone().top(1).check_settings()?;
        if self.0.pruners.is_empty() {
            return Ok(Box::new(EmptyWeight));
        }
        Ok(Box::new(SimilarityWeight(self.0.clone())))
    }
}
