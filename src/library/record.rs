//! What is stored of one photo.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::caption::Caption;
use super::disk::Stamp;
use super::location::Location;

/// The version of the reader of captions. Raising it makes the next sync read every photo's captions
/// again, without describing it.
pub(super) const CAPTION_VERSION: u32 = 2;

/// With the signatures, all that is needed to write the photo's document again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Record {
    pub location: Location,
    /// Tells apart the drives that have been indexed at one path.
    pub volume: u64,
    pub stamp: Stamp,
    /// The file's number on its drive, or 0.
    #[serde(default)]
    pub inode: u64,
    pub content: u64,
    /// The library's [round](super::state::State::round) when this content came to this path.
    #[serde(default)]
    pub arrived: u64,
    pub width: u32,
    pub height: u32,
    /// The folders whose names are searchable: the indexed one, and those below it.
    pub folder: String,
    /// A hash of `folder`, of the sidecars' stamps and of the [`CAPTION_VERSION`].
    pub surroundings: u64,
    /// The [`CAPTION_VERSION`] that read `embedded`.
    #[serde(default = "first_version")]
    pub caption_version: u32,
    #[serde(default, skip_serializing_if = "Caption::is_empty")]
    pub embedded: Caption,
    #[serde(default, skip_serializing_if = "Caption::is_empty")]
    pub sidecar: Caption,
    /// Their keywords add up, and in other columns the last has the say.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<Row>,
}

fn first_version() -> u32 {
    1
}

/// Values by the name of their column.
type Cells = Vec<(Arc<str>, Value)>;

/// The cells that one metadata file has for a photo.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Row {
    /// The file's number in the library's state.
    pub table: u32,
    pub cells: Cells,
    /// A hash of the key and the cells as they were read. JSON does not give every fraction back
    /// exactly.
    hash: u32,
}

impl Row {
    pub fn new(table: u32, key: &str, cells: Cells) -> Self {
        let hash = Self::hash(key, &cells);
        Self { table, cells, hash }
    }

    /// Whether it was read under this key.
    pub fn has_key(&self, key: &str) -> bool {
        Self::hash(key, &self.cells) == self.hash
    }

    fn hash(key: &str, cells: &Cells) -> u32 {
        xxh3_64(&serde_json::to_vec(&(key, cells)).unwrap_or_default()) as u32
    }

    /// What a fast field holds of the row, so that a sync sees a change without loading records.
    pub fn mark(&self) -> u64 {
        u64::from(self.table) << 32 | u64::from(self.hash)
    }

    /// Whether this row, which was stored, has the cells of one that was just read.
    pub fn is_same(&self, fresh: &Self) -> bool {
        let stored =
            serde_json::to_vec(fresh).and_then(|json| serde_json::from_slice::<Self>(&json));
        self == fresh || stored.is_ok_and(|stored| *self == stored)
    }

    pub fn table_of(mark: u64) -> u32 {
        (mark >> 32) as u32
    }
}

/// The hash of a file's bytes.
pub(super) fn content(file: &[u8]) -> u64 {
    xxh3_64(file)
}

pub(super) fn id(location: &Location, volume: u64) -> u64 {
    xxh3_64_with_seed(location.bytes(), volume)
}

impl Record {
    /// The record of a file of which nothing is known yet.
    pub fn blank(location: Location) -> Self {
        Self {
            location,
            volume: 0,
            stamp: Stamp::default(),
            inode: 0,
            content: 0,
            arrived: 0,
            width: 0,
            height: 0,
            folder: String::new(),
            surroundings: 0,
            caption_version: CAPTION_VERSION,
            embedded: Caption::default(),
            sidecar: Caption::default(),
            rows: Vec::new(),
        }
    }

    pub fn id(&self) -> u64 {
        id(&self.location, self.volume)
    }

    /// Whether the two differ at most in what only a sync reads.
    pub fn shows_as(&self, other: &Self) -> bool {
        let facts = |record: &Self| (record.id(), record.content, record.stamp.modified);
        facts(self) == facts(other)
            && self.folder == other.folder
            && self.labels() == other.labels()
    }

    /// What all origins say together, and the metadata files' other columns.
    pub fn labels(&self) -> (Caption, BTreeMap<String, Value>) {
        let mut columns = BTreeMap::<_, Value>::new();
        for (name, cell) in self.rows.iter().flat_map(|row| &row.cells) {
            match (columns.entry(name.to_string()).or_default(), cell) {
                (Value::Array(all), Value::Array(more)) if &**name == "keywords" => {
                    all.extend_from_slice(more);
                }
                (known, _) => known.clone_from(cell),
            }
        }
        let listed = Caption::take_from(&mut columns);
        let caption = Caption::combined(listed, &self.sidecar, &self.embedded);
        (caption, columns)
    }
}
