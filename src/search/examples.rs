//! What a search looks for in one field, and the exact scoring of one segment's images against it.

use std::sync::Arc;

use tantivy::index::SegmentId;
use tantivy::{DocAddress, DocId, Searcher, SegmentReader};

use super::hit::Hit;
use crate::score::pruner::Pruner;
use crate::score::{ImageQuery, QueryError, Rank};
use crate::signature::record::Vectors;
use crate::store::{self, ImageField, PartColumns, SegmentImages};

/// It is cheap to clone.
#[derive(Clone)]
pub(super) struct Examples {
    pub field: ImageField,
    /// One for each example.
    pub pruners: Arc<[Pruner]>,
    /// The documents that are left out.
    pub excluded: Arc<[(SegmentId, DocId)]>,
}

impl Examples {
    pub fn new(field: &ImageField, queries: impl IntoIterator<Item = ImageQuery>) -> Self {
        Self {
            field: field.clone(),
            pruners: queries.into_iter().map(Pruner::new).collect(),
            excluded: Arc::default(),
        }
    }

    pub fn queries(&self) -> impl Iterator<Item = &ImageQuery> {
        self.pruners.iter().map(Pruner::query)
    }

    /// Checks that the field has signatures that every example can score.
    pub fn check(&self) -> Result<(), QueryError> {
        let has = self.field.descriptor().kind();
        for needs in self.queries().map(ImageQuery::needs) {
            if needs.has_global_features && !has.has_global_features {
                return Err(QueryError::NoFusion);
            }
            needs.admits(has)?;
        }
        Ok(())
    }

    /// The best image of one document.
    pub fn hit(&self, searcher: &Searcher, address: DocAddress) -> tantivy::Result<Option<Hit>> {
        self.check()?;
        let mut scorer = self.open(store::segment_of(searcher, address)?)?;
        Ok(scorer.best(address.doc_id)?.map(|best| Hit {
            address,
            score: best.rank.score,
            image: best.image,
            example: best.example,
        }))
    }

    pub fn open(&self, segment: &SegmentReader) -> tantivy::Result<ExactScorer> {
        let images = self.field.images(segment)?;
        let own = (self.excluded.iter()).filter(|(id, _)| *id == segment.segment_id());
        let mut excluded = Vec::from_iter(own.map(|&(_, doc)| doc));
        excluded.sort_unstable();
        Ok(ExactScorer {
            pruners: Arc::clone(&self.pruners),
            columns: images.columns(self.queries().flat_map(ImageQuery::parts))?,
            images,
            excluded,
            vectors: Vectors::default(),
        })
    }
}

/// Gives the images of one segment their plain scores.
pub(super) struct ExactScorer {
    pruners: Arc<[Pruner]>,
    pub images: SegmentImages,
    pub columns: PartColumns,
    excluded: Vec<DocId>,
    vectors: Vectors,
}

/// The pair of an image and an example that scores best for a document.
pub(super) struct BestPair {
    pub rank: Rank,
    /// Among the document's images.
    pub image: usize,
    pub example: usize,
}

impl ExactScorer {
    #[inline]
    pub fn is_excluded(&self, doc: DocId) -> bool {
        self.excluded.binary_search(&doc).is_ok()
    }

    pub fn rank(&mut self, example: usize, image: u32) -> tantivy::Result<Rank> {
        let query = self.pruners[example].query();
        let rank = query.rank(|part| self.columns.row(part, image), &mut self.vectors);
        if rank.score.is_nan() {
            return Err(self.images.damage("a signature is not valid"));
        }
        Ok(rank)
    }

    /// There is none for a document that has no image or is left out.
    pub fn best(&mut self, doc: DocId) -> tantivy::Result<Option<BestPair>> {
        let mut best: Option<BestPair> = None;
        for (image, number) in self.images.of(doc)?.enumerate() {
            for example in 0..self.pruners.len() {
                let rank = self.rank(example, number)?;
                if best.as_ref().is_none_or(|best| best.rank.is_below(rank)) {
                    best = Some(BestPair {
                        rank,
                        image,
                        example,
                    });
                }
            }
        }
        Ok(best.filter(|_| !self.is_excluded(doc)))
    }
}

impl std::fmt::Debug for Examples {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?} ", self.field)?;
        f.debug_list().entries(self.queries()).finish()
    }
}

/// For `?` in a search, where tantivy has no room for an error's value.
impl From<QueryError> for tantivy::TantivyError {
    fn from(error: QueryError) -> Self {
        Self::InvalidArgument(error.to_string())
    }
}
