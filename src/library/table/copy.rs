//! The library's own copy of a metadata file, in which a row is found by its key.
//!
//! The file `table-N.rows` has a block for each row, one of [`Place`]s, one with the [`Header`], and
//! then the lengths of those two. Each block starts with its checksum. Only the places are kept in
//! memory, and a copy that is damaged is made again.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::cells::{self, Column, Tally};
use super::error::{MAX_MIB, TableError};
use super::{csv, json, lines, names};
use crate::filter::ColumnKind;
use crate::library::disk::Stamp;
use crate::library::location::loose;
use crate::library::record::Row;
use crate::library::state::State;

/// Seeds the checksums. Raise it when files are read differently, and each copy is made again.
const VERSION: u64 = 1;

/// Where one line of the metadata file is. They are sorted, so those with one key lie together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Place {
    /// A hash of its key.
    pub key: u64,
    pub start: u64,
    length: u32,
    /// The [`name_hash`] of the last part of its key.
    pub name: u32,
}

pub(super) fn name_hash(name: &[u8]) -> u32 {
    xxh3_64(&loose(name)) as u32
}

#[derive(Serialize, Deserialize)]
struct Header {
    /// Of the metadata file, before it was read.
    stamp: Stamp,
    /// The key column, if one was named.
    key: Option<String>,
    has_paths: bool,
    /// Each with its place in a row, sorted by name.
    columns: Vec<(usize, Column)>,
    key_column: usize,
    remarks: Vec<String>,
}

pub(in crate::library) struct TableCopy {
    number: u32,
    path: PathBuf,
    file: File,
    header: Header,
    places: Vec<Place>,
}

pub(super) fn path(home: &Path, number: u32, extension: &str) -> PathBuf {
    home.join(format!("table-{number}.{extension}"))
}

/// Deletes what is kept of the metadata files that `state` does not have.
pub(in crate::library) fn sweep(home: &Path, state: &State) -> io::Result<()> {
    let numbers = HashSet::<_>::from_iter(state.tables.iter().map(|table| table.number));
    for file in fs::read_dir(home)? {
        let name = file?.file_name();
        let parts = name
            .to_str()
            .and_then(|name| name.strip_prefix("table-")?.split_once('.'));
        if let Some((number, "rows" | "owners" | "draft" | "input")) = parts
            && number
                .parse()
                .is_ok_and(|number| !numbers.contains(&number))
        {
            fs::remove_file(home.join(name))?;
        }
    }
    Ok(())
}

impl TableCopy {
    /// The copy of the table `number`, if there is a sound one.
    pub fn open(home: &Path, number: u32) -> Option<Self> {
        let path = path(home, number, "rows");
        let mut file = File::open(&path).ok()?;
        let mut lengths = [[0; 8]; 2];
        let end = file.seek(SeekFrom::End(-16)).ok()?;
        file.read_exact(lengths.as_flattened_mut()).ok()?;
        let [places, header] = lengths.map(u64::from_le_bytes);
        let start = end.checked_sub(places.checked_add(header)?)?;
        let mut list = vec![Place::zeroed(); places.checked_sub(8)? as usize / size_of::<Place>()];
        read_block(&file, start, bytemuck::cast_slice_mut(&mut list)).ok()?;
        Some(Self {
            number,
            path,
            header: read_json(&file, start + places, header).ok()?,
            places: list,
            file,
        })
    }

    /// Reads a metadata file whose pictures are in the column `key`, or in one with a usual name.
    /// If that fails, any earlier copy stays.
    pub fn make(
        home: &Path,
        number: u32,
        source: &Path,
        key: Option<&str>,
    ) -> Result<Self, TableError> {
        let [draft, input, path] = ["draft", "input", "rows"].map(|kind| path(home, number, kind));
        let made = write(&draft, source, &input, key).and_then(|(header, places)| {
            fs::rename(&draft, &path)?;
            Ok(Self {
                number,
                file: File::open(&path)?,
                path,
                header,
                places,
            })
        });
        let _ = [draft, input].map(fs::remove_file);
        made
    }

