//! An image as a value in a document: its signature in base64 and, after a space, any key.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::signature::{Kind, Signature, SignatureError};

/// Keeps the parts of `signature` that `kind` has, which must admit it.
pub(super) fn write(kind: &Kind, signature: &Signature, key: &str) -> String {
    let mut value = BASE64_STANDARD.encode(signature.to_bytes_as(kind));
    if !key.is_empty() {
        value.extend([" ", key]);
    }
    value
}

/// The signature, and the key or an empty string.
pub(super) fn read<'a>(
    kind: &Kind,
    value: &'a str,
) -> Result<(Signature, &'a str), SignatureError> {
    let (signature, key) = value.split_once(' ').unwrap_or((value, ""));
    let signature = Signature::from_base64(signature)?;
    kind.admits(signature.kind())?;
    Ok((signature, key))
}
