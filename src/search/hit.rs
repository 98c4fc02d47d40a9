//! What a search finds, and how the finds of several segments or indexes become one list.

use std::cmp::Reverse;
use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use tantivy::{DocAddress, Score};

use crate::score::Rank;
use crate::signature::Signature;

/// A document that a search by image found.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hit {
    /// The document.
    pub address: DocAddress,
    /// Its score. It is from 0 to 1, unless a [`Boost::Factor`](super::Boost::Factor) raises it.
    pub score: Score,
    /// Which of its images scored best, counted from 0 in the order in which they were put.
    pub image: usize,
    /// Which of the search's examples that image is most like, counted from 0.
    pub example: usize,
}

/// A [`Hit`] with its image's key, and with the values that ordered and grouped it. It needs no
/// index, so it can be sent elsewhere and [merged](super::Request::merge) with the hits of others.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct KeyedHit {
    /// The hit.
    pub hit: Hit,
    /// The key that its image was [put](crate::ImageField::put_with_key) with.
    pub key: Option<String>,
    /// After a merge, the place of its index among those that were searched. Otherwise 0.
    pub index: usize,
    /// Orders equal scores; see [`Rank`].
    pub(super) tie: f32,
    pub(super) tie_break: SortKey,
    /// The value that it is grouped by, in a form that every segment shares.
    pub(super) group: Option<Vec<u8>>,
    /// Present if copies are collapsed.
    pub(super) signature: Option<Signature>,
}

/// A document's value in the field that breaks ties.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum SortKey {
    /// Mapped to a `u64` that sorts as the number does.
    Number(u64),
    Bytes(Vec<u8>),
    Missing,
}

impl KeyedHit {
    pub(super) fn rank(&self) -> Rank {
        Rank {
            score: self.hit.score,
            tie: self.tie,
        }
    }

    /// A better hit is less.
    fn order(&self) -> impl Ord {
        let Hit { address, image, .. } = self.hit;
        (
            Reverse(self.rank().key()),
            &self.tie_break,
            self.index,
            address,
            image,
        )
    }
}

/// Leaves the best `depth` of `hits` in order, with at most one for each group.
pub(super) fn keep_best(hits: &mut Vec<KeyedHit>, depth: usize) {
    hits.sort_by(|one, other| one.order().cmp(&other.order()));
    let mut seen = HashSet::new();
    hits.retain(|hit| hit.group.clone().is_none_or(|group| seen.insert(group)));
    hits.truncate(depth);
}
