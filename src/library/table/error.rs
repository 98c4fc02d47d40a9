//! Why a metadata file cannot be used.

use std::io;

pub(super) const MAX_MIB: u64 = 512;
pub(super) const MAX_COLUMNS: usize = 256;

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

/// The parsers read through [`io::Read`], so what is wrong with the text reaches them as an I/O error.
impl From<io::Error> for TableError {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::Io)
    }
}
