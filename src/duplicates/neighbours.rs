//! The nearest few keys of every key, without comparing all pairs.
//!
//! The keys are halved again and again by which of two random ones they are nearer to, and all pairs
//! are compared only within the small leaves that remain. A close pair is seldom parted every time,
//! so this is done several times over. The halves are exact, so the time is `n log n` whatever the
//! keys are.

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::key::Key;
use crate::vision::vectorized;

/// The neighbours that are kept of each key.
const KEPT: usize = 5;
/// The most keys in a leaf, and the number of random trees.
const LEAF: usize = 768;
const TREES: u64 = 16;

const NOBODY: u32 = u32::MAX;

struct Point {
    key: Key,
    id: u32,
    /// Which side of the latest split it falls on.
    side_of_split: i32,
    /// Distances and ids, nearest first.
    nearest: [(u32, u32); KEPT],
}

/// Each of `ids` with its nearest others, as sorted pairs with the lesser id first.
pub(super) fn pairs(ids: &[u32], key: impl Fn(u32) -> Key + Sync) -> Vec<[u32; 2]> {
    let point = |&id| Point {
        key: key(id),
        id,
        side_of_split: 0,
        nearest: [(u32::MAX, NOBODY); KEPT],
    };
    let mut points: Vec<_> = ids.par_iter().map(point).collect();
    for tree in 0..if points.len() > LEAF { TREES } else { 1 } {
        split(&mut points, tree);
    }
    let mut pairs = Vec::with_capacity(points.len() * KEPT);
    for Point { id, nearest, .. } in points {
        let others = nearest.into_iter().filter(|&(_, other)| other != NOBODY);
        pairs.extend(others.map(|(_, other)| [id.min(other), id.max(other)]));
    }
    pairs.par_sort_unstable();
    pairs.dedup();
    pairs
}

fn split(points: &mut [Point], seed: u64) {
    if points.len() <= LEAF {
        return vectorized!(compare_all(points));
    }
    let seeds = [0, 1].map(|side| xxh3_64_with_seed(&[side], seed));
    let [one, other] = seeds.map(|seed| points[(seed % points.len() as u64) as usize].key);
    for point in &mut *points {
        point.side_of_split = point.key.distance(&one) as i32 - point.key.distance(&other) as i32;
    }
    let half = points.len() / 2;
    points.select_nth_unstable_by_key(half, |point| point.side_of_split);
    let (near, far) = points.split_at_mut(half);
    rayon::join(|| split(near, seeds[0]), || split(far, seeds[1]));
}

#[inline(always)]
fn compare_all(points: &mut [Point]) {
    for last in 1..points.len() {
        let (earlier, [point, ..]) = points.split_at_mut(last) else {
            return;
        };
        let key = point.key;
        for other in earlier {
            let distance = key.distance(&other.key);
            point.offer(distance, other.id);
            other.offer(distance, point.id);
        }
    }
}

impl Point {
    #[inline(always)]
    fn offer(&mut self, distance: u32, id: u32) {
        if distance < self.nearest[KEPT - 1].0 && !self.nearest.contains(&(distance, id)) {
            self.nearest[KEPT - 1] = (distance, id);
            self.nearest.sort_unstable();
        }
    }
}
