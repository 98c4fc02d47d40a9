//! The visual score as a tantivy query.

use tantivy::query::{Explanation, Scorer, Weight};
use tantivy::{DocId, DocSet, Score, SegmentReader, TERMINATED, TantivyError};

use super::SimilarityQuery;
use crate::score::sieve::{BATCH, Batch};
use crate::score::{ImageQuery, Rank};
use crate::signature::record::Vectors;
use crate::store::SegmentImages;

pub(super) struct SimilarityWeight(pub SimilarityQuery);

impl SimilarityWeight {
    fn open(&self, segment: &SegmentReader, boost: Score) -> tantivy::Result<SimilarityScorer> {
        let (images, excluded) = self.0.open(segment)?;
        // A scorer cannot fail, so any damage to the table has to show now.
        if !images.is_one_each() {
            (0..segment.max_doc()).try_for_each(|doc| images.of(doc).map(drop))?;
        }
        let mut scorer = SimilarityScorer {
            query: self.0.sieve.query().clone(),
            images,
            excluded,
            boost,
            doc: 0,
            max_doc: segment.max_doc(),
            vectors: Vectors::default(),
        };
        scorer.seek(0);
        Ok(scorer)
    }
}

impl Weight for SimilarityWeight {
    fn scorer(&self, segment: &SegmentReader, boost: Score) -> tantivy::Result<Box<dyn Scorer>> {
        Ok(Box::new(self.open(segment, boost)?))
    }

    fn explain(&self, segment: &SegmentReader, doc: DocId) -> tantivy::Result<Explanation> {
        let mut scorer = self.open(segment, 1.0)?;
        if scorer.doc() > doc || scorer.seek(doc) != doc {
            return Err(TantivyError::InvalidArgument(format!(
                "document {doc} has no image to score"
            )));
        }
        let (image, score) = scorer.best(doc);
        let why = scorer.query.explain(&scorer.images.signature(image)?);
        let why = why.map_err(|error| TantivyError::InvalidArgument(error.to_string()))?;

        let ordinal = image - scorer.images.of(doc)?.start;
        let mut explanation =
            Explanation::new_with_string(format!("likeness of image {ordinal}"), score);
        for found in &why.matches {
            let (own, other, distance) = (found.example_region, found.region, found.distance);
            let description =
                format!("region {own} of the example is {distance:.3} from region {other}");
            explanation.add_detail(Explanation::new_with_string(description, found.share));
        }
        if let Some(share) = why.unliked_share {
            explanation.add_const("difference from the unliked images", share);
        }
        if let Some(fusion) = &why.fusion {
            explanation.add_context(format!("fused, and decided by {}", fusion.decided_by));
            for source in &fusion.sources {
                explanation.add_detail(Explanation::new_with_string(
                    format!("source {}", source.source),
                    source.score,
                ));
            }
        }
        Ok(explanation)
    }

    /// `TopDocs` calls this, so that on its own the query gains from the kernel too.
    fn for_each_pruning(
        &self,
        mut threshold: Score,
        segment: &SegmentReader,
        callback: &mut dyn FnMut(DocId, Score) -> Score,
    ) -> tantivy::Result<()> {
        let mut scorer = self.open(segment, 1.0)?;
        let (mut docs, mut images, mut batch) = (Vec::new(), Vec::new(), Batch::new());
        let mut last_scored = None;
        while scorer.doc != TERMINATED {
            docs.clear();
            images.clear();
            while scorer.doc != TERMINATED && images.len() < BATCH {
                images.extend(scorer.images.of(scorer.doc)?);
                docs.resize(images.len(), scorer.doc);
                scorer.advance();
            }
            for (docs, images) in docs.chunks(BATCH).zip(images.chunks(BATCH)) {
                self.0
                    .sieve
                    .sift(&scorer.images, images, Rank::of(threshold), &mut batch);
                for (slot, bound) in batch.survivors() {
                    let doc = docs[slot];
                    if !bound.is_below(Rank::of(threshold)) && last_scored.replace(doc) != Some(doc)
                    {
                        let (_, score) = scorer.best(doc);
                        if score > threshold {
                            threshold = callback(doc, score);
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

struct SimilarityScorer {
    query: ImageQuery,
    images: SegmentImages,
    excluded: Vec<DocId>,
    boost: Score,
    doc: DocId,
    max_doc: DocId,
    vectors: Vectors,
}

impl SimilarityScorer {
    /// The best image of a document, and its score.
    fn best(&mut self, doc: DocId) -> (u32, Score) {
        let mut best = (0, Rank::of(-1.0));
        for image in self.images.of(doc).unwrap_or_default() {
            let rank = self
                .query
                .rank(|part| self.images.row(part, image), &mut self.vectors);
            if rank > best.1 {
                best = (image, rank);
            }
        }
        (best.0, best.1.score.max(0.0))
    }
}

impl DocSet for SimilarityScorer {
    fn advance(&mut self) -> DocId {
        self.seek(self.doc.saturating_add(1))
    }

    fn seek(&mut self, target: DocId) -> DocId {
        let has_image = |doc| self.images.of(doc).is_ok_and(|images| !images.is_empty());
        let matches = |&doc: &DocId| has_image(doc) && self.excluded.binary_search(&doc).is_err();
        self.doc = (target.max(self.doc)..self.max_doc)
            .find(matches)
            .unwrap_or(TERMINATED);
        self.doc
    }

    fn doc(&self) -> DocId {
        self.doc
    }

    fn size_hint(&self) -> u32 {
        self.max_doc
    }
}

impl Scorer for SimilarityScorer {
    fn score(&mut self) -> Score {
        self.boost * self.best(self.doc).1
    }
}
