//! Metadata files: a table of CSV or JSON Lines with a row for each picture.

mod cells;
mod csv;
mod dates;
mod join;
mod json;
mod names;
mod numbers;

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

pub(super) use self::join::Joined;
pub use self::join::TableReport;
use super::record::Cells;
use super::text_file;
use crate::filter::ColumnKind;

const MAX_MIB: u64 = 512;
const MAX_COLUMNS: usize = 256;

/// Why a metadata file cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum TableError {
    #[error("{0}")]
    Io(io::Error),
    #[error("it is a spreadsheet program's own file; save it as CSV (UTF-8)")]
    Spreadsheet,
    #[error("line {0} is not UTF-8 text; save the file as UTF-8 (\"CSV UTF-8\" in a spreadsheet)")]
    NotUtf8(usize),
    #[error("it is empty; it needs a header and a row for each picture")]
    Empty,
    #[error(
        "it has no column `{wanted}`, only: {}; call the column of paths `path`, or name the column \
         of file names as the key",
        .found.join(", ")
    )]
    NoKey { wanted: String, found: Vec<String> },
    #[error("it has more than {MAX_COLUMNS} columns; leave some out")]
    TooManyColumns,
    #[error(
        "line {0} has more cells than the header; put a cell that holds the separator in quotes"
    )]
    RowTooLong(usize),
    #[error("a quote on line {0} is never closed; close it, or double it to make it text")]
    OpenQuote(usize),
    #[error("it is not JSON Lines: {0}")]
    Json(serde_json::Error),
    #[error("line {0} is not a JSON object; write one object for each picture")]
    NotAnObject(usize),
}

/// A table as its file spells it.
struct Sheet {
    headings: Vec<String>,
    lines: Vec<Line>,
    /// Whether it is separated by semicolons, as it is where 1.250 may be a whole number.
    has_semicolons: bool,
}

struct Line {
    number: usize,
    /// The cells that are not empty, each with the index of its column.
    cells: Vec<(usize, Value)>,
}

/// A table with usable names and typed cells.
pub(super) struct Table {
    /// Whether a key without a folder is a path all the same, and not a name to look for.
    has_paths: bool,
    rows: Vec<KeyedRow>,
    /// The columns that filters can name.
    pub columns: BTreeMap<String, ColumnKind>,
    /// What could not be understood.
    remarks: Vec<String>,
}

struct KeyedRow {
    line: usize,
    key: String,
    cells: Cells,
}

impl Table {
    /// Reads a table whose pictures are in the column `key`, or in one with a usual name.
    pub fn read(path: &Path, key: Option<&str>) -> Result<Self, TableError> {
        Self::parse(
            &text_file::read(path, MAX_MIB).map_err(TableError::Io)?,
            key,
        )
    }

    fn parse(bytes: &[u8], key: Option<&str>) -> Result<Self, TableError> {
        // The signatures of .xlsx, .ods and .numbers, and of .xls.
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err(TableError::Spreadsheet);
        }
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        if is_malformed {
            let sound = text.split('\u{fffd}').next().unwrap_or_default();
            return Err(TableError::NotUtf8(sound.matches('\n').count() + 1));
        }
        // Both parsers count lines by their line feeds.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let start = text.trim_start();
        let sheet = if start.is_empty() {
            return Err(TableError::Empty);
        } else if json::is_likely(start) {
            json::read(&text)?
        } else {
            csv::read(&text, key)?
        };
        Self::from_sheet(sheet, key)
    }

    fn from_sheet(sheet: Sheet, key: Option<&str>) -> Result<Self, TableError> {
        let (key_column, rank) = names::key_column(&sheet.headings, key)
            .ok_or_else(|| names::no_key(&sheet.headings, key))?;
        let mut rows = Vec::with_capacity(sheet.lines.len());
        let mut columns = vec![Vec::new(); sheet.headings.len()];
        for line in sheet.lines {
            let key = line.cells.iter().find(|(column, _)| *column == key_column);
            let key = key.map(|(_, key)| cells::text(key)).unwrap_or_default();
            // A row of units or totals names no picture, and says nothing of a column's kind.
            for (column, value) in line.cells {
                if !key.is_empty() {
                    columns[column].push(cells::Cell::new(rows.len(), line.number, value));
                }
            }
            rows.push(KeyedRow {
                line: line.number,
                key,
                cells: Cells::default(),
            });
        }
        let mut table = Self {
            has_paths: key.is_none() && names::is_for_paths(rank),
            rows,
            columns: BTreeMap::new(),
            remarks: Vec::new(),
        };
        let mut named = Vec::from_iter(names::usable(&sheet.headings).into_iter().zip(columns));
        // A named key, such as a product's code, is worth filtering on. A file's name is there anyway.
        if key.is_none() {
            named.remove(key_column);
        }
        let key_name = key.map(|_| named[key_column].0.clone());
        named.sort_by(|a, b| a.0.cmp(&b.0));
        for (name, mut column) in named.into_iter().filter(|(_, column)| !column.is_empty()) {
            let mut remarks = Vec::new();
            let kind = cells::interpret(&name, &mut column, sheet.has_semicolons, &mut remarks);
            // Names that are mostly numbers are no slip.
            if key_name.as_ref() != Some(&name) {
                table.remarks.append(&mut remarks);
            }
            table.columns.extend(kind.map(|kind| (name.clone(), kind)));
            let name = Arc::<str>::from(name);
            for cell in column.into_iter().filter(|cell| !cell.value.is_null()) {
                Arc::make_mut(&mut table.rows[cell.row].cells)
                    .push((Arc::clone(&name), cell.value));
            }
        }
        Ok(table)
    }
}
