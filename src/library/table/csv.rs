//! CSV, as spreadsheets save it.

use std::cmp::Reverse;
use std::io::{self, Read};

use ::csv::{ErrorKind, ReaderBuilder, StringRecord};
use serde_json::Value;

use super::error::{MAX_COLUMNS, TableError};
use super::lines::Stream;
use super::names;

const SEPARATORS: [u8; 4] = *b",;\t|";

/// The header is looked for in this many rows, as titles and export details may come first.
const HEADER_ROWS: usize = 20;

pub(super) struct Header {
    pub separator: u8,
    row: usize,
    pub headings: Vec<String>,
}

impl Header {
    /// Finds the header in the start of a file.
    pub fn find(head: &str, key: Option<&str>) -> Result<Self, TableError> {
        let mut quotes = Quotes::new(Self::guess(head, key)?.separator);
        let header = Self::guess(&quotes.tighten(head)?, key)?;
        match header.headings.len() > MAX_COLUMNS {
            true => Err(TableError::TooManyColumns),
            false => Ok(header),
        }
    }

    /// The separator is the first to show a key column beside others. The header is then the widest
    /// row that has one, and the first of those, for a title or a keyword may well be `photo` or `path`.
    fn guess(head: &str, key: Option<&str>) -> Result<Self, TableError> {
        let rows = |separator| {
            let records = records(head.as_bytes(), separator).flatten();
            (0..HEADER_ROWS)
                .zip(records)
                .map(move |(row, (_, record))| {
                    let cells = record.iter().take(MAX_COLUMNS + 1);
                    let cells = Vec::from_iter(cells.map(|cell| cell.trim().to_owned()));
                    let width = cells.iter().rposition(|cell| !cell.is_empty());
                    let lacks_key = names::key_column(&cells, key).is_none();
                    (lacks_key, Reverse(width), row, cells)
                })
        };
        let separator = SEPARATORS.into_iter().min_by_key(|&separator| {
            let first =
                rows(separator).position(|(lacks_key, width, ..)| !lacks_key && width.0 > Some(0));
            let best = rows(separator).min();
            let best = best.map(|(lacks_key, width, ..)| (lacks_key, width));
            (first.unwrap_or(HEADER_ROWS), best)
        });
        let separator = separator.unwrap_or(b',');
        let (_, _, row, headings) = rows(separator).min().ok_or(TableError::Empty)?;
        Ok(Self {
            separator,
            row,
            headings,
        })
    }

    /// Gives `visit` the line and the cells of each row below the header. An empty cell is null.
    pub fn read(
        &self,
        mut lines: impl Iterator<Item = Result<String, TableError>>,
        mut visit: impl FnMut(usize, Vec<Value>) -> Result<(), TableError>,
    ) -> Result<(), TableError> {
        let mut quotes = Quotes::new(self.separator);
        let tight = std::iter::from_fn(|| match lines.next() {
            Some(line) => Some(line.and_then(|line| quotes.tighten(&line))),
            None => {
                (quotes.place == Place::Quoted).then_some(Err(TableError::OpenQuote(quotes.opened)))
            }
        });
        for (row, record) in records(Stream::new(tight), self.separator).enumerate() {
            let (number, record) = record?;
            let cell = |text: &str| Some(text.trim()).filter(|text| !text.is_empty()).into();
            let mut cells: Vec<Value> = record.iter().map(cell).collect();
            while cells.pop_if(|last| last.is_null()).is_some() {}
            if row <= self.row || cells.is_empty() {
                continue;
            } else if cells.len() > self.headings.len() {
                return Err(TableError::RowTooLong(number));
            }
            visit(number, cells)?;
        }
        Ok(())
    }
}

/// Mends the two slips with quotes that the parser takes in silence. A space before an opening quote
/// would make it text, and is dropped. A quote left open would swallow rows, and is an error.
struct Quotes {
    separator: char,
    place: Place,
    line: usize,
    /// The line on which the cell began.
    opened: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Start,
    Quoted,
    AfterQuote,
    Plain,
}

impl Quotes {
    fn new(separator: u8) -> Self {
        Self {
            separator: separator.into(),
            place: Place::Start,
            line: 1,
            opened: 1,
        }
    }

    fn tighten(&mut self, text: &str) -> Result<String, TableError> {
        let mut tight = String::with_capacity(text.len());
        for c in text.chars() {
            if self.place == Place::Start {
                self.opened = self.line;
            }
            self.place = match (self.place, c) {
                (Place::Start, ' ') => continue,
                (Place::Quoted, '"') => Place::AfterQuote,
                (Place::Start | Place::AfterQuote, '"') | (Place::Quoted, _) => Place::Quoted,
                _ if c == self.separator || c == '\n' => Place::Start,
                _ if self.opened < self.line && !c.is_whitespace() => {
                    return Err(TableError::OpenQuote(self.opened));
                }
                _ => Place::Plain,
            };
            self.line += usize::from(c == '\n');
            tight.push(c);
        }
        Ok(tight)
    }
}

/// Each record, with the number of its first line.
fn records(
    text: impl Read,
    separator: u8,
) -> impl Iterator<Item = io::Result<(usize, StringRecord)>> {
    let mut reader = ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text);
    std::iter::from_fn(move || {
        let mut record = StringRecord::new();
        match reader
            .read_record(&mut record)
            .map_err(::csv::Error::into_kind)
        {
            Ok(false) => None,
            Ok(true) => {
                // The record's own position is that of any blank lines before it.
                let lines = record.as_slice().matches('\n').count() + 1;
                Some(Ok((
                    (reader.position().line() as usize).saturating_sub(lines),
                    record,
                )))
            }
            Err(ErrorKind::Io(error)) => Some(Err(error)),
            Err(_) => Some(Err(io::ErrorKind::InvalidData.into())),
        }
    })
}
