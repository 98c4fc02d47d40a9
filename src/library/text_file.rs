//! Reads a metadata file or a sidecar.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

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
