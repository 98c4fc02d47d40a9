//! The images of a segment that pruning could not rule out.
//!
//! They wait with their upper bounds, and are then scored exactly, the highest bound first. That
//! raises the threshold at once, so most of them never need a score.

use tantivy::fastfield::AliveBitSet;
use tantivy::{DocAddress, DocId, Score, SegmentOrdinal, SegmentReader};

use super::examples::{ExactScorer, Examples};
use super::fast_fields::{FirstValues, LocalValue};
use super::hit::{Hit, KeyedHit, SortKey};
use super::request::Request;
use super::top_k::{Group, Scored, TopK};
use crate::score::Rank;
use crate::score::pruner::BATCH;

/// How many images may wait for each hit that is wanted. A longer wait lets more of the best ones be
/// scored first, which spares more of the others.
const WAITING_PER_HIT: usize = 32;

/// No score is below this.
const LOWEST: Rank = Rank {
    score: 0.0,
    tie: f32::NEG_INFINITY,
};

/// A pair of an image and an example that may still be a hit.
#[derive(Clone, Copy)]
pub(super) struct Bounded {
    pub bound: Rank,
    pub image: u32,
    pub example: u16,
    pub text_share: Score,
    pub factor: f32,
}

pub(super) struct Shortlist<'a> {
    request: &'a Request,
    pub scorer: ExactScorer,
    alive: Option<AliveBitSet>,
    tie_breaks: Option<FirstValues>,
    groups: Option<FirstValues>,
    /// Whether a document can come up more than once.
    has_repeats: bool,
    waiting: Vec<Bounded>,
    depth: usize,
    top: TopK,
    /// What a hit must reach, by the least score or by the hits of earlier segments.
    needed: Option<Rank>,
    /// How many of the best images it keeps even if they do not reach that.
    fewest: usize,
    /// Nothing below this is kept.
    threshold: Rank,
}

