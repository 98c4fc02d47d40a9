//! Is a new file one that was indexed under another path?

use std::collections::{BTreeSet, HashMap};

use super::plan::Fate;
use super::walk::File;
use crate::library::disk::{self, FileKey};
use crate::library::entries::IndexedFile;

/// Hands out each entry that has lost its file to at most one new file.
pub(super) struct Moves<'a> {
    entries: &'a [IndexedFile],
    fates: &'a [Fate],
    /// The entries outside the scope, by their content, until they have been looked for.
    unlooked: HashMap<u64, Vec<usize>>,
    /// The entries whose file is gone, by content, time and inode.
    orphans: BTreeSet<(u64, i64, u64, usize)>,
    /// The entries outside the scope whose file is there.
    by_key: HashMap<FileKey, usize>,
}

impl<'a> Moves<'a> {
    pub fn new(entries: &'a [IndexedFile], fates: &'a [Fate]) -> Self {
        let mut unlooked = HashMap::<_, Vec<_>>::new();
        for entry in (0..entries.len()).filter(|&entry| fates[entry] == Fate::Unlooked) {
            unlooked
                .entry(entries[entry].content)
                .or_default()
                .push(entry);
        }
        let gone = (0..entries.len()).filter(|&entry| fates[entry] == Fate::Gone);
        Self {
            entries,
            fates,
            unlooked,
            orphans: gone.map(|entry| orphan(entries, entry)).collect(),
            by_key: HashMap::new(),
        }
    }

    /// The entry that `file` takes the place of. Among copies, a move is told by its time
    /// and its inode.
    pub fn claim(&mut self, file: &File, content: u64) -> Option<usize> {
        self.look_for(content);
        if let Some(entry) = self.by_key.remove(&file.key) {
            return Some(entry);
        }
        let (time, inode) = (file.stamp.modified, file.inode);
        let starts = [(time, inode), (time, 0), (i64::MIN, 0)];
        let ends = [(time, inode), (time, u64::MAX), (i64::MAX, u64::MAX)];
        let orphan = *starts.iter().zip(ends).find_map(|(start, end)| {
            let alike = (content, start.0, start.1, 0)..=(content, end.0, end.1, usize::MAX);
            self.orphans.range(alike).next()
        })?;
        self.orphans.remove(&orphan);
        Some(orphan.3)
    }

    /// Whether `file` is a way through a link to one that is indexed outside the scope.
    pub fn is_detour(&mut self, file: &File, content: u64) -> bool {
        self.look_for(content);
        file.links > 0 && self.by_key.contains_key(&file.key)
    }

    fn look_for(&mut self, content: u64) {
        for entry in self.unlooked.remove(&content).unwrap_or_default() {
            match FileKey::of(&self.entries[entry].location.path()) {
                Ok(key) => drop(self.by_key.insert(key, entry)),
                Err(error) if disk::is_missing(&error) => {
                    self.orphans.insert(orphan(self.entries, entry));
                }
                Err(_) => {}
            }
        }
    }

    /// The entries whose file has gone from the scope, and that no new file has claimed.
    pub fn deleted(self) -> impl Iterator<Item = usize> {
        let orphans = self.orphans.into_iter().map(|(.., entry)| entry);
        orphans.filter(|&entry| self.fates[entry] == Fate::Gone)
    }
}

fn orphan(entries: &[IndexedFile], index: usize) -> (u64, i64, u64, usize) {
    let entry = &entries[index];
    (entry.content, entry.stamp.modified, entry.inode, index)
}
