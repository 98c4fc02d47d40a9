//! The sections of a file of format 1. It has no directory: each field has the same sections, in one
//! order, and their lengths follow from its entry in the header.

use tantivy::HasLen;
use tantivy::directory::FileSlice;
use tantivy::schema::Field;

use super::section::{self, KIND, STARTS, Section, word};
use crate::signature::{Kind, Part};

/// The magic, the format, the documents and the fields.
const HEADER_LEN: usize = 20;
/// The field, its images, whether it has a table of starts, and its kind.
const ENTRY_LEN: usize = 12 + Kind::LEN;
const ALIGNMENT: usize = 64;

/// They are `None` unless the header accounts for every byte of the file.
pub(super) fn sections(file: &FileSlice, docs: usize) -> Option<Vec<Section>> {
    let slice = |start: usize, len: usize| {
        let end = start.checked_add(len).filter(|&end| end <= file.len())?;
        Some(file.slice(start..end))
    };
    let fields = word(&slice(0, HEADER_LEN)?.read_bytes().ok()?, 16) as usize;
    let entries = slice(HEADER_LEN, fields.checked_mul(ENTRY_LEN)?)?;
    let (mut sections, mut end) = (Vec::new(), HEADER_LEN + entries.len());
    for entry in entries.read_bytes().ok()?.chunks(ENTRY_LEN) {
        let (field, images) = (
            Field::from_field_id(word(entry, 0)),
            word(entry, 4) as usize,
        );
        let (kind, code_len) = Kind::read_format_1(&entry[12..])?;
        sections.push(Section::new(
            field,
            KIND,
            1,
            Kind::LEN,
            kind.to_bytes().into(),
        )?);

        let starts = (STARTS, docs + 1, 4 * usize::from(word(entry, 8) != 0));
        let parts = Part::ALL.map(|part| (section::tag(part), images, kind.row_len(part)));
        // Binary codes, which nothing reads.
        let codes = (*b"code", images, code_len);
        for &(tag, rows, row_len) in [starts, parts[0], codes].iter().chain(&parts[1..]) {
            let start = end.next_multiple_of(ALIGNMENT);
            let bytes = slice(start, rows.checked_mul(row_len)?)?;
            end = start + bytes.len();
            if row_len > 0 {
                sections.push(Section::new(field, tag, rows, row_len, bytes)?);
            }
        }
    }
    (end == file.len()).then_some(sections)
}
