//! The images of one field in one segment.

use std::ops::Range;

use tantivy::directory::OwnedBytes;
use tantivy::index::SegmentId;
use tantivy::schema::Field;
use tantivy::{DocId, SegmentReader, TantivyError};

use super::section::{self, KEYS, KIND, STARTS, Section, Tag, VARYING};
use super::{error, file};
use crate::score::pruner::Columns;
use crate::signature::{Kind, Metric, Part, Signature};

/// Images are numbered in the order of their documents.
pub(crate) struct SegmentImages {
    segment: SegmentId,
    kind: Kind,
    count: u32,
    /// Each document's first image as a `u32`, then `count`.
    starts: Option<OwnedBytes>,
    /// Without `starts`, every document has this many images: 1, or 0.
    each: u32,
    sections: Vec<Section>,
}

impl SegmentImages {
    /// A field that has no section in the file has no images.
    pub(super) fn open(segment: &SegmentReader, field: Field, kind: Kind) -> tantivy::Result<Self> {
        let mut sections = file::sections(segment)?;
        sections.retain(|section| section.field == field);
        Self::new(segment.segment_id(), kind, segment.max_doc(), sections)
    }

    pub(super) fn new(
        segment: SegmentId,
        kind: Kind,
        docs: u32,
        sections: Vec<Section>,
    ) -> tantivy::Result<Self> {
        let mut images = Self {
            segment,
            kind,
            count: 0,
            starts: None,
            each: 0,
            sections,
        };
        let Some(records) = images.find(section::tag(Part::Record)) else {
            return Ok(images);
        };
        images.count = records.rows as u32;
        if Kind::read(&images.section(KIND, 1, Kind::LEN)?.read()?) != Some(kind) {
            return Err(images.damage("its signatures are not of the field's descriptor"));
        }
        if images.find(STARTS).is_some() || images.count != docs {
            images.starts = Some(images.section(STARTS, docs as usize + 1, 4)?.read()?);
        } else {
            images.each = 1;
        }
        Ok(images)
    }

    pub fn len(&self) -> u32 {
        self.count
    }

    pub fn metric(&self) -> &Metric {
        &self.kind.metric
    }

    pub(super) fn find(&self, tag: Tag) -> Option<&Section> {
        self.sections.iter().find(|section| section.tag == tag)
    }

    pub(super) fn section(
        &self,
        tag: Tag,
        rows: usize,
        row_len: usize,
    ) -> tantivy::Result<&Section> {
        let fits = |section: &&Section| (section.rows, section.row_len) == (rows, row_len);
        (self.find(tag).filter(fits)).ok_or_else(|| self.damage("a section is missing or cut"))
    }

    /// Reads a section that has a row of `row_len` bytes for each image.
    fn read(&self, tag: Tag, row_len: usize) -> tantivy::Result<OwnedBytes> {
        if self.count == 0 || row_len == 0 {
            return Ok(OwnedBytes::empty());
        }
        Ok(self.section(tag, self.count as usize, row_len)?.read()?)
    }

    /// Reads one image's row.
    fn row(&self, tag: Tag, row_len: usize, image: u32) -> tantivy::Result<OwnedBytes> {
        let row = self.section(tag, self.count as usize, row_len)?;
        (row.row(image as usize)?).ok_or_else(|| self.damage("a row is out of range"))
    }

    /// Whether each document has exactly one image, whose number is then the document's.
    #[inline]
    pub fn is_one_each(&self) -> bool {
        self.each == 1
    }

    /// The images of a document. They are always in the sections.
    #[inline]
    pub fn of(&self, doc: DocId) -> tantivy::Result<Range<u32>> {
        let images = match &self.starts {
            None => Some(doc * self.each..doc.saturating_add(1) * self.each),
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

    /// Reads some parts of every image.
    pub fn columns(&self, parts: impl IntoIterator<Item = Part>) -> tantivy::Result<PartColumns> {
        let mut columns = PartColumns([const { None }; _]);
        for part in parts {
            let row_len = self.kind.row_len(part);
            columns.0[part as usize] = Some((self.read(section::tag(part), row_len)?, row_len));
        }
        Ok(columns)
    }

    pub fn signature(&self, image: u32) -> tantivy::Result<Signature> {
        let mut rows = Vec::new();
        for part in Part::ALL {
            if let row_len @ 1.. = self.kind.row_len(part) {
                rows.extend_from_slice(&self.row(section::tag(part), row_len, image)?);
            }
        }
        Signature::from_rows(self.kind, rows.into())
            .map_err(|_| self.damage("a signature is not valid"))
    }

    pub fn has_keys(&self) -> bool {
        self.find(KEYS).is_some()
    }

    pub fn key(&self, image: u32) -> tantivy::Result<Option<String>> {
        if !self.has_keys() {
            return Ok(None);
        }
        let key = String::from_utf8(self.row(KEYS, VARYING, image)?.to_vec());
        let key = key.map_err(|_| self.damage("a key is not text"))?;
        Ok(Some(key).filter(|key| !key.is_empty()))
    }

    #[cold]
    pub fn damage(&self, what: &str) -> TantivyError {
        error::damage(&file::path(self.segment), what)
    }
}

/// The rows of the parts that have been read, each with the length of a row.
pub(crate) struct PartColumns([Option<(OwnedBytes, usize)>; Part::ALL.len()]);

impl PartColumns {
    #[inline]
    pub fn row(&self, part: Part, image: u32) -> &[u8] {
        self.rows(part, image..image + 1)
    }

    #[inline]
    pub fn rows(&self, part: Part, images: Range<u32>) -> &[u8] {
        let (rows, len) = self.column(part);
        &rows[images.start as usize * len..images.end as usize * len]
    }
}

impl Columns for PartColumns {
    #[inline]
    fn column(&self, part: Part) -> (&[u8], usize) {
        let column = self.0[part as usize].as_ref();
        column.map_or((&[], 0), |(rows, len)| (rows, *len))
    }
}
