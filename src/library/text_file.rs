//! Reads a metadata file or a sidecar, and turns bytes into text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

/// The text in bytes whose encoding nothing states reliably. It is UTF-8, or UTF-16 after that
/// byte order mark. A byte that is no part of UTF-8 stands for its character in Windows-1252.
pub(super) fn decode(bytes: &[u8]) -> String {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    if encoding != UTF_8 {
        return encoding.decode(bytes).0.into_owned();
    }
    let pieces = bytes[mark..].utf8_chunks().flat_map(|chunk| {
        [
            chunk.valid().into(),
            WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0,
        ]
    });
    pieces.collect()
}

/// The bytes of a file of at most `limit` MiB.
pub(super) fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let too_large = || {
        let message = format!("it is larger than the limit of {limit} MiB");
        io::Error::new(io::ErrorKind::FileTooLarge, message)
    };
    let file = File::open(path)?;
    if file.metadata()?.len() > limit << 20 {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    if file.take((limit << 20) + 1).read_to_end(&mut bytes)? as u64 > limit << 20 {
        return Err(too_large());
    }
    Ok(bytes)
}
