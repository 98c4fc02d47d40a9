//! The photo that each row of a metadata file was given to, and where that photo is now.
//!
//! The list is the file `table-N.owners`: a checksum and then each [`Owner`], as 64-bit numbers.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::{fs, io};

use tantivy::Directory;
use xxhash_rust::xxh3::xxh3_64;

use crate::library::entries::IndexedFile;
use crate::library::record::Row;

/// One key's photo, as it was when the rows were last brought in step.
#[derive(Clone, PartialEq)]
pub(super) struct Owner {
    /// A hash of the key.
    pub key: u64,
    pub id: u64,
    pub content: u64,
    pub modified: i64,
    /// The row's [mark](Row::mark), and a hash of each of its cells.
    pub mark: u64,
    pub cells: Vec<u64>,
    /// The table no longer has the key. It may only be half written, so the owner is remembered.
    pub lacks_row: bool,
    /// The library no longer has the photo. It may come back, but its old path says nothing.
    pub lacks_photo: bool,
}

impl Owner {
    pub fn new(key: u64, row: &Row) -> Self {
        let hash = |cell| xxh3_64(&serde_json::to_vec(cell).unwrap_or_default());
        Self {
            key,
            id: 0,
            content: 0,
            modified: 0,
            mark: row.mark(),
            cells: row.cells.iter().map(hash).collect(),
            lacks_row: false,
            lacks_photo: false,
        }
    }

    /// Whether the `row` that now has its key is its own. A key that was deleted and comes back with
    /// mostly other values is a new row.
    pub fn still_owns(&self, row: &Self) -> bool {
        let kept = || self.cells.iter().filter(|cell| row.cells.contains(cell));
        !self.lacks_row || self.mark == row.mark || 2 * kept().count() > self.cells.len()
    }

    /// Whether its file is among the `damaged` ones. It may only be half written, so the row waits.
    pub fn is_unreadable(&self, damaged: &HashSet<u64>) -> bool {
        !self.lacks_photo && damaged.contains(&self.id)
    }

    pub fn at(self, photo: &IndexedFile) -> Self {
        Self {
            id: photo.id(),
            content: photo.content,
            modified: photo.stamp.modified,
            lacks_photo: false,
            ..self
        }
    }
}

/// A list that is missing or damaged is empty.
pub(super) fn load(path: &Path) -> Vec<Owner> {
    let bytes = fs::read(path).unwrap_or_default();
    let sound = (bytes.split_first_chunk())
        .filter(|(sum, rest)| u64::from_le_bytes(**sum) == xxh3_64(rest));
    let words = sound.map_or(&[][..], |(_, rest)| rest.as_chunks().0);
    let mut words = words.iter().map(|&word| u64::from_le_bytes(word));
    let owner = || {
        let [key, id, content, modified, mark, flags] = [(); 6].map(|()| words.next());
        Some(Owner {
            key: key?,
            id: id?,
            content: content?,
            modified: modified? as i64,
            mark: mark?,
            cells: words.by_ref().take((flags? >> 2) as usize).collect(),
            lacks_row: flags? & 1 != 0,
            lacks_photo: flags? & 2 != 0,
        })
    };
    std::iter::from_fn(owner).collect()
}

pub(super) fn save(directory: &dyn Directory, name: &Path, owners: &[Owner]) -> io::Result<()> {
    let mut bytes = vec![0; 8];
    for owner in owners {
        let flags = (owner.cells.len() as u64) << 2
            | u64::from(owner.lacks_photo) << 1
            | u64::from(owner.lacks_row);
        let start = [
            owner.key,
            owner.id,
            owner.content,
            owner.modified as u64,
            owner.mark,
            flags,
        ];
        bytes.extend(
            start
                .iter()
                .chain(&owner.cells)
                .flat_map(|word| word.to_le_bytes()),
        );
    }
    let checksum = xxh3_64(&bytes[8..]).to_le_bytes();
    bytes[..8].copy_from_slice(&checksum);
    directory.atomic_write(name, &bytes)
}

/// The signs by which a photo is known again, with the surest first.
#[derive(Clone, Copy)]
enum Sign {
    /// Its bytes are still at its path.
    Untouched,
    /// The sync saw it move, and its row came along.
    Carried,
    /// Its bytes have just come to a path, while another file took its own.
    Arrived,
    /// Its path has bytes that were no other row's.
    Edited,
    /// It is gone, and has left a copy.
    Copy,
}

/// Each owner's place among `entries`, of which those from this `round` have just arrived. Two photos
/// never become one.
pub(super) fn locate(
    owners: &[Owner],
    entries: &[IndexedFile],
    round: u64,
    damaged: &HashSet<u64>,
) -> Vec<Option<usize>> {
    let by_id = HashMap::<_, _>::from_iter(entries.iter().map(IndexedFile::id).zip(0..));
    let contents = HashSet::<_>::from_iter(owners.iter().map(|owner| owner.content));
    // The entries with some content, by whether they have just arrived, and those with some row.
    let (mut copies, mut carriers) = (HashMap::<_, Vec<usize>>::new(), HashMap::new());
    let mut is_taken = vec![false; entries.len()];
    let mut places = HashMap::new();
    for sign in [
        Sign::Untouched,
        Sign::Carried,
        Sign::Arrived,
        Sign::Edited,
        Sign::Copy,
    ] {
        for owner in owners {
            if places.contains_key(&(owner.id, owner.content)) {
                continue;
            }
            let at_path = by_id.get(&owner.id).copied();
            let mut take_copy = |is_new, is_it: &dyn Fn(&IndexedFile) -> bool| {
                let copies: &mut Vec<usize> = copies.get_mut(&(owner.content, is_new))?;
                let at =
                    (copies.iter()).rposition(|&copy| !is_taken[copy] && is_it(&entries[copy]))?;
                Some(copies.remove(at))
            };
            let found = match sign {
                Sign::Untouched => {
                    at_path.filter(|&at: &usize| entries[at].content == owner.content)
                }
                Sign::Carried => carriers.get(&(owner.content, owner.mark)).copied(),
                // A file with another time and a row of its own is a new photo with the same bytes.
                Sign::Arrived => take_copy(true, &|new| new.stamp.modified == owner.modified)
                    .or_else(|| {
                        take_copy(true, &|new| !new.has_row_from(Row::table_of(owner.mark)))
                    }),
                Sign::Edited => at_path
                    .filter(|&at| !owner.lacks_photo && !contents.contains(&entries[at].content)),
                Sign::Copy if owner.is_unreadable(damaged) => None,
                Sign::Copy => take_copy(true, &|_| true).or_else(|| take_copy(false, &|_| true)),
            };
            if let Some(found) = found.filter(|&found| !is_taken[found]) {
                is_taken[found] = true;
                places.insert((owner.id, owner.content), found);
            }
        }
        if let Sign::Untouched = sign {
            for (at, entry) in entries
                .iter()
                .enumerate()
                .rev()
                .filter(|&(at, _)| !is_taken[at])
            {
                copies
                    .entry((entry.content, entry.arrived == round))
                    .or_default()
                    .push(at);
                carriers.extend(entry.rows.iter().map(|&mark| ((entry.content, mark), at)));
            }
        }
    }
    let place = |owner: &Owner| places.get(&(owner.id, owner.content)).copied();
    owners.iter().map(place).collect()
}
