//! The nearest few keys of every key, without comparing all pairs.
//!
//! The keys are halved again and again by which of two random ones they are nearer to, and all pairs
//! are compared only within the small parts that remain. A close pair is seldom parted every time,
//! so this is done several times over. Parts are exact halves, so the time is `n log n` whatever the
//! keys are.

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::key::Key;
use crate::vision::vectorized;

/// The neighbours that are kept of each key.
const KEPT: usize = 5;
/// The most keys in a part, and how many times the keys are parted.
const PART: usize = 768;
const TREES: u64 = 16;

const NOBODY: u32 = u32::MAX;

struct Entry {
    key: Key,
    id: u32,
    /// Which side of the latest cut it falls on.
    lean: i32,
    /// Distances and ids, nearest first.
    nearest: [(u32, u32); KEPT],
}

/// Each of `ids` with its nearest others, as sorted pairs with the lesser id first.
pub(super) fn pairs(ids: &[u32], key: impl Fn(u32) -> Key + Sync) -> Vec<[u32; 2]> {
    let entry = |&id| Entry {
        key: key(id),
        id,
        lean: 0,
        nearest: [(u32::MAX, NOBODY); KEPT],
    };
    let mut entries: Vec<_> = ids.par_iter().map(entry).collect();
    for tree in 0..if entries.len() > PART { TREES } else { 1 } {
        part(&mut entries, tree);
    }
    let mut pairs = Vec::with_capacity(entries.len() * KEPT);
    for Entry { id, nearest, .. } in entries {
        let others = nearest.into_iter().filter(|&(_, other)| other != NOBODY);
        pairs.extend(others.map(|(_, other)| [id.min(other), id.max(other)]));
    }
    pairs.par_sort_unstable();
    pairs.dedup();
    pairs
}

fn part(entries: &mut [Entry], seed: u64) {
    if entries.len() <= PART {
        return vectorized!(compare_all(entries));
    }
    let seeds = [0, 1].map(|side| xxh3_64_with_seed(&[side], seed));
    let [one, other] = seeds.map(|seed| entries[(seed % entries.len() as u64) as usize].key);
    for entry in &mut *entries {
        entry.lean = entry.key.distance(&one) as i32 - entry.key.distance(&other) as i32;
    }
    let half = entries.len() / 2;
    entries.select_nth_unstable_by_key(half, |entry| entry.lean);
    let (near, far) = entries.split_at_mut(half);
    rayon::join(|| part(near, seeds[0]), || part(far, seeds[1]));
}

#[inline(always)]
fn compare_all(entries: &mut [Entry]) {
    for last in 1..entries.len() {
        let (earlier, [entry, ..]) = entries.split_at_mut(last) else {
            return;
        };
        let key = entry.key;
        for other in earlier {
            let distance = key.distance(&other.key);
            entry.offer(distance, other.id);
            other.offer(distance, entry.id);
        }
    }
}

impl Entry {
    #[inline(always)]
    fn offer(&mut self, distance: u32, id: u32) {
        if distance < self.nearest[KEPT - 1].0 && !self.nearest.contains(&(distance, id)) {
            self.nearest[KEPT - 1] = (distance, id);
            self.nearest.sort_unstable();
        }
    }
}
