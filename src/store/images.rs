//! The images of one field in one segment.

use std::ops::Range;
use std::path::PathBuf;

use tantivy::directory::OwnedBytes;
use tantivy::error::DataCorruption;
use tantivy::{DocId, TantivyError};

use crate::score::sieve::Columns;
use crate::signature::{Kind, Part, Signature};

/// Images are numbered in the order of their documents.
#[derive(Clone)]
pub(crate) struct SegmentImages {
    /// The file, for error messages.
    pub(super) path: PathBuf,
    pub(super) kind: Kind,
    pub(super) count: u32,
    /// Each document's first image as a `u32`, then `count`. Absent when every document has one.
    pub(super) starts: Option<OwnedBytes>,
    /// For each [`Part`], a row for each image, and the length of a row.
    pub(super) columns: [(OwnedBytes, usize); Part::ALL.len()],
}

impl SegmentImages {
    /// Whether each document has exactly one image, whose number is then the document's.
    #[inline]
    pub fn is_one_each(&self) -> bool {
        self.starts.is_none()
    }

    /// The images of a document. They are always in the columns.
    #[inline]
    pub fn of(&self, doc: DocId) -> tantivy::Result<Range<u32>> {
        let images = match &self.starts {
            None => Some(doc..doc.saturating_add(1)),
            Some(starts) => {
                let starts = starts
                    .as_chunks()
                    .0
                    .get(doc as usize..)
                    .and_then(<[_]>::first_chunk);
                starts.map(|&[start, end]| u32::from_le_bytes(start)..u32::from_le_bytes(end))
            }
        };
        let images = images.filter(|images| images.start <= images.end && images.end <= self.count);
        images.ok_or_else(|| self.damage("a document's images are out of range"))
    }

    /// The images of consecutive documents.
    pub fn of_all(&self, docs: Range<DocId>) -> tantivy::Result<Range<u32>> {
        if docs.is_empty() {
            return Ok(0..0);
        }
        Ok(self.of(docs.start)?.start..self.of(docs.end - 1)?.end)
    }

    /// The document that has an image, and the image's place among that document's. The nearer it
    /// is after the document `from`, the sooner it is found.
    #[inline]
    pub fn owner(&self, image: u32, from: DocId) -> tantivy::Result<(DocId, u32)> {
        let Some(starts) = &self.starts else {
            return Ok((image, 0));
        };
        let ends = &starts.as_chunks().0[1..];
        let is_before = |end: &[u8; 4]| u32::from_le_bytes(*end) <= image;
        let (mut start, mut step) = (ends.len().min(from as usize), 8);
        while ends.get(start + step).is_some_and(is_before) {
            (start, step) = (start + step, 2 * step);
        }
        let near = &ends[start..ends.len().min(start + step)];
        let doc = (start + near.partition_point(is_before)) as DocId;
        let place = image.checked_sub(self.of(doc)?.start);
        Ok((
            doc,
            place.ok_or_else(|| self.damage("an image has no document"))?,
        ))
    }

    #[inline]
    pub fn row(&self, part: Part, image: u32) -> &[u8] {
        self.rows(part, image..image + 1)
    }

    #[inline]
    pub(super) fn rows(&self, part: Part, images: Range<u32>) -> &[u8] {
        let (rows, len) = self.column(part);
        &rows[images.start as usize * len..images.end as usize * len]
    }

    pub fn signature(&self, image: u32) -> tantivy::Result<Signature> {
        let rows = Part::ALL.map(|part| self.row(part, image)).concat();
        Signature::from_rows(self.kind, rows.into())
            .map_err(|_| self.damage("a signature is not valid"))
    }

    #[cold]
    pub fn damage(&self, what: &str) -> TantivyError {
        damage(self.path.clone(), what)
    }
}

impl Columns for SegmentImages {
    #[inline]
    fn column(&self, part: Part) -> (&[u8], usize) {
        let (rows, len) = &self.columns[part as usize];
        (rows, *len)
    }
}

pub(super) fn damage(path: PathBuf, what: &str) -> TantivyError {
    DataCorruption::new(
        path,
        format!("{what}; restore the index from a copy, or build it again"),
    )
    .into()
}
