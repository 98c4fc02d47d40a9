//! The documents that have an image.

use tantivy::query::{AllScorer, ConstScorer, EnableScoring, Explanation, Query, Scorer, Weight};
use tantivy::{DocId, DocSet, Score, SegmentReader, TERMINATED, TantivyError};

use crate::store::{ImageField, SegmentImages};

/// A query for the documents that have an image in a field, or for those that have none. Each scores 1.
#[derive(Debug, Clone)]
pub struct HasImage {
    field: ImageField,
    is_wanted: bool,
}

impl ImageField {
    /// The query for the documents that have an image in this field.
    pub fn exists(&self) -> HasImage {
        HasImage {
            field: self.clone(),
            is_wanted: true,
        }
    }

    /// The query for the documents that have no image in this field.
    pub fn missing(&self) -> HasImage {
        HasImage {
            field: self.clone(),
            is_wanted: false,
        }
    }
}

impl Query for HasImage {
    fn weight(&self, _scoring: EnableScoring<'_>) -> tantivy::Result<Box<dyn Weight>> {
        Ok(Box::new(self.clone()))
    }
}

impl Weight for HasImage {
    fn scorer(&self, segment: &SegmentReader, boost: Score) -> tantivy::Result<Box<dyn Scorer>> {
        let (images, max_doc) = (self.field.images(segment)?, segment.max_doc());
        if self.is_wanted && images.is_one_each() {
            let all = AllScorer::new(max_doc);
            return Ok(Box::new(ConstScorer::new(all, boost)));
        }
        // A scorer cannot fail, so any damage has to show now.
        (0..max_doc).try_for_each(|doc| images.of(doc).map(drop))?;
        let mut docs = Docs {
            images,
            is_wanted: self.is_wanted,
            doc: 0,
            max_doc,
        };
        docs.seek(0);
        Ok(Box::new(ConstScorer::new(docs, boost)))
    }

    fn explain(&self, segment: &SegmentReader, doc: DocId) -> tantivy::Result<Explanation> {
        if self.field.images(segment)?.of(doc)?.is_empty() == self.is_wanted {
            let cause = format!("document {doc} does not match");
            return Err(TantivyError::InvalidArgument(cause));
        }
        Ok(Explanation::new("HasImage", 1.0))
    }
}

struct Docs {
    images: SegmentImages,
    is_wanted: bool,
    doc: DocId,
    max_doc: DocId,
}

impl DocSet for Docs {
    fn advance(&mut self) -> DocId {
        self.seek(self.doc.saturating_add(1))
    }

    fn seek(&mut self, target: DocId) -> DocId {
        let has_image = |doc| self.images.of(doc).is_ok_and(|images| !images.is_empty());
        let mut rest = target.max(self.doc)..self.max_doc;
        self.doc = (rest.find(|&doc| has_image(doc) == self.is_wanted)).unwrap_or(TERMINATED);
        self.doc
    }

    fn doc(&self) -> DocId {
        self.doc
    }

    fn size_hint(&self) -> u32 {
        self.max_doc
    }
}
