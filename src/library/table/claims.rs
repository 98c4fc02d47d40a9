//! Where a row's owner is not the photo that its key names, which of the two gets it?

use std::collections::{HashMap, HashSet};

use super::ledger::Owner;
use crate::library::entries::IndexedFile;

/// A row that has an owner or names a photo.
pub(super) struct Claim {
    pub line: usize,
    pub key: String,
    /// The row as it now stands, not yet at any photo.
    pub row: Owner,
    /// The entry that had it, and the one that its key names today.
    pub owner: Option<usize>,
    pub named: Option<usize>,
}

/// The entry that gets each row, if any does.
///
/// A row that one photo owns and that names another ties the two into a group. A group's rows all go
/// by their keys if more of their cells then agree with what the photos had, and else to their owners.
pub(super) fn decide(
    claims: &[Claim],
    before: &[(Owner, Option<usize>)],
    is_in_table: impl Fn(&Owner) -> bool,
    entries: &[IndexedFile],
    is_news: bool,
) -> Vec<Option<usize>> {
    let mut had = HashMap::<usize, HashSet<u64>>::new();
    let mut has_row = vec![false; entries.len()];
    let contested = claims.iter().filter(|claim| claim.owner != claim.named);
    let involved = HashSet::<_>::from_iter(
        contested
            .clone()
            .flat_map(|claim| [claim.owner, claim.named]),
    );
    for (owner, place) in before
        .iter()
        .filter(|(owner, place)| !owner.lacks_row && involved.contains(place))
    {
        if let &Some(place) = place {
            had.entry(place).or_default().extend(&owner.cells);
            has_row[place] |= is_in_table(owner);
        }
    }
    let mut groups = Groups((0..entries.len()).collect());
    for claim in contested.clone() {
        claim.owner.inspect(|&owner| has_row[owner] = true);
        if let (Some(owner), Some(named)) = (claim.owner, claim.named) {
            groups.join(owner, named);
        }
    }
    let agreement = |claim: &Claim, photo: Option<usize>| {
        let had = photo.and_then(|photo| had.get(&photo));
        had.map_or(0, |had| {
            claim
                .row
                .cells
                .iter()
                .filter(|cell| had.contains(cell))
                .count() as i64
        })
    };
    let mut gains = HashMap::<_, i64>::new();
    for claim in contested {
        let group = claim.owner.or(claim.named).map(|photo| groups.of(photo));
        *gains.entry(group).or_default() +=
            agreement(claim, claim.named) - agreement(claim, claim.owner);
    }
    let named = HashSet::<_>::from_iter(claims.iter().filter_map(|claim| claim.named));
    let at_home = HashSet::<_>::from_iter(
        claims
            .iter()
            .filter_map(|claim| claim.named.filter(|_| claim.owner == claim.named)),
    );
    let winner = |claim: &Claim| {
        let group = claim.owner.or(claim.named).map(|photo| groups.of(photo));
        let is_free = |photo: &usize| !has_row[*photo] || at_home.contains(photo);
        // Of identical files, the table may name any.
        let is_twin = |photo: &usize| {
            claim.owner.is_none_or(|owner| {
                entries[owner].content == entries[*photo].content && !named.contains(&owner)
            })
        };
        match is_news && gains.get(&group).is_some_and(|&gain| gain > 0) {
            true => (claim.named).or(claim.owner.filter(|owner| !named.contains(owner))),
            false => claim.named.filter(is_free).filter(is_twin).or(claim.owner),
        }
    };
    claims.iter().map(winner).collect()
}

/// Disjoint sets, in which each member points towards the first.
struct Groups(Vec<usize>);

impl Groups {
    fn of(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.of(one), self.of(other));
        self.0[one.max(other)] = one.min(other);
    }
}
