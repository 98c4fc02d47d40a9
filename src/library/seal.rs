//! Hashes that are stored with each photo. A file's checksum says only that something in the file is
//! damaged; these say which photos are not.

use xxhash_rust::xxh3::xxh3_64;

use crate::signature::Signature;

/// The hash of the record, then that of each signature or a dash, with spaces between them.
pub(super) fn of(record: &str, signatures: &[Option<Signature>]) -> String {
    let hashes = signatures.iter().map(|signature| match signature {
        Some(signature) => hash(&signature.to_bytes()),
        None => "-".to_owned(),
    });
    Vec::from_iter([hash(record.as_bytes())].into_iter().chain(hashes)).join(" ")
}

pub(super) fn has_record(seal: &str, record: &str) -> bool {
    seal.split(' ').next() == Some(&hash(record.as_bytes()))
}

/// `place` is that of the signature's descriptor in the library.
pub(super) fn has_signature(seal: &str, place: usize, signature: &Signature) -> bool {
    seal.split(' ').nth(1 + place) == Some(&hash(&signature.to_bytes()))
}

fn hash(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}