    /// Whether it was made from a file with this stamp, by this key.
    pub fn is_of(&self, stamp: Stamp, key: Option<&str>) -> bool {
        (self.header.stamp, self.header.key.as_deref()) == (stamp, key)
    }

    pub(super) fn stamp(&self) -> Stamp {
        self.header.stamp
    }

    /// The columns that filters can name.
    pub(super) fn columns(&self) -> BTreeMap<String, ColumnKind> {
        let kind = |(_, column): &(_, Column)| Some((column.name.to_string(), column.kind()?));
        self.header.columns.iter().filter_map(kind).collect()
    }

    /// Whether a key without a folder is a path all the same, and not a name to look for.
    pub(super) fn has_paths(&self) -> bool {
        self.header.has_paths
    }

    pub(super) fn remarks(&self) -> &[String] {
        &self.header.remarks
    }

    /// The lines of each key.
    pub(super) fn keys(&self) -> impl Iterator<Item = &[Place]> {
        self.places.chunk_by(|one, other| one.key == other.key)
    }

    /// The lines with one key.
    pub(super) fn lines(&self, key: u64) -> &[Place] {
        let from = &self.places[self.places.partition_point(|place| place.key < key)..];
        &from[..from.partition_point(|place| place.key == key)]
    }

    /// A line's number, and its key as it was typed.
    pub(super) fn key(&self, place: &Place) -> io::Result<(usize, String)> {
        let (line, key, IgnoredAny) = self.read(place)?;
        Ok((line, key))
    }

    /// The row that the lines of one key make. They add up their keywords, and in other columns the
    /// last one has the say. `on_miss` gets the column, line and fault of a cell that does not fit.
    pub(super) fn row(
        &self,
        lines: &[Place],
        on_miss: &mut dyn FnMut(usize, usize, String),
    ) -> io::Result<Row> {
        let (mut first_key, mut all) = (None, Vec::<(Arc<str>, Value)>::new());
        for place in lines {
            let (line, key, cells): (usize, String, Vec<Value>) = self.read(place)?;
            first_key.get_or_insert(key);
            for (at, column) in &self.header.columns {
                // Names that are mostly numbers are no slip.
                let mut miss = |fault| {
                    if *at != self.header.key_column {
                        on_miss(*at, line, fault);
                    }
                };
                let value = column.read(cells.get(*at).unwrap_or_default(), &mut miss);
                let known =
                    (lines.len() > 1).then(|| all.iter().position(|cell| cell.0 == column.name));
                match (known.flatten().map(|known| &mut all[known].1), value) {
                    (_, Value::Null) => {}
                    (Some(Value::Array(words)), Value::Array(more))
                        if &*column.name == "keywords" =>
                    {
                        words.extend(more)
                    }
                    (Some(known), value) => *known = value,
                    (None, value) => all.push((Arc::clone(&column.name), value)),
                }
            }
        }
        Ok(Row::new(self.number, &first_key.unwrap_or_default(), all))
    }

    fn read<T: DeserializeOwned>(&self, place: &Place) -> io::Result<T> {
        read_json(&self.file, place.start, place.length.into()).map_err(|cause| {
            let _ = fs::remove_file(&self.path);
            let path = self.path.display();
            io::Error::other(format!(
                "{path} is damaged ({cause}), and the next run makes it again"
            ))
        })
    }
}

