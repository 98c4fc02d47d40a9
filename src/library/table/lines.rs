//! A metadata file's text, one line at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::error::{MAX_MIB, TableError};

/// Enough for any header and the titles above it.
const HEAD_BYTES: usize = 256 << 10;

/// The start of a file's text, and all its lines. Each ends in a line feed, by which the parsers count.
pub(super) fn open(
    path: &Path,
) -> Result<
    (
        String,
        impl Iterator<Item = Result<String, TableError>> + use<>,
    ),
    TableError,
> {
    let file = File::open(path)?;
    if file.metadata()?.len() > MAX_MIB << 20 {
        let message = format!("it is larger than the limit of {MAX_MIB} MiB");
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message).into());
    }
    let mut decoding = DecodeReaderBytesBuilder::new();
    let text = decoding.utf8_passthru(true).strip_bom(true).build(file);
    let mut number = 1;
    let mut lines = BufReader::new(text).split(b'\n').map(move |line| {
        let mut line = line?;
        // The signatures of .xlsx, .ods and .numbers, and of .xls.
        if number == 1 && (line.starts_with(b"PK\x03\x04") || line.starts_with(b"\xd0\xcf\x11\xe0"))
        {
            return Err(TableError::Spreadsheet);
        }
        line.pop_if(|last| *last == b'\r');
        line.push(b'\n');
        for byte in line.iter_mut().filter(|byte| **byte == b'\r') {
            *byte = b'\n';
        }
        let breaks = |text: &[u8]| text.iter().filter(|&&byte| byte == b'\n').count();
        let line = String::from_utf8(line).map_err(|error| {
            let sound = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            TableError::NotUtf8(number + breaks(sound))
        })?;
        number += breaks(line.as_bytes());
        Ok(line)
    });
    let mut start = String::new();
    while start.len() < HEAD_BYTES
        && let Some(line) = lines.next()
    {
        start += &line?;
    }
    let head = start[..start.floor_char_boundary(HEAD_BYTES)].to_owned();
    Ok((head, std::iter::once(Ok(start)).chain(lines)))
}

/// Lines as the stream of bytes that a parser takes.
pub(super) struct Stream<I> {
    lines: I,
    line: Cursor<String>,
}

impl<I> Stream<I> {
    pub fn new(lines: I) -> Self {
        let line = Cursor::default();
        Self { lines, line }
    }
}

impl<I: Iterator<Item = Result<String, TableError>>> Read for Stream<I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.line.fill_buf()?.is_empty()
            && let Some(line) = self.lines.next()
        {
            self.line = Cursor::new(line.map_err(io::Error::other)?);
        }
        self.line.read(buffer)
    }
}
