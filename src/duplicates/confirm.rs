//! Splitting a group that the thumbnails proposed into the pictures that say the same.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::pixels::{Comparison, compare};
use crate::picture::{Picture, PictureError};

/// The most earlier pictures that each is compared with, besides the first.
const CANDIDATES: usize = 5;
/// How much less similar than the best a candidate may be.
const LARGEST_LEAD: f32 = 0.15;
/// A misfit below this leaves no reason to try other candidates.
const CLEAR_FIT: f32 = 0.5;
/// Changes that are less similar than this are not the same change.
const SAME_CHANGE: f32 = 0.5;

/// Whether one picture is a copy of the other, judged by their pixels.
///
/// A copy may be resized, recompressed, brightened, mirrored or lightly cropped. Another caption, digit
/// or colour makes it no copy, if that can still be seen in the smaller picture. Pictures are compared
/// at up to 2 million pixels.
pub fn are_copies(one: &Picture, other: &Picture) -> Result<bool, PictureError> {
    Ok(compare([one, other])?.is_copy)
}

/// Splits `count` similar pictures into sets of copies, as [`are_copies`] judges them.
///
/// `open` gives the picture of a number from 0, and may be asked for one several times. Number the
/// largest first: a picture joins one earlier picture at most, so a small copy, in which nothing can be
/// read, cannot join two that differ. The sets are in order, and hold each number once. A picture that
/// cannot be opened is a set of its own.
///
/// Each picture is compared with a few others, however many there are, on rayon's current pool.
pub fn confirm(count: usize, open: impl Fn(usize) -> Option<Picture> + Sync) -> Vec<Vec<usize>> {
    split(count, &open)
}

type Open<'a> = &'a (dyn Fn(usize) -> Option<Picture> + Sync);

/// The earlier picture that one is a copy of.
#[derive(Clone, Copy)]
struct Parent {
    number: usize,
    is_cropped: bool,
    misfit: f32,
}

fn split(count: usize, open: Open) -> Vec<Vec<usize>> {
    let found = |first| Some(sources(count, first, &open(first)?, open));
    let sources = (0..count.saturating_sub(1))
        .find_map(found)
        .unwrap_or_else(|| vec![None; count]);
    let sources = without_chains(&sources, open);
    let mut parents = Vec::from_iter(
        sources
            .iter()
            .map(|source| source.map(|source| source.number)),
    );

    // Two pictures may differ in just the part that their source has lost.
    let mut wider: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (number, source) in sources.iter().enumerate() {
        if let Some(source) = source.filter(|source| source.is_cropped) {
            wider.entry(source.number).or_default().push(number);
        }
    }
    for numbers in wider.values() {
        for set in &split(numbers.len(), &|place| open(numbers[place]))[1..] {
            for &place in set {
                parents[numbers[place]] = (place != set[0]).then_some(numbers[set[0]]);
            }
        }
    }

    let (mut sets, mut set_of) = (Vec::<Vec<usize>>::new(), Vec::with_capacity(count));
    for (number, parent) in parents.into_iter().enumerate() {
        set_of.push(parent.map_or(sets.len(), |parent| set_of[parent]));
        match sets.get_mut(set_of[number]) {
            Some(set) => set.push(number),
            None => sets.push(vec![number]),
        }
    }
    sets
}

/// A copy of a copy must also be one of their original. Two small pictures may be alike where their
/// originals are not.
fn without_chains(parents: &[Option<Parent>], open: Open) -> Vec<Option<Parent>> {
    let mut originals = Vec::with_capacity(parents.len());
    for (number, parent) in parents.iter().enumerate() {
        originals.push(parent.map_or(number, |parent| originals[parent.number]));
    }
    let direct = |(number, parent): (usize, &Option<Parent>)| {
        let original = originals[number];
        if parent.is_none_or(|parent| parent.number == original) {
            return *parent;
        }
        if_copy(original, &compare([&open(original)?, &open(number)?]).ok()?)
    };
    parents.par_iter().enumerate().map(direct).collect()
}

fn if_copy(number: usize, comparison: &Comparison) -> Option<Parent> {
    comparison.is_copy.then_some(Parent {
        number,
        is_cropped: comparison.shows_more,
        misfit: comparison.misfit,
    })
}

/// A thousand filled-in forms are not compared pair by pair. Each is compared with the first, and then
/// only with those that differ from the first in the same way.
fn sources(count: usize, first: usize, first_picture: &Picture, open: Open) -> Vec<Option<Parent>> {
    let with_first =
        |number| (number > first).then(|| compare([first_picture, &open(number)?]).ok())?;
    let comparisons: Vec<Option<Comparison>> = (0..count).into_par_iter().map(with_first).collect();
    let source = |number: usize| {
        let own = comparisons[number].as_ref()?;
        let similarity = |earlier: usize| {
            Some((
                own.changes
                    .similarity(&comparisons[earlier].as_ref()?.changes),
                earlier,
            ))
        };
        let mut similar = Vec::from_iter((0..number).filter_map(similarity));
        if own.is_copy {
            // A change that is too faint to count may be plain in a larger copy.
            let is_changed =
                |earlier: usize| comparisons[earlier].as_ref().is_some_and(|it| !it.is_copy);
            similar
                .retain(|&(similarity, earlier)| similarity > SAME_CHANGE && is_changed(earlier));
        }
        similar.sort_by(|one, other| other.0.total_cmp(&one.0));
        // Noise may put the right one a little behind the best, but not far.
        let best = similar.first().map_or(0.0, |&(similarity, _)| similarity);
        similar.retain(|&(similarity, _)| similarity >= best - LARGEST_LEAD);
        // A small picture may pass for a copy of several, so it takes the one that fits best.
        let (mut parent, mut picture) = (if_copy(first, own), None);
        for &(_, earlier) in similar.iter().take(CANDIDATES) {
            let Some(picture) = picture.get_or_insert_with(|| open(number)) else {
                break;
            };
            let comparison = open(earlier).and_then(|earlier| compare([&earlier, picture]).ok());
            let rival = comparison.and_then(|comparison| if_copy(earlier, &comparison));
            parent = parent
                .into_iter()
                .chain(rival)
                .min_by(|one, other| one.misfit.total_cmp(&other.misfit));
            if rival.is_some_and(|rival| rival.misfit < CLEAR_FIT) {
                break;
            }
        }
        parent
    };
    (0..count).into_par_iter().map(source).collect()
}
