//! The visual score of every document, as a tantivy weight.

use tantivy::query::{Explanation, Scorer, Weight};
use tantivy::{DocId, DocSet, Score, SegmentReader, TERMINATED, TantivyError};

use super::examples::{ExactScorer, Examples};
use super::request::Request;
use super::scan::Scan;
use crate::score::pruner::Batch;
use crate::score::{QueryError, Rank};

/// How many documents are scored in full for a first threshold.
const FIRST_WINDOW: DocId = 24;

pub(super) struct SimilarityWeight(pub Examples);

impl Weight for SimilarityWeight {
    fn scorer(&self, segment: &SegmentReader, boost: Score) -> tantivy::Result<Box<dyn Scorer>> {
        let mut scorer = SimilarityScorer {
            docs: self.0.field.exists().scorer(segment, 1.0)?,
            exact: self.0.open(segment)?,
            boost,
        };
        scorer.skip_excluded();
        Ok(Box::new(scorer))
    }

    fn explain(&self, segment: &SegmentReader, doc: DocId) -> tantivy::Result<Explanation> {
        let mut exact = self.0.open(segment)?;
        let no_image =
            || TantivyError::InvalidArgument(format!("document {doc} has no image to score"));
        let best = exact.best(doc)?.ok_or_else(no_image)?;
        let signature =
            (exact.images).signature(exact.images.of(doc)?.start + best.image as u32)?;
        let why = self.0.pruners[best.example].query().explain(&signature);
        let why = why.map_err(QueryError::from)?;

        let title = format!("likeness of image {}", best.image);
        let mut explanation = Explanation::new_with_string(title, best.rank.score);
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

    /// `TopDocs` calls this when the query stands alone. It wants documents in order and does not say
    /// how many, so one scan searches ever longer windows for all that pass the threshold so far.
    fn for_each_pruning(
        &self,
        mut threshold: Score,
        segment: &SegmentReader,
        callback: &mut dyn FnMut(DocId, Score) -> Score,
    ) -> tantivy::Result<()> {
        let (request, mut batch) = (Request::default(), Batch::new());
        let mut scan = Scan::new((&self.0, &request), segment, (usize::MAX, None), &mut batch)?;
        let (mut start, mut hits) = (0, Vec::new());
        while start < segment.max_doc() {
            let end = segment.max_doc().min(start + start / 2 + FIRST_WINDOW);
            scan.shortlist.restart(Rank {
                score: threshold,
                tie: f32::NEG_INFINITY,
            });
            scan.offer(scan.images().of_all(start..end)?)?;
            scan.flush()?;
            hits.splice(
                ..,
                scan.shortlist.best().map(|hit| (hit.doc, hit.rank.score)),
            );
            hits.sort_unstable_by_key(|&(doc, _)| doc);
            for &(doc, score) in &hits {
                if score > threshold {
                    threshold = callback(doc, score);
                }
            }
            start = end;
        }
        Ok(())
    }
}

struct SimilarityScorer {
    /// The documents that have an image.
    docs: Box<dyn Scorer>,
    exact: ExactScorer,
    boost: Score,
}

impl SimilarityScorer {
    fn skip_excluded(&mut self) -> DocId {
        let mut doc = self.docs.doc();
        while doc != TERMINATED && self.exact.is_excluded(doc) {
            doc = self.docs.advance();
        }
        doc
    }
}

impl DocSet for SimilarityScorer {
    fn advance(&mut self) -> DocId {
        self.docs.advance();
        self.skip_excluded()
    }

    fn seek(&mut self, target: DocId) -> DocId {
        self.docs.seek(target.max(self.docs.doc()));
        self.skip_excluded()
    }

    fn doc(&self) -> DocId {
        self.docs.doc()
    }

    fn size_hint(&self) -> u32 {
        self.docs.size_hint()
    }
}

impl Scorer for SimilarityScorer {
    /// A scorer has no way to report a damaged signature, so that scores 0.
    fn score(&mut self) -> Score {
        let best = self.exact.best(self.docs.doc()).ok().flatten();
        best.map_or(0.0, |best| self.boost * best.rank.score)
    }
}