impl<'a> Shortlist<'a> {
    /// Keeps the best `depth` hits. `last` is the last one's rank in earlier segments, if they had
    /// that many.
    pub fn new(
        (examples, request): (&Examples, &'a Request),
        segment: &SegmentReader,
        depth: usize,
        last: Option<Rank>,
    ) -> tantivy::Result<Self> {
        let (tie_breaks, groups) = (
            request.break_ties_by.as_deref(),
            request.best_per.as_deref(),
        );
        let scorer = examples.open(segment)?;
        let least = Rank {
            score: request.min_score,
            ..LOWEST
        };
        let needed = last.or((request.min_score > 0.0).then_some(least));
        Ok(Self {
            request,
            has_repeats: !scorer.images.is_one_each() || examples.pruners.len() > 1,
            scorer,
            alive: segment.alive_bitset().cloned(),
            tie_breaks: (tie_breaks.map(|name| FirstValues::to_sort_by(segment, name)))
                .transpose()?,
            groups: (groups.map(|name| FirstValues::to_group_by(segment, name))).transpose()?,
            waiting: Vec::new(),
            depth,
            top: TopK::new(depth),
            needed,
            fewest: 0,
            threshold: needed.unwrap_or(LOWEST),
        })
    }

    #[inline]
    pub fn threshold(&self) -> Rank {
        self.threshold
    }

    /// Whether an image can now be too poor to keep.
    pub fn is_selective(&self) -> bool {
        self.threshold != LOWEST
    }

    /// Keeps the best `count` images whatever their ranks, as a sample of the segment's best. It is
    /// called before any image is added.
    pub fn keep_at_least(&mut self, count: usize) {
        (self.fewest, self.depth) = (count, self.depth.max(count));
        (self.top, self.threshold) = (TopK::new(self.depth), LOWEST);
    }

    /// Forgets its hits, and from now on keeps only those that reach `threshold`.
    pub fn restart(&mut self, threshold: Rank) {
        (self.top, self.threshold) = (TopK::new(self.depth), threshold);
    }

    fn raise_threshold(&mut self) {
        let sampled = self
            .needed
            .filter(|&needed| self.threshold.is_below(needed))
            .and_then(|needed| {
                let last = self.best().nth(self.fewest.checked_sub(1)?)?.rank;
                Some(if last.is_below(needed) { last } else { needed })
            });
        self.threshold = self.top.threshold().or(sampled).unwrap_or(self.threshold);
        self.top.drop_below(self.threshold);
    }

    /// How many hits it keeps.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The best images that have been scored.
    pub fn best(&self) -> impl Iterator<Item = &Scored> {
        self.top.iter().map(|(scored, _)| scored)
    }

    /// Whether a document is neither deleted nor left out.
    #[inline]
    fn admits(&self, doc: DocId) -> bool {
        self.alive.as_ref().is_none_or(|alive| alive.is_alive(doc)) && !self.scorer.is_excluded(doc)
    }

    #[inline]
    pub fn add(&mut self, bounded: Bounded) {
        if !bounded.bound.is_below(self.threshold()) {
            self.waiting.push(bounded);
        }
    }

    pub fn is_long(&self) -> bool {
        self.waiting.len() >= BATCH.max(self.depth.saturating_mul(WAITING_PER_HIT))
    }

    /// Scores the images that wait. Only as many are sorted as it takes to drop the rest.
    pub fn rescore(&mut self) -> tantivy::Result<()> {
        let mut waiting = std::mem::take(&mut self.waiting);
        let (mut count, key) = (self.depth, |one: &Bounded| one.bound.key());
        while !waiting.is_empty() {
            count = count.saturating_mul(2).max(1);
            let start = waiting.len().saturating_sub(count);
            waiting.select_nth_unstable_by_key(start, key);
            waiting[start..].sort_unstable_by_key(key);
            for best in waiting.drain(start..).rev() {
                if !best.bound.is_below(self.threshold()) {
                    self.score(best)?;
                }
            }
            let threshold = self.threshold();
            waiting.retain(|bounded| !bounded.bound.is_below(threshold));
        }
        self.waiting = waiting;
        Ok(())
    }

    fn score(&mut self, bounded: Bounded) -> tantivy::Result<()> {
        let Bounded { image, example, .. } = bounded;
        let (doc, _) = self.scorer.images.owner(image, 0)?;
        let value = self.groups.as_ref().and_then(|groups| groups.of(doc));
        let group = (value.map(Group::Value)).or(self.has_repeats.then_some(Group::Document(doc)));
        let held = group.and_then(|group| self.top.rank_of(&group));
        if held.is_some_and(|held| bounded.bound.is_below(held)) || !self.admits(doc) {
            return Ok(());
        }
        let visual = self.scorer.rank(example.into(), image)?;
        let rank = (self.request).combine(visual, bounded.text_share, bounded.factor);
        if !rank.is_below(self.threshold()) {
            let tie_break = self.tie_breaks.as_ref().and_then(|values| values.of(doc));
            let scored = Scored {
                rank,
                tie_break: tie_break.unwrap_or(LocalValue::MISSING),
                image,
                example,
                doc,
            };
            self.top.offer(scored, group);
            self.raise_threshold();
        }
        Ok(())
    }

    /// Adds the best hits to `hits`, in the form in which segments can be merged.
    pub fn finish(self, ordinal: SegmentOrdinal, hits: &mut Vec<KeyedHit>) -> tantivy::Result<()> {
        let is_hit =
            |(scored, _): &(&Scored, _)| !scored.rank.is_below(self.needed.unwrap_or(LOWEST));
        for (scored, group) in self.top.iter().take_while(is_hit) {
            let hit = Hit {
                address: DocAddress::new(ordinal, scored.doc),
                score: scored.rank.score,
                image: self.scorer.images.owner(scored.image, scored.doc)?.1 as usize,
                example: scored.example.into(),
            };
            let tie_break = match &self.tie_breaks {
                Some(values) => values.sort_key(scored.tie_break)?,
                None => SortKey::Missing,
            };
            let group = match (group, &self.groups) {
                (&Some(Group::Value(value)), Some(values)) => Some(values.group_key(value)?),
                _ => None,
            };
            hits.push(KeyedHit {
                hit,
                key: None,
                index: 0,
                tie: scored.rank.tie,
                tie_break,
                group,
                signature: None,
            });
        }
        Ok(())
    }
}
