//! The bytes of a segment's file of signatures. `schema/format.md` describes them.

use std::io::{self, BufWriter, Write};
use std::ops::Range;

use tantivy::directory::{OwnedBytes, TerminatingWrite};
use tantivy::fastfield::AliveBitSet;
use tantivy::index::SegmentComponent;
use tantivy::schema::Field;
use tantivy::{DocId, Segment, SegmentReader, TantivyError};

use super::images::{SegmentImages, damage};
use super::{EXTENSION, FORMAT, directory};
use crate::signature::{Kind, Part};

const MAGIC: &[u8; 8] = b"LIKENESS";
/// The magic, the version, the documents and the fields.
const HEADER_LEN: usize = 20;
/// The field, its images, whether it has a table, and its kind.
const ENTRY_LEN: usize = 12 + Kind::LEN;
/// Every section starts on a cache line.
const ALIGNMENT: usize = 64;
/// Large writes let the system cache the file in large pages, which a new process maps sooner.
const WRITE_LEN: usize = 4 << 20;

/// What the header says of one field.
struct Entry {
    field: Field,
    kind: Kind,
    count: u32,
    has_table: bool,
}

impl Entry {
    /// The length of the table, then of each part's column.
    fn section_lens(&self, docs: u32) -> impl Iterator<Item = u64> {
        let table = if self.has_table {
            4 * (u64::from(docs) + 1)
        } else {
            0
        };
        let columns = Part::ALL.map(|part| self.kind.row_len(part) as u64 * u64::from(self.count));
        std::iter::once(table).chain(columns)
    }

    fn read(bytes: &[u8; ENTRY_LEN], docs: u32) -> Option<Self> {
        let entry = Self {
            field: Field::from_field_id(word(bytes, 0)),
            count: word(bytes, 4),
            has_table: word(bytes, 8) != 0,
            kind: Kind::read(bytes.last_chunk()?)?,
        };
        (entry.has_table || entry.count == docs).then_some(entry)
    }
}

fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_le(bytemuck::pod_read_unaligned(&bytes[at..at + 4]))
}

/// Opens the images of `field`. It reads the header alone.
pub(super) fn read(segment: &SegmentReader, field: Field) -> tantivy::Result<SegmentImages> {
    let bytes = segment
        .open_read(SegmentComponent::Custom(EXTENSION.to_owned()))?
        .read_bytes()?;
    let path = directory::path(segment);
    let version = bytes
        .strip_prefix(MAGIC)
        .and_then(<[u8]>::first_chunk)
        .map(|&word| u32::from_le_bytes(word));
    if let Some(version) = version.filter(|&version| version > FORMAT) {
        return Err(newer_format(version));
    }
    let sections = (version == Some(FORMAT)).then(|| sections(&bytes, segment.max_doc(), field));
    let Some((entry, mut sections)) = sections.flatten() else {
        return Err(damage(path, "the header does not fit the file"));
    };
    let table = sections.remove(0);
    Ok(SegmentImages {
        path,
        kind: entry.kind,
        count: entry.count,
        starts: entry.has_table.then_some(table),
        columns: Part::ALL.map(|part| (sections.remove(0), entry.kind.row_len(part))),
    })
}

pub(super) fn newer_format(version: u32) -> TantivyError {
    TantivyError::SchemaError(format!(
        "the index keeps its images in format {version}, and this release reads up to {FORMAT}; upgrade tantivy-likeness"
    ))
}

