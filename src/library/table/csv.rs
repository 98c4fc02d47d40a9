//! CSV, as spreadsheets save it.

use std::cmp::Reverse;

use ::csv::{ReaderBuilder, StringRecord};

use super::{Line, MAX_COLUMNS, Sheet, TableError, names};

const SEPARATORS: [u8; 4] = *b",;\t|";

/// The header is looked for in this many rows, as titles and export details may come first.
const HEADER_ROWS: usize = 20;

pub(super) fn read(text: &str, key: Option<&str>) -> Result<Sheet, TableError> {
    let (separator, ..) = header(text, key)?;
    let text = tighten(text, char::from(separator))?;
    let (separator, header_row, headings) = header(&text, key)?;
    if headings.len() > MAX_COLUMNS {
        return Err(TableError::TooManyColumns);
    }
    let mut lines = Vec::new();
    for (number, record) in records(&text, separator).skip(header_row + 1) {
        let cells = record.iter().map(str::trim).enumerate();
        let cells = cells.filter(|(_, cell)| !cell.is_empty());
        let cells = Vec::from_iter(cells.map(|(column, cell)| (column, cell.into())));
        match cells.last() {
            None => {}
            Some(&(column, _)) if column >= headings.len() => {
                return Err(TableError::RowTooLong(number));
            }
            Some(_) => lines.push(Line { number, cells }),
        }
    }
    Ok(Sheet {
        headings,
        lines,
        has_semicolons: separator == b';',
    })
}

/// Mends the two slips with quotes that the parser takes in silence. A space before an opening quote
/// would make it text, and is dropped. A quote left open would swallow rows, and is an error.
fn tighten(text: &str, separator: char) -> Result<String, TableError> {
    let ends = [separator, '\n'];
    let (mut tight, mut rest) = (String::with_capacity(text.len()), text);
    while !rest.is_empty() {
        let cell = rest.trim_start_matches(' ');
        let mut quoted = 0;
        while cell[quoted..].starts_with('"') {
            let open = || TableError::OpenQuote(tight.matches('\n').count() + 1);
            quoted += cell[quoted + 1..].find('"').ok_or_else(open)? + 2;
        }
        let end = cell[quoted..]
            .find(ends)
            .map_or(cell.len(), |at| quoted + at + 1);
        let after_quote = cell[quoted..end].trim_end_matches(ends).trim();
        if cell[..quoted].contains('\n') && !after_quote.is_empty() {
            return Err(TableError::OpenQuote(tight.matches('\n').count() + 1));
        }
        tight.push_str(&cell[..end]);
        rest = &cell[end..];
    }
    Ok(tight)
}

/// The separator, and the number and the cells of the header row.
///
/// The separator is the first to show a key column beside others. The header is then the widest row
/// that has one, and the first of those, for a title or a keyword may well be `photo` or `path`.
fn header(text: &str, key: Option<&str>) -> Result<(u8, usize, Vec<String>), TableError> {
    let rows = |separator| {
        records(text, separator)
            .take(HEADER_ROWS)
            .enumerate()
            .map(move |(row, (_, record))| {
                let cells = record.iter().take(MAX_COLUMNS + 1);
                let cells = Vec::from_iter(cells.map(|cell| cell.trim().to_owned()));
                let width = cells.iter().rposition(|cell| !cell.is_empty());
                (
                    names::key_column(&cells, key).is_none(),
                    Reverse(width),
                    row,
                    cells,
                )
            })
    };
    let separator = SEPARATORS.into_iter().min_by_key(|&separator| {
        let first =
            rows(separator).position(|(lacks_key, width, ..)| !lacks_key && width.0 > Some(0));
        (
            first.unwrap_or(HEADER_ROWS),
            rows(separator)
                .min()
                .map(|(lacks_key, width, ..)| (lacks_key, width)),
        )
    });
    let separator = separator.unwrap_or(b',');
    let (_, _, row, headings) = rows(separator).min().ok_or(TableError::Empty)?;
    Ok((separator, row, headings))
}

/// Each record, with the number of its first line.
fn records(text: &str, separator: u8) -> impl Iterator<Item = (usize, StringRecord)> {
    let mut reader = ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    std::iter::from_fn(move || {
        let start = reader.position().clone();
        let mut record = StringRecord::new();
        // A flexible reader of text in memory has no way to fail.
        reader
            .read_record(&mut record)
            .ok()
            .filter(|&is_read| is_read)?;
        let source = text.get(start.byte() as usize..reader.position().byte() as usize)?;
        let blank_lines = source.len() - source.trim_start_matches('\n').len();
        Some((start.line() as usize + blank_lines, record))
    })
}
