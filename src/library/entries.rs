//! What a sync needs to know of every indexed photo, from the fast fields alone.

use tantivy::columnar::Column;
use tantivy::fastfield::FastValue;
use tantivy::{DocAddress, DocId, Searcher, SegmentReader, TantivyError};

use super::disk::Stamp;
use super::fields::{
    ARRIVED, CHANGED, CONTENT, INODE, LACKS, LOCATION, MODIFIED, ROWS, SIZE, SURROUNDINGS, VOLUME,
};
use super::location::Location;
use super::record;

/// The fields are those of the photo's [`Record`](record::Record).
pub(super) struct IndexedFile {
    pub location: Location,
    pub volume: u64,
    pub stamp: Stamp,
    pub inode: u64,
    pub content: u64,
    pub arrived: u64,
    pub surroundings: u64,
    /// The mark of each row.
    pub rows: Box<[u64]>,
    /// Whether some descriptor has not described it.
    pub lacks_signature: bool,
    pub address: DocAddress,
}

impl IndexedFile {
    pub fn id(&self) -> u64 {
        record::id(&self.location, self.volume)
    }

    pub fn has_row_from(&self, table: u32) -> bool {
        (self.rows.iter()).any(|&mark| record::Row::table_of(mark) == table)
    }
}

impl AsRef<Location> for IndexedFile {
    fn as_ref(&self) -> &Location {
        &self.location
    }
}

/// Every entry, sorted by location and then by volume.
pub(super) fn load(searcher: &Searcher) -> tantivy::Result<Vec<IndexedFile>> {
    let mut entries = Vec::with_capacity(searcher.num_docs() as usize);
    for (ordinal, segment) in (0..).zip(searcher.segment_readers()) {
        load_segment(ordinal, segment, &mut entries)?;
    }
    // Each segment is one sorted run, and this sort merges runs.
    entries.sort_by(|a, b| (&a.location, a.volume).cmp(&(&b.location, b.volume)));
    Ok(entries)
}

/// The index in `entries` of the one at `location` on `volume`.
pub(super) fn position(entries: &[IndexedFile], location: &Location, volume: u64) -> Option<usize> {
    let order = |entry: &IndexedFile| (&entry.location, entry.volume).cmp(&(location, volume));
    entries.binary_search_by(order).ok()
}

fn load_segment(
    ordinal: u32,
    segment: &SegmentReader,
    entries: &mut Vec<IndexedFile>,
) -> tantivy::Result<()> {
    let missing = || TantivyError::FieldNotFound(LOCATION.to_owned());
    let fast = segment.fast_fields();
    let locations = fast.bytes(LOCATION)?.ok_or_else(missing)?;
    let (volume, size, content) = (fast.u64(VOLUME)?, fast.u64(SIZE)?, fast.u64(CONTENT)?);
    let (surroundings, rows) = (fast.u64(SURROUNDINGS)?, fast.u64(ROWS)?);
    let modified = fast.i64(MODIFIED)?;
    // Format 1 has none of these.
    let changed = fast.column_opt::<i64>(CHANGED)?;
    let [inode, arrived, lacks] = [INODE, ARRIVED, LACKS].map(|name| fast.column_opt::<u64>(name));
    let (inode, arrived, lacks) = (inode?, arrived?, lacks?);

    let docs = segment
        .doc_ids_alive()
        .map(|doc| (locations.ords().first(doc), doc));
    let mut docs = Vec::from_iter(docs);
    docs.sort_unstable();
    let mut terms = locations.dictionary().stream()?;
    let mut reached = None;
    for (term, doc) in docs {
        while reached < term && terms.advance() {
            reached = Some(terms.term_ord());
        }
        if term.is_none() || reached != term {
            return Err(missing());
        }
        entries.push(IndexedFile {
            location: Location::from_bytes(terms.key()),
            volume: volume.first(doc).unwrap_or_default(),
            stamp: Stamp {
                size: size.first(doc).unwrap_or_default(),
                modified: modified.first(doc).unwrap_or_default(),
                changed: first(&changed, doc).unwrap_or_default(),
            },
            inode: first(&inode, doc).unwrap_or_default(),
            arrived: first(&arrived, doc).unwrap_or_default(),
            lacks_signature: first(&lacks, doc).is_some(),
            content: content.first(doc).unwrap_or_default(),
            surroundings: surroundings.first(doc).unwrap_or_default(),
            rows: rows.values_for_doc(doc).collect(),
            address: DocAddress::new(ordinal, doc),
        });
    }
    Ok(())
}

fn first<T: FastValue>(column: &Option<Column<T>>, doc: DocId) -> Option<T> {
    column.as_ref()?.first(doc)
}
