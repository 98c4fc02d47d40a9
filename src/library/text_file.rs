//! Reads a metadata file or a sidecar, and turns bytes into text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

/// The text in bytes whose encoding nothing states reliably.
pub(super) fn decode(bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    // A keyword is often too short to judge. A Western domain makes Windows-1252 win when in doubt.
    let encoding = detector.guess(Some(b"fr"), Utf8Detection::Allow);
    encoding.decode(bytes).0.into_owned()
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
