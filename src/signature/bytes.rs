//! A signature's versioned bytes: a header that gives its kind, then one row for each part.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::record::RecordLayout;
use super::{Kind, Part, Signature, SignatureError, global, region, thumbnail};

const MAGIC: &[u8; 3] = b"LKS";
const VERSION: u8 = 2;

impl Signature {
    /// The signature as bytes that every later release can read.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.to_bytes_as(&self.kind)
    }

    /// The bytes of the parts that `kind` has. It must admit the signature.
    pub(crate) fn to_bytes_as(&self, kind: &Kind) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(MAGIC.len() + 1 + Kind::LEN + self.rows.len());
        bytes.extend(MAGIC);
        bytes.push(VERSION);
        bytes.extend(kind.to_bytes());
        for part in Part::ALL {
            bytes.extend(&self.row(part)[..kind.row_len(part)]);
        }
        bytes
    }

    /// Reads what [`Self::to_bytes`] wrote, in this release or an earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SignatureError> {
        let Some(&[version, ref rest @ ..]) = bytes.strip_prefix(MAGIC) else {
            return Err(SignatureError::Malformed);
        };
        let read = match (version, rest.split_at_checked(Kind::LEN)) {
            (VERSION, Some((kind, rows))) => Kind::read(kind).map(|kind| (kind, rows.into())),
            (1, Some((kind, rows))) => read_format_1(kind, rows),
            _ if version > VERSION => return Err(SignatureError::NewerVersion(version)),
            _ => None,
        };
        let (kind, rows) = read.ok_or(SignatureError::Malformed)?;
        Self::from_rows(kind, rows)
    }

    /// Reads the bytes of [`Self::to_bytes`] from base64.
    pub(crate) fn from_base64(text: &str) -> Result<Self, SignatureError> {
        Self::from_bytes(&BASE64_STANDARD.decode(text).unwrap_or_default())
    }

    /// Checks the rows of all parts, given one after another.
    pub(crate) fn from_rows(kind: Kind, rows: Arc<[u8]>) -> Result<Self, SignatureError> {
        let is_whole = rows.len() == kind.rows_len();
        let signature = Self { kind, rows };
        (is_whole && signature.is_sound())
            .then_some(signature)
            .ok_or(SignatureError::Malformed)
    }

    fn is_sound(&self) -> bool {
        let is_sound_place =
            |(size, bounds): (f32, region::Bounds)| size >= 1e-12 && bounds.is_inside();
        let total: f32 = self.places().map(|(size, _)| size).sum();
        let layout = RecordLayout::of(self.metric());
        (total - 1.0).abs() < 1e-3
            && self.places().all(is_sound_place)
            && layout.is_sound(self.row(Part::Record), self.places().count())
            && (!self.kind.has_global_features
                || global::are_sound(self.row(Part::Energy), self.row(Part::Color)))
            && (!self.kind.has_thumbnail || thumbnail::is_sound(self.row(Part::Thumbnail)))
    }
}

fn read_format_1(kind: &[u8], rows: &[u8]) -> Option<(Kind, Arc<[u8]>)> {
    let (kind, code_len) = Kind::read_format_1(kind)?;
    let (record, rest) = rows.split_at_checked(kind.row_len(Part::Record))?;
    Some((kind, [record, rest.get(code_len..)?].concat().into()))
}

/// A string: the bytes of [`Signature::to_bytes`] in base64.
impl Serialize for Signature {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(self.to_bytes()))
    }
}

impl<'de> Deserialize<'de> for Signature {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_base64(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