/// A `source` that can be read only once, such as a pipe, is first saved as `input`.
fn write<'a>(
    draft: &Path,
    mut source: &'a Path,
    input: &'a Path,
    key: Option<&str>,
) -> Result<(Header, Vec<Place>), TableError> {
    let metadata = fs::metadata(source)?;
    if !metadata.is_file() {
        io::copy(
            &mut File::open(source)?.take((MAX_MIB << 20) + 1),
            &mut File::create(input)?,
        )?;
        source = input;
    }
    let (head, text) = lines::open(source)?;
    let mut headings = Vec::new();
    let layout = if head.trim().is_empty() {
        return Err(TableError::Empty);
    } else if json::is_likely(head.trim_start()) {
        // The last object may be the first to have some column.
        json::read(lines::open(source)?.1, &mut headings, |_, _| Ok(()))?;
        None
    } else {
        let layout = csv::Header::find(&head, key)?;
        headings.clone_from(&layout.headings);
        Some(layout)
    };
    let found = names::key_column(&headings, key);
    let (key_column, rank) = found.ok_or_else(|| names::no_key(&headings, key))?;
    let mut tallies = Vec::from_iter(names::usable(&headings).into_iter().map(Tally::new));

    let unwritten = |cause: io::Error| {
        io::Error::new(
            cause.kind(),
            format!("its copy {} cannot be written: {cause}", draft.display()),
        )
    };
    let mut file = BufWriter::new(File::create(draft).map_err(unwritten)?);
    let (mut places, mut start) = (Vec::new(), 0);
    let add = |line: usize, cells: Vec<Value>| {
        let own = cells.get(key_column).filter(|cell| !cell.is_null());
        let own = own.map(cells::text).unwrap_or_default();
        // A row of units or totals names no picture, and says nothing of a column's kind. A named key,
        // such as a product's code, is worth filtering on, but a file's name is there anyway.
        for (at, (tally, cell)) in tallies.iter_mut().zip(&cells).enumerate() {
            if !own.is_empty() && !cell.is_null() && (at != key_column || key.is_some()) {
                tally.add(line, cell);
            }
        }
        let json = serde_json::to_vec(&(line, &own, cells)).map_err(io::Error::from)?;
        let length = write_block(&mut file, &json).map_err(unwritten)?;
        let plain = own.replace('\\', "/");
        places.push(Place {
            key: xxh3_64(plain.trim_start_matches("./").as_bytes()),
            start,
            length: length
                .try_into()
                .map_err(|_| TableError::RowTooLong(line))?,
            name: name_hash(plain.rsplit('/').next().unwrap_or_default().as_bytes()),
        });
        start += length;
        Ok(())
    };
    match &layout {
        Some(layout) => layout.read(text, add)?,
        None => json::read(text, &mut headings, add)?,
    }

    let has_semicolons = layout.is_some_and(|layout| layout.separator == b';');
    let mut remarks = Vec::new();
    let column =
        |(at, tally): (usize, Tally)| Some((at, tally.column(has_semicolons, &mut remarks)?));
    let mut columns = Vec::from_iter(tallies.into_iter().enumerate().filter_map(column));
    columns.sort_by(|a, b| a.1.name.cmp(&b.1.name));
    places.sort_unstable();
    let header = Header {
        stamp: Stamp::of(&metadata),
        key: key.map(str::to_owned),
        has_paths: key.is_none() && names::is_for_paths(rank),
        columns,
        key_column,
        remarks,
    };
    let finish = || {
        let lengths = [
            write_block(&mut file, bytemuck::cast_slice(&places))?,
            write_block(&mut file, &serde_json::to_vec(&header)?)?,
        ];
        file.write_all(lengths.map(u64::to_le_bytes).as_flattened())?;
        file.into_inner()?.sync_all()
    };
    finish().map_err(unwritten)?;
    Ok((header, places))
}

/// Gives the length with the checksum.
fn write_block(file: &mut impl Write, bytes: &[u8]) -> io::Result<u64> {
    file.write_all(&xxh3_64_with_seed(bytes, VERSION).to_le_bytes())?;
    file.write_all(bytes)?;
    Ok(8 + bytes.len() as u64)
}

fn read_block(mut file: &File, start: u64, bytes: &mut [u8]) -> io::Result<()> {
    let mut checksum = [0; 8];
    file.seek(SeekFrom::Start(start))?;
    file.read_exact(&mut checksum)?;
    file.read_exact(bytes)?;
    match u64::from_le_bytes(checksum) == xxh3_64_with_seed(bytes, VERSION) {
        true => Ok(()),
        false => Err(io::Error::other("a checksum does not match")),
    }
}

fn read_json<T: DeserializeOwned>(file: &File, start: u64, length: u64) -> io::Result<T> {
    let mut bytes = vec![0; length.saturating_sub(8) as usize];
    read_block(file, start, &mut bytes)?;
    Ok(serde_json::from_slice(&bytes)?)
}
