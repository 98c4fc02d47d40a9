//! Is a new file one that was indexed under another path?

use std::collections::{BTreeSet, HashMap, HashSet};

use super::plan::Fate;
use super::walk::File;
use crate::library::disk::{self, FileKey};
use crate::library::entries::Entry;

/// The entries by the hash of their content.
pub(super) struct ByContent(Vec<(u64, usize)>);

impl ByContent {
    pub fn new(entries: &[Entry]) -> Self {
        let mut all = Vec::from_iter(entries.iter().map(|entry| entry.content).zip(0..));
        all.sort_unstable();
        Self(all)
    }

    pub fn entries(&self, content: u64) -> impl Iterator<Item = usize> {
        let from = &self.0[self.0.partition_point(|&(other, _)| other < content)..];
        from.iter()
            .take_while(move |&&(other, _)| other == content)
            .map(|&(_, entry)| entry)
    }
}

/// Hands out each entry that has lost its file to at most one new file.
pub(super) struct Moves<'a> {
    entries: &'a [Entry],
    fates: &'a [Fate],
    by_content: &'a ByContent,
    /// The entries whose file is gone, by content and time.
    orphans: BTreeSet<(u64, i64, usize)>,
    /// The entries outside the scope whose file is there.
    by_key: HashMap<FileKey, usize>,
    /// The contents whose entries outside the scope have been looked for.
    looked_for: HashSet<u64>,
}

impl<'a> Moves<'a> {
    pub fn new(entries: &'a [Entry], fates: &'a [Fate], by_content: &'a ByContent) -> Self {
        let gone = (0..entries.len()).filter(|&entry| fates[entry] == Fate::Gone);
        Self {
            entries,
            fates,
            by_content,
            orphans: gone.map(|entry| orphan(entries, entry)).collect(),
            by_key: HashMap::new(),
            looked_for: HashSet::new(),
        }
    }

    /// The entry that `file` takes the place of. Among copies, a move is told by its time.
    pub fn claim(&mut self, file: &File, content: u64) -> Option<usize> {
        self.look_for(content);
        if let Some(entry) = self.by_key.remove(&file.key) {
            return Some(entry);
        }
        let between = |from, to| {
            self.orphans
                .range((content, from, 0)..=(content, to, usize::MAX))
                .next()
        };
        let time = file.stamp.modified;
        let orphan = *between(time, time).or_else(|| between(i64::MIN, i64::MAX))?;
        self.orphans.remove(&orphan);
        Some(orphan.2)
    }

    /// Whether `file` is a way through a link to one that is indexed outside the scope.
    pub fn is_detour(&mut self, file: &File, content: u64) -> bool {
        self.look_for(content);
        file.links > 0 && self.by_key.contains_key(&file.key)
    }

    fn look_for(&mut self, content: u64) {
        if self.by_content.entries(content).next().is_none() || !self.looked_for.insert(content) {
            return;
        }
        let alike = self.by_content.entries(content);
        for entry in alike.filter(|&entry| self.fates[entry] == Fate::Unlooked) {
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
        let orphans = self.orphans.into_iter().map(|(_, _, entry)| entry);
        orphans.filter(|&entry| self.fates[entry] == Fate::Gone)
    }
}

fn orphan(entries: &[Entry], entry: usize) -> (u64, i64, usize) {
    (entries[entry].content, entries[entry].stamp.modified, entry)
}
