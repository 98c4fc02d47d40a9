use std::fmt;
use std::sync::Arc;

use tantivy::index::SegmentId;
use tantivy::query::{EnableScoring, Query, Weight};
use tantivy::{DocAddress, DocId, Searcher, SegmentReader, TantivyError};

use super::TopImages;
use super::weight::SimilarityWeight;
use crate::score::ImageQuery;
use crate::score::sieve::Sieve;
use crate::store::{ImageField, SegmentImages};

/// An [`ImageQuery`] on one field. It is cheap to clone.
///
/// [`Self::top`] makes it a collector, which is the fast way to rank by it. It is also a tantivy
/// [`Query`] that matches every document with an image and scores it as its best one, for use in a
/// `BooleanQuery` or a `BoostQuery`.
#[derive(Clone)]
pub struct SimilarityQuery {
    pub(super) field: ImageField,
    pub(super) sieve: Arc<Sieve>,
    excluded: Arc<[(SegmentId, DocId)]>,
}

impl SimilarityQuery {
    pub(super) fn new(field: ImageField, query: &ImageQuery) -> Self {
        Self {
            field,
            sieve: Arc::new(Sieve::new(query)),
            excluded: Arc::default(),
        }
    }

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
        self.excluded = self.excluded.iter().copied().chain(added).collect();
        self
    }

    /// A collector of the `limit` best documents.
    pub fn top(self, limit: usize) -> TopImages {
        TopImages::new(self, limit)
    }

    /// Runs the kernel alone over every image of `segment`. For benchmarks.
    #[cfg(feature = "unstable")]
    pub fn run_kernel(&self, segment: &SegmentReader) -> tantivy::Result<()> {
        use crate::score::Rank;
        use crate::score::sieve::{BATCH, Batch};

        let ((images, _), mut batch) = (self.open(segment)?, Batch::new());
        let (all, mut queue) = (images.of_all(0..segment.max_doc())?, Vec::new());
        for start in all.clone().step_by(BATCH) {
            queue.splice(.., (start..all.end).take(BATCH));
            self.sieve.sift(&images, &queue, Rank::of(1.0), &mut batch);
        }
        Ok(())
    }

    /// Checks that the field has signatures that the query can score.
    pub(super) fn check(&self) -> tantivy::Result<()> {
        let (needs, has) = (self.sieve.query().needs(), self.field.descriptor());
        if needs.has_global_features && !has.has_global_features() {
            return Err(TantivyError::InvalidArgument(
                "the image field stores no homogram, colour or energy, so it cannot be searched with fusion".to_owned(),
            ));
        }
        needs
            .admits(has.kind())
            .map_err(|error| TantivyError::InvalidArgument(error.to_string()))
    }

    /// The images of a segment, and its documents that are left out, in order.
    pub(super) fn open(
        &self,
        segment: &SegmentReader,
    ) -> tantivy::Result<(SegmentImages, Vec<DocId>)> {
        self.check()?;
        let own = self
            .excluded
            .iter()
            .filter(|(id, _)| *id == segment.segment_id());
        let mut excluded: Vec<_> = own.map(|&(_, doc)| doc).collect();
        excluded.sort_unstable();
        Ok((self.field.images(segment)?, excluded))
    }
}

impl Query for SimilarityQuery {
    fn weight(&self, _scoring: EnableScoring<'_>) -> tantivy::Result<Box<dyn Weight>> {
        self.check()?;
        Ok(Box::new(SimilarityWeight(self.clone())))
    }
}

impl fmt::Debug for SimilarityQuery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SimilarityQuery")
            .field(&self.field)
            .field(self.sieve.query())
            .finish()
    }
}
