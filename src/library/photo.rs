//! What the library knows of one photo.

use std::collections::BTreeMap;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Serialize, Serializer};

use super::location;
use super::record::Record;

/// What the library knows of one photo.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Photo {
    /// A hash of the path. In JSON it is 16 hexadecimal digits.
    #[serde(serialize_with = "hexadecimal")]
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub id: u64,
    /// The absolute path. In JSON, bytes that are not UTF-8 become U+FFFD.
    #[serde(serialize_with = "location::lossy")]
    pub path: PathBuf,
    /// The exact bytes of a path that is not UTF-8, in base64.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path_base64: Option<String>,
    /// The upright picture's width in pixels.
    pub width: u32,
    /// The upright picture's height in pixels.
    pub height: u32,
    /// The file's length in bytes.
    pub size: u64,
    /// When the file was last changed, in seconds since 1970.
    pub modified: i64,
    /// A hash of the file's bytes. In JSON it is 16 hexadecimal digits.
    #[serde(serialize_with = "hexadecimal")]
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub content: u64,
    /// The keywords of the metadata file, the sidecars and the file itself, each once.
    pub keywords: Vec<String>,
    /// The title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The description, or caption.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Who made it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub creator: Option<String>,
    /// Usually 0 to 5 stars, or -1 for a rejected photo.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rating: Option<f64>,
    /// When it was taken, by the local clock: `2019-06-30T18:45:00`, or as much of that as is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub taken: Option<String>,
    /// The metadata files' other columns.
    pub columns: BTreeMap<String, serde_json::Value>,
}

impl Photo {
    pub(super) fn of(record: &Record) -> Self {
        let (caption, columns) = record.labels();
        let path = record.location.to_path();
        let exact = || BASE64_STANDARD.encode(path.as_os_str().as_encoded_bytes());
        Self {
            id: record.id(),
            path_base64: path.to_str().is_none().then(exact),
            path,
            width: record.width,
            height: record.height,
            size: record.stamp.size,
            modified: record.stamp.modified.div_euclid(1_000_000_000),
            content: record.content,
            keywords: caption.keywords,
            title: caption.title,
            description: caption.description,
            creator: caption.creator,
            rating: caption.rating,
            taken: caption.taken,
            columns,
        }
    }
}

/// JavaScript would round a number of this size.
fn hexadecimal<S: Serializer>(hash: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{hash:016x}"))
}
