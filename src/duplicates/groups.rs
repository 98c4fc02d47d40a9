//! From matching pairs to groups, without letting one match join two groups that are not alike.

use std::collections::HashMap;

use rayon::prelude::*;

use super::key::Key;
use super::neighbours;

/// How many of a group's first members speak for it.
const REPRESENTATIVES: usize = 3;

/// Two copies differ from each other by more than each does from their source, so representatives may fall
/// this many times as far short of a perfect score as a match may.
const LENIENCY: f32 = 1.3;

/// Things that are numbered from 0, of which some may be copies.
pub(crate) trait Items: Sync {
    fn key(&self, item: u32) -> Key;

    /// The score of a pair, which need be exact only from `min_score` up.
    fn score(&self, pair: [u32; 2], min_score: f32) -> f32;
}

/// Groups that grow by the best matches first.
pub(crate) struct Groups {
    /// The first member of each item's group.
    leaders: Vec<u32>,
    /// By leader, the groups of more than one.
    members: HashMap<u32, Vec<u32>>,
    /// Each item's best match in its group.
    scores: Vec<f32>,
    min_score: f32,
    /// What representatives have said.
    verdicts: HashMap<[u32; 2], bool>,
}

impl Groups {
    pub fn find(items: &impl Items, count: u32, min_score: f32) -> Self {
        let mut groups = Self {
            leaders: Vec::from_iter(0..count),
            members: HashMap::new(),
            scores: vec![0.0; count as usize],
            min_score,
            verdicts: HashMap::new(),
        };
        // Among many copies, an item's few neighbours may all be of its own sort, such as the
        // thumbnails. So the groups that formed look for each other, until none finds any.
        let mut queries = groups.leaders.clone();
        while groups.join_neighbours(items, &queries) {
            queries = Vec::from_iter(groups.members.keys().copied());
            queries.sort_unstable();
        }
        groups
    }

    /// The first member of an item's group, and the item's best score in it unless it is alone.
    pub fn of(&self, item: u32) -> (u32, Option<f32>) {
        let leader = self.leaders[item as usize];
        (
            leader,
            self.members
                .contains_key(&leader)
                .then(|| self.scores[item as usize]),
        )
    }

    /// Says whether any groups were joined.
    fn join_neighbours(&mut self, items: &impl Items, queries: &[u32]) -> bool {
        let pairs = neighbours::pairs(queries, |item| items.key(item));
        let scored = pairs
            .into_par_iter()
            .map(|pair| (items.score(pair, self.min_score), pair));
        let mut matches: Vec<_> = scored
            .filter(|&(score, _)| score >= self.min_score)
            .collect();
        matches.par_sort_by(|one, other| other.0.total_cmp(&one.0));
        self.verdicts
            .extend(matches.iter().map(|&(_, pair)| (pair, true)));
        let mut has_joined = false;
        for (score, pair) in matches {
            let [one, other] = pair.map(|item| self.leaders[item as usize]);
            if one != other {
                if !self.representatives_agree(items, one, other) {
                    continue;
                }
                self.join(one, other);
                has_joined = true;
            }
            for item in pair {
                self.scores[item as usize] = self.scores[item as usize].max(score);
            }
        }
        has_joined
    }

    /// Whether most pairs of representatives, one from each group, are alike.
    fn representatives_agree(&mut self, items: &impl Items, one: u32, other: u32) -> bool {
        let [ones, others] = [&one, &other].map(|leader| match self.members.get(leader) {
            Some(members) => &members[..members.len().min(REPRESENTATIVES)],
            None => std::slice::from_ref(leader),
        });
        let least = 1.0 - LENIENCY * (1.0 - self.min_score);
        let pairs = ones.iter().flat_map(|&one| {
            others
                .iter()
                .map(move |&other| [one.min(other), one.max(other)])
        });
        let verdicts = pairs.map(|pair| {
            *self
                .verdicts
                .entry(pair)
                .or_insert_with(|| items.score(pair, least) >= least)
        });
        let majority = ones.len() * others.len() / 2 + 1;
        verdicts.filter(|&is_alike| is_alike).take(majority).count() == majority
    }

    fn join(&mut self, one: u32, other: u32) {
        let mut both =
            [one, other].map(|leader| self.members.remove(&leader).unwrap_or_else(|| vec![leader]));
        both.sort_by_key(Vec::len);
        let [smaller, mut larger] = both;
        for &item in &smaller {
            self.leaders[item as usize] = larger[0];
        }
        larger.extend(smaller);
        self.members.insert(larger[0], larger);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::signature::record::Vectors;

    /// Points on a line, whose score falls by their distance, and one pair that matches by chance.
    struct Line(Vec<f32>, [u32; 2]);

    impl Items for Line {
        fn key(&self, item: u32) -> Key {
            let values = vec![self.0[item as usize], 0.5];
            Key::of_regions(&Vectors {
                dimensions: 2,
                values,
                sizes: vec![1.0],
            })
        }

        fn score(&self, pair: [u32; 2], _: f32) -> f32 {
            let [one, other] = pair.map(|item| self.0[item as usize]);
            if pair == self.1 {
                0.95
            } else {
                1.0 - (one - other).abs()
            }
        }
    }

    fn sizes(line: Line) -> Vec<usize> {
        let groups = Groups::find(&line, line.0.len() as u32, 0.9);
        let mut sizes = Vec::from_iter(groups.members.values().map(Vec::len));
        sizes.sort_unstable();
        sizes
    }

    #[test]
    fn one_chance_match_joins_neither_two_groups_nor_a_stranger_to_one() {
        assert_eq!(
            sizes(Line(vec![0.0, 0.01, 0.5, 0.51, 0.52], [1, 2])),
            [2, 3]
        );
        assert_eq!(sizes(Line(vec![0.0, 0.01, 0.5], [1, 2])), [2]);
    }

    #[test]
    fn a_slow_drift_is_not_one_group() {
        let sizes = sizes(Line(
            Vec::from_iter((0..20).map(|step| step as f32 * 0.06)),
            [0, 0],
        ));
        assert!(
            sizes.len() >= 4 && sizes.iter().all(|&size| size <= 5),
            "{sizes:?}"
        );
    }

    #[test]
    fn copies_of_two_sorts_are_one_group_however_many() {
        let points = (0..60).map(|copy| (copy % 2) as f32 * 0.08);
        assert_eq!(sizes(Line(points.collect(), [0, 0])), [60]);
    }
}