/// The entry and sections of `field`, if the header accounts for every byte of the file.
fn sections(bytes: &OwnedBytes, docs: u32, field: Field) -> Option<(Entry, Vec<OwnedBytes>)> {
    let (header, rest) = bytes.split_first_chunk::<HEADER_LEN>()?;
    let entries = rest.as_chunks().0.get(..word(header, 16) as usize)?;
    let mut end = HEADER_LEN + entries.len() * ENTRY_LEN;
    let mut found = None;
    for entry in entries {
        let entry = Entry::read(entry, docs)?;
        let mut sections = Vec::with_capacity(1 + Part::ALL.len());
        for len in entry.section_lens(docs) {
            let start = end.next_multiple_of(ALIGNMENT);
            end = start
                .checked_add(len.try_into().ok()?)
                .filter(|&end| end <= bytes.len())?;
            sections.push(bytes.slice(start..end));
        }
        if entry.field == field {
            found = Some((entry, sections));
        }
    }
    found.filter(|_| word(header, 12) == docs && end == bytes.len())
}

/// Documents that go into a new segment, with their images in one field.
pub(super) struct Input<'a> {
    pub images: SegmentImages,
    pub docs: u32,
    pub alive: Option<&'a AliveBitSet>,
}

impl Input<'_> {
    fn living(&self) -> impl Iterator<Item = tantivy::Result<Range<u32>>> {
        let is_alive = |&doc: &DocId| self.alive.is_none_or(|alive| alive.is_alive(doc));
        (0..self.docs)
            .filter(is_alive)
            .map(|doc| self.images.of(doc))
    }
}

/// Writes the living documents of each field's inputs, one input after another. It holds none of
/// them in memory. Every field has at least one input.
pub(super) fn write(segment: &Segment, fields: &[(Field, Vec<Input>)]) -> tantivy::Result<()> {
    let mut file = segment.open_write(SegmentComponent::Custom(EXTENSION.to_owned()))?;
    let mut out = Sections {
        out: BufWriter::with_capacity(WRITE_LEN, &mut file),
        len: 0,
    };
    let mut entries = Vec::new();
    let mut docs = 0;
    for (field, inputs) in fields {
        let mut entry = Entry {
            field: *field,
            kind: inputs[0].images.kind,
            count: 0,
            has_table: false,
        };
        docs = 0;
        for images in inputs.iter().flat_map(Input::living) {
            let count = images?.len() as u32;
            let too_many =
                || TantivyError::InvalidArgument("a segment holds up to 2³² images".to_owned());
            entry.count = entry.count.checked_add(count).ok_or_else(too_many)?;
            entry.has_table |= count != 1;
            docs += 1;
        }
        entries.push(entry);
    }

    out.put(MAGIC)?;
    out.put_words(&[FORMAT, docs, entries.len() as u32])?;
    for entry in &entries {
        out.put_words(&[entry.field.field_id(), entry.count, entry.has_table.into()])?;
        out.put(&entry.kind.to_bytes())?;
    }
    for (entry, (_, inputs)) in entries.iter().zip(fields) {
        out.align()?;
        if entry.has_table {
            let mut start = 0;
            for images in inputs.iter().flat_map(Input::living) {
                out.put_words(&[start])?;
                start += images?.len() as u32;
            }
            out.put_words(&[start])?;
        }
        for part in Part::ALL {
            out.align()?;
            for input in inputs {
                for images in input.living() {
                    out.put(input.images.rows(part, images?))?;
                }
            }
        }
    }
    out.out.flush()?;
    drop(out);
    Ok(file.terminate()?)
}

struct Sections<W: Write> {
    out: BufWriter<W>,
    len: usize,
}

impl<W: Write> Sections<W> {
    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        // Filling the buffer to the brim keeps every write on a boundary of large pages.
        let (now, later) = bytes.split_at(bytes.len().min(WRITE_LEN - self.len % WRITE_LEN));
        self.len += bytes.len();
        self.out.write_all(now)?;
        self.out.write_all(later)
    }

    fn put_words(&mut self, words: &[u32]) -> io::Result<()> {
        words
            .iter()
            .try_for_each(|word| self.put(&word.to_le_bytes()))
    }

    fn align(&mut self) -> io::Result<()> {
        self.put(&[0; ALIGNMENT][..self.len.next_multiple_of(ALIGNMENT) - self.len])
    }
}
