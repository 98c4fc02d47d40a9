//! The best few entries so far, with at most one for each group.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use tantivy::DocAddress;

use crate::score::Rank;

/// An image's place in the results. A better entry is less, and no two are equal.
#[derive(Debug, Clone, Copy)]
pub(super) struct Entry {
    pub rank: Rank,
    pub tie_break: u64,
    pub address: DocAddress,
    /// Among its document's images.
    pub image: u32,
    /// What the first pass of an approximate search made of it.
    pub penalty: u8,
}

/// An entry, with the value that it is grouped by in a form that every segment shares.
pub(super) type Finalist = (Entry, Option<Vec<u8>>);

/// The best entries of several segments.
pub(super) type Standing = Top<Vec<u8>>;

impl Ord for Entry {
    fn cmp(&self, other: &Self) -> Ordering {
        let rest = |entry: &Self| (entry.tie_break, entry.address, entry.image);
        (other.rank.key().cmp(&self.rank.key())).then_with(|| rest(self).cmp(&rest(other)))
    }
}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Entry {}

/// It grows with what it is given, never with its limit.
pub(super) struct Top<G> {
    limit: usize,
    entries: BTreeMap<Entry, Option<G>>,
    groups: HashMap<G, Entry>,
}

impl<G: Clone + Eq + Hash> Top<G> {
    pub fn new(limit: usize) -> Self {
        Self {
            limit,
            entries: BTreeMap::new(),
            groups: HashMap::new(),
        }
    }

    /// The rank of the last entry, once there is no more room.
    pub fn floor(&self) -> Option<Rank> {
        let last = self
            .entries
            .last_key_value()
            .filter(|_| self.entries.len() >= self.limit);
        last.map(|(entry, _)| entry.rank)
    }

    /// The entries, best first.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.keys()
    }

    /// The rank of the entry that stands for `group`.
    pub fn rank_of(&self, group: &G) -> Option<Rank> {
        self.groups.get(group).map(|entry| entry.rank)
    }

    /// Offers an entry, which with no group stands for itself.
    pub fn offer(&mut self, entry: Entry, group: Option<G>) {
        if let Some(group) = &group {
            if let Some(held) = self.groups.get(group) {
                if *held < entry {
                    return;
                }
                self.entries.remove(held);
            }
            self.groups.insert(group.clone(), entry);
        }
        self.entries.insert(entry, group);
        if self.entries.len() > self.limit
            && let Some((_, Some(group))) = self.entries.pop_last()
        {
            self.groups.remove(&group);
        }
    }

    /// The entries, best first.
    pub fn into_entries(self) -> impl Iterator<Item = (Entry, Option<G>)> {
        self.entries.into_iter()
    }
}

impl<G: Clone + Eq + Hash> Extend<(Entry, Option<G>)> for Top<G> {
    fn extend<I: IntoIterator<Item = (Entry, Option<G>)>>(&mut self, entries: I) {
        for (entry, group) in entries {
            self.offer(entry, group);
        }
    }
}
