//! A section of a segment's file: rows of one fixed length, or of varying lengths.

use std::io;

use tantivy::HasLen;
use tantivy::directory::{FileSlice, OwnedBytes};
use tantivy::schema::Field;

use crate::signature::Part;

/// What a section holds. A reader passes over the tags that it does not know.
pub(super) type Tag = [u8; 4];

/// One row: the bytes of the field's kind.
pub(super) const KIND: Tag = *b"kind";
/// Each document's first image as a `u32`, then the number of images.
pub(super) const STARTS: Tag = *b"docs";
/// The key of each image.
pub(super) const KEYS: Tag = *b"keys";

/// The section with one part of each image's signature.
pub(super) fn tag(part: Part) -> Tag {
    *match part {
        Part::Record => b"regs",
        Part::Places => b"plac",
        Part::Energy => b"enrg",
        Part::Homogram => b"homo",
        Part::Color => b"colr",
        Part::Thumbnail => b"thmb",
    }
}

/// The row length of a section whose rows vary. The rows are followed by the offset of each and by
/// their end, as `u64`s.
pub(super) const VARYING: usize = 0;
pub(super) const OFFSET_LEN: usize = 8;

/// Nothing is read until it is asked for.
#[derive(Clone)]
pub(super) struct Section {
    pub field: Field,
    pub tag: Tag,
    pub rows: usize,
    pub row_len: usize,
    bytes: FileSlice,
}

impl Section {
    /// There is none if `bytes` cannot be that many rows.
    pub fn new(
        field: Field,
        tag: Tag,
        rows: usize,
        row_len: usize,
        bytes: FileSlice,
    ) -> Option<Self> {
        let fits = match row_len {
            VARYING => rows < bytes.len() / OFFSET_LEN,
            _ => rows.checked_mul(row_len) == Some(bytes.len()),
        };
        fits.then_some(Self {
            field,
            tag,
            rows,
            row_len,
            bytes,
        })
    }

    pub fn read(&self) -> io::Result<OwnedBytes> {
        self.bytes.read_bytes()
    }

    /// Reads one row, which must be in range. It is `None` if its offsets are damaged.
    pub fn row(&self, row: usize) -> io::Result<Option<OwnedBytes>> {
        let read = |start, end| self.bytes.read_bytes_slice(start..end);
        if self.row_len != VARYING {
            return read(row * self.row_len, (row + 1) * self.row_len).map(Some);
        }
        let offsets_start = self.bytes.len() - (self.rows + 1) * OFFSET_LEN;
        let at = offsets_start + row * OFFSET_LEN;
        let mut offsets = read(at, at + 2 * OFFSET_LEN)?;
        let (start, end) = (offsets.read_u64(), offsets.read_u64());
        let is_sound = start <= end && end <= offsets_start as u64;
        is_sound
            .then(|| read(start as usize, end as usize))
            .transpose()
    }
}

/// The little-endian `u32` at byte `at`.
pub(super) fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_le(bytemuck::pod_read_unaligned(&bytes[at..at + 4]))
}
