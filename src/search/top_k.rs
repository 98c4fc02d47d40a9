//! The best images of one segment so far, with at most one for each group.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, HashMap};

use tantivy::DocId;

use super::fast_fields::LocalValue;
use crate::score::Rank;

/// An image with its exact rank. A better one is less.
#[derive(Clone, Copy)]
pub(super) struct Scored {
    pub rank: Rank,
    pub tie_break: LocalValue,
    /// Its number in the segment, which sorts by document.
    pub image: u32,
    pub example: u16,
    pub doc: DocId,
}

impl Scored {
    fn order(&self) -> impl Ord + use<> {
        (
            Reverse(self.rank.key()),
            self.tie_break,
            self.image,
            self.example,
        )
    }
}

impl Ord for Scored {
    fn cmp(&self, other: &Self) -> Ordering {
        self.order().cmp(&other.order())
    }
}

impl PartialOrd for Scored {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Scored {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Scored {}

/// What at most one hit stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Group {
    Document(DocId),
    Value(LocalValue),
}

/// It grows with what it is given, never with its limit.
pub(super) struct TopK {
    limit: usize,
    best: BTreeMap<Scored, Option<Group>>,
    groups: HashMap<Group, Scored>,
}

impl TopK {
    pub fn new(limit: usize) -> Self {
        Self {
            limit,
            best: BTreeMap::new(),
            groups: HashMap::new(),
        }
    }

    /// The rank of the last image, once there is no more room.
    pub fn threshold(&self) -> Option<Rank> {
        let last = (self.best.last_key_value()).filter(|_| self.best.len() >= self.limit);
        last.map(|(last, _)| last.rank)
    }

    /// The images with their groups, best first.
    pub fn iter(&self) -> impl Iterator<Item = (&Scored, &Option<Group>)> {
        self.best.iter()
    }

    /// The rank of the image that stands for `group`.
    pub fn rank_of(&self, group: &Group) -> Option<Rank> {
        self.groups.get(group).map(|held| held.rank)
    }

    /// Offers an image, which with no group stands for itself.
    pub fn offer(&mut self, scored: Scored, group: Option<Group>) {
        if let Some(group) = group {
            if let Some(held) = self.groups.get(&group) {
                if *held < scored {
                    return;
                }
                self.best.remove(held);
            }
            self.groups.insert(group, scored);
        }
        self.best.insert(scored, group);
        if self.best.len() > self.limit {
            self.drop_last();
        }
    }

    pub fn drop_below(&mut self, threshold: Rank) {
        while (self.best.last_key_value()).is_some_and(|(last, _)| last.rank.is_below(threshold)) {
            self.drop_last();
        }
    }

    fn drop_last(&mut self) {
        if let Some((_, Some(group))) = self.best.pop_last() {
            self.groups.remove(&group);
        }
    }
}
