//! A segment's file: a header, tagged sections, and a directory of them. `schema/format.md` describes
//! the bytes.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use tantivy::directory::{FileSlice, TerminatingWrite, WritePtr};
use tantivy::index::{SegmentComponent, SegmentId};
use tantivy::schema::Field;
use tantivy::{HasLen, Segment, SegmentReader};

use super::section::{Section, Tag, VARYING, word};
use super::{EXTENSION, FORMAT, error, format_1};

const MAGIC: &[u8; 8] = b"LIKENESS";
/// The magic, the format and the number of documents.
const HEADER_LEN: usize = 16;
/// A section's field, tag, rows and row length, then its start and its length.
const ENTRY_LEN: usize = 32;
/// The number of sections, and a hash of their entries.
const TRAILER_LEN: usize = 8;
/// Every section starts on a cache line.
const ALIGNMENT: usize = 64;
/// Large writes let the system cache the file in large pages, which a new process maps sooner.
const WRITE_LEN: usize = 4 << 20;

pub(super) fn path(segment: SegmentId) -> PathBuf {
    (segment.uuid_string() + "." + EXTENSION).into()
}

fn component() -> SegmentComponent {
    SegmentComponent::Custom(EXTENSION.to_owned())
}

/// The sections of every field. It reads the header and the directory alone.
pub(super) fn sections(segment: &SegmentReader) -> tantivy::Result<Vec<Section>> {
    let (file, docs) = (segment.open_read(component())?, segment.max_doc());
    let damaged = || {
        error::damage(
            &path(segment.segment_id()),
            "its directory does not fit the file",
        )
    };
    if file.len() < HEADER_LEN + 4 {
        return Err(damaged());
    }
    let header = file.read_bytes_slice(0..HEADER_LEN)?;
    let sections = match (word(&header, 8), word(&header, 12)) {
        _ if !header.starts_with(MAGIC) => None,
        (format, _) if format > FORMAT => return Err(error::newer_format(format)),
        (FORMAT, stated) if stated == docs => read_directory(&file)?,
        (1, stated) if stated == docs => format_1::sections(&file, docs as usize),
        _ => None,
    };
    sections.ok_or_else(damaged)
}

fn read_directory(file: &FileSlice) -> io::Result<Option<Vec<Section>>> {
    let (rest, trailer) = file.clone().split_from_end(TRAILER_LEN);
    let trailer = trailer.read_bytes()?;
    let len = (word(&trailer, 0) as usize).saturating_mul(ENTRY_LEN);
    let Some(end) = rest.len().checked_sub(len) else {
        return Ok(None);
    };
    let entries = rest.slice_from(end).read_bytes()?;
    if hash(&entries) != word(&trailer, 4) {
        return Ok(None);
    }
    let section = |entry: &[u8; ENTRY_LEN]| {
        let long =
            |at: usize| usize::try_from(u64::from_le_bytes(*entry[at..].first_chunk()?)).ok();
        let (start, len) = (long(16)?, long(24)?);
        let bytes = file.slice(start..start.checked_add(len).filter(|&stop| stop <= end)?);
        let [field, tag, rows, row_len] = [0, 4, 8, 12].map(|at| word(entry, at));
        let field = Field::from_field_id(field);
        Section::new(
            field,
            tag.to_le_bytes(),
            rows as usize,
            row_len as usize,
            bytes,
        )
    };
    Ok(entries.as_chunks().0.iter().map(section).collect())
}

/// A field without sections has no images, so damage to the directory must never go unnoticed.
fn hash(entries: &[u8]) -> u32 {
    xxhash_rust::xxh3::xxh3_64(entries) as u32
}

/// Writes sections one after another, and holds none of their rows.
pub(super) struct FileWriter {
    out: BufWriter<WritePtr>,
    len: usize,
    directory: Vec<u8>,
}

impl FileWriter {
    pub fn new(segment: &Segment, docs: u32) -> tantivy::Result<Self> {
        let mut writer = Self {
            out: BufWriter::with_capacity(WRITE_LEN, segment.open_write(component())?),
            len: 0,
            directory: Vec::new(),
        };
        writer.put(&[*MAGIC, bytemuck::cast([FORMAT.to_le(), docs.to_le()])].concat())?;
        Ok(writer)
    }

    /// Adds a section of `rows` rows, which `fill` must [`put`](Self::put).
    pub fn section(
        &mut self,
        (field, tag): (Field, Tag),
        (rows, row_len): (u32, usize),
        fill: impl FnOnce(&mut Self) -> tantivy::Result<()>,
    ) -> tantivy::Result<()> {
        self.put(&[0; ALIGNMENT][..self.len.next_multiple_of(ALIGNMENT) - self.len])?;
        let start = self.len;
        fill(self)?;
        let words = [
            field.field_id(),
            u32::from_le_bytes(tag),
            rows,
            row_len as u32,
        ];
        let longs = [start as u64, (self.len - start) as u64];
        self.directory
            .extend(words.map(u32::to_le_bytes).as_flattened());
        self.directory
            .extend(longs.map(u64::to_le_bytes).as_flattened());
        Ok(())
    }

    /// Adds a section whose rows vary. It goes through them twice: for their bytes, and for their
    /// offsets.
    pub fn varying_section<R: AsRef<[u8]>, I: Iterator<Item = tantivy::Result<R>>>(
        &mut self,
        name: (Field, Tag),
        count: u32,
        rows: impl Fn() -> I,
    ) -> tantivy::Result<()> {
        self.section(name, (count, VARYING), |out| {
            for row in rows() {
                out.put(row?.as_ref())?;
            }
            let mut offset = 0u64;
            for row in rows() {
                out.put(&offset.to_le_bytes())?;
                offset += row?.as_ref().len() as u64;
            }
            Ok(out.put(&offset.to_le_bytes())?)
        })
    }

    pub fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        // Filling the buffer to the brim keeps every write on a boundary of large pages.
        let (now, later) = bytes.split_at(bytes.len().min(WRITE_LEN - self.len % WRITE_LEN));
        self.len += bytes.len();
        self.out.write_all(now)?;
        self.out.write_all(later)
    }

    pub fn finish(mut self) -> io::Result<()> {
        let directory = std::mem::take(&mut self.directory);
        let trailer = [(directory.len() / ENTRY_LEN) as u32, hash(&directory)];
        self.put(&directory)?;
        self.put(trailer.map(u32::to_le_bytes).as_flattened())?;
        self.out.into_inner()?.terminate()
    }
}
