//! The search of one segment.
//!
//! Images queue up until there is a batch for the sieve. Those that it lets through wait, with their
//! bounds, and are then scored best bound first: the floor rises at once, and most never are.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::ops::Range;

use tantivy::collector::SegmentCollector;
use tantivy::columnar::Column;
use tantivy::fastfield::AliveBitSet;
use tantivy::{DocAddress, DocId, Score, SegmentOrdinal, SegmentReader, TantivyError};

use super::TopImages;
use super::gate::{Gate, SAMPLE};
use super::keys::{self, Key, Keys};
use super::top::{Entry, Top};
use crate::score::Rank;
use crate::score::sieve::{BATCH, Batch};
use crate::signature::record::Vectors;
use crate::store::SegmentImages;

/// How many consecutive images are offered at once.
const STRIDE: usize = 4096;

/// A segment's best entries, each with the value that it is grouped by.
#[derive(Default)]
pub struct Finalists(pub(super) Vec<(Entry, Option<Vec<u8>>)>);

impl Finalists {
    pub(super) fn join(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }
}

/// What at most one entry stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Group {
    Document(DocId),
    Value(Key),
}

/// An image that the sieve could not rule out. A greater one has a greater bound.
struct Candidate {
    bound: Rank,
    image: u32,
    text_share: Score,
}

impl Ord for Candidate {
    fn cmp(&self, other: &Self) -> Ordering {
        self.bound.total_cmp(other.bound)
    }
}

impl PartialOrd for Candidate {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Candidate {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Candidate {}

/// The segment collector of [`TopImages`].
pub struct Scan {
    settings: TopImages,
    ordinal: SegmentOrdinal,
    images: SegmentImages,
    alive: Option<AliveBitSet>,
    excluded: Vec<DocId>,
    tie_breaks: Option<Column<u64>>,
    groups: Option<Keys>,
    gate: Option<Gate>,
    /// Images that wait for the sieve and, if words are blended in, what those add to each.
    queue: Vec<u32>,
    text_shares: Vec<Score>,
    batch: Box<Batch>,
    candidates: Vec<Candidate>,
    top: Top<Group>,
    /// Nothing below this can be a hit.
    floor: Rank,
    vectors: Vectors,
    /// tantivy lets a segment collector fail only at the end.
    failure: Option<TantivyError>,
}

impl Scan {
    pub(super) fn new(
        settings: TopImages,
        gate: Option<Gate>,
        ordinal: SegmentOrdinal,
        segment: &SegmentReader,
    ) -> tantivy::Result<Self> {
        let (images, excluded) = settings.query.open(segment)?;
        let tie_breaks = settings.tie_break.as_deref();
        let groups = settings.group.as_deref();
        let depth = settings
            .depth()
            .max(if gate.is_some() { SAMPLE } else { 0 });
        Ok(Self {
            ordinal,
            images,
            alive: segment.alive_bitset().cloned(),
            excluded,
            tie_breaks: tie_breaks.map_or(Ok(None), |name| keys::numbers(segment, name))?,
            groups: groups.map(|name| Keys::open(segment, name)).transpose()?,
            gate,
            queue: Vec::with_capacity(2 * BATCH),
            text_shares: Vec::new(),
            batch: Batch::new(),
            candidates: Vec::new(),
            top: Top::new(depth),
            floor: Rank {
                score: if depth == 0 {
                    Score::INFINITY
                } else {
                    settings.min_score
                },
                tie: f32::NEG_INFINITY,
            },
            vectors: Vectors::default(),
            failure: None,
            settings,
        })
    }

    /// Takes consecutive documents, deleted ones among them.
    pub(super) fn collect_range(&mut self, docs: Range<DocId>) -> tantivy::Result<()> {
        if !docs.is_empty() {
            let images = self.images.of_all(docs)?;
            for start in images.clone().step_by(STRIDE) {
                self.offer(
                    Ok(start..images.end.min(start.saturating_add(STRIDE as u32))),
                    0.0,
                );
                self.keep_up();
            }
        }
        Ok(())
    }

    #[inline]
    fn offer(&mut self, images: tantivy::Result<Range<u32>>, text_share: Score) {
        match (images, &mut self.gate) {
            (Ok(images), Some(gate)) => gate.admit(&self.images, std::iter::once(images)),
            (Ok(images), None) => {
                self.queue.extend(images);
                if self.settings.text_weight.is_some() {
                    self.text_shares.resize(self.queue.len(), text_share);
                }
            }
            (Err(damage), _) => self.failure = Some(damage),
        }
    }

    /// The rank of a visual rank once the words' share is added.
    #[inline]
    fn blend(&self, visual: Rank, text_share: Score) -> Rank {
        let weight = 1.0 - self.settings.text_weight.unwrap_or(0.0);
        Rank {
            score: weight * visual.score + text_share,
            ..visual
        }
    }

    /// The visual rank below which no image in the queue can reach the floor.
    fn visual_floor(&self) -> Rank {
        let Some(weight) = self.settings.text_weight else {
            return self.floor;
        };
        let most = self.text_shares.iter().copied().fold(0.0, Score::max);
        Rank::of((self.floor.score - most - 1e-6) / (1.0 - weight).max(1e-9))
    }

    /// Works off what has gathered, if that is enough to be worth it.
    #[inline]
    fn keep_up(&mut self) {
        while self.queue.len() >= BATCH {
            self.sift();
        }
        if self.gate.as_ref().is_some_and(Gate::is_full) {
            self.open_gate();
        }
    }

    /// Scores what waits at the gate, round by round.
    fn open_gate(&mut self) {
        while (self.gate.as_mut()).is_some_and(|gate| gate.release(&mut self.queue)) {
            self.finish_queue();
            if let (Some(gate), Some(_)) = (&mut self.gate, self.top.floor()) {
                gate.learn(&self.images, self.top.entries().map(|entry| entry.row));
            }
        }
    }

    fn finish_queue(&mut self) {
        while !self.queue.is_empty() {
            self.sift();
        }
        self.score_candidates();
    }

    /// Sifts up to a batch of images from the end of the queue, and takes them off it.
    fn sift(&mut self) {
        let start = self.queue.len().saturating_sub(BATCH);
        let (sieve, floor) = (&self.settings.query.sieve, self.visual_floor());
        sieve.sift(&self.images, &self.queue[start..], floor, &mut self.batch);
        for (slot, bound) in self.batch.survivors() {
            let text_share = self.text_shares.get(start + slot).copied().unwrap_or(0.0);
            let bound = self.blend(bound, text_share);
            if !bound.is_below(self.floor) {
                self.candidates.push(Candidate {
                    bound,
                    image: self.queue[start + slot],
                    text_share,
                });
            }
        }
        self.queue.truncate(start);
        self.text_shares.truncate(start);
        if self.candidates.len() >= BATCH.max(self.settings.depth().saturating_mul(4)) {
            self.score_candidates();
        }
    }

    fn score_candidates(&mut self) {
        let mut candidates = BinaryHeap::from(std::mem::take(&mut self.candidates));
        while let Some(best) = candidates.pop()
            && !best.bound.is_below(self.floor)
        {
            if let Err(damage) = self.score(&best) {
                self.failure = Some(damage);
            }
        }
        candidates.clear();
        self.candidates = candidates.into_vec();
    }

    fn score(&mut self, candidate: &Candidate) -> tantivy::Result<()> {
        let row = candidate.image;
        let (doc, image) = self.images.owner(row)?;
        let value = self.groups.as_ref().and_then(|groups| groups.of(doc));
        let own = (!self.images.is_one_each()).then_some(Group::Document(doc));
        let group = value.map(Group::Value).or(own);
        let held = group.and_then(|group| self.top.rank_of(&group));
        if held.is_some_and(|held| candidate.bound.is_below(held))
            || self
                .alive
                .as_ref()
                .is_some_and(|alive| alive.is_deleted(doc))
            || self.excluded.binary_search(&doc).is_ok()
        {
            return Ok(());
        }
        let query = self.settings.query.sieve.query();
        let visual = query.rank(|part| self.images.row(part, row), &mut self.vectors);
        if visual.score.is_nan() {
            return Err(self.images.damage("a signature is not valid"));
        }
        let rank = self.blend(visual, candidate.text_share);
        if !rank.is_below(self.floor) {
            let tie_break = self.tie_breaks.as_ref().and_then(|keys| keys.first(doc));
            let entry = Entry {
                rank,
                tie_break: tie_break.unwrap_or(u64::MAX),
                address: DocAddress::new(self.ordinal, doc),
                image,
                row,
            };
            self.top.offer(entry, group);
            self.floor = self.top.floor().unwrap_or(self.floor);
        }
        Ok(())
    }
}

impl SegmentCollector for Scan {
    type Fruit = tantivy::Result<Finalists>;

    #[inline]
    fn collect(&mut self, doc: DocId, score: Score) {
        self.offer(self.images.of(doc), self.settings.text_share(score));
        self.keep_up();
    }

    fn collect_block(&mut self, docs: &[DocId]) {
        match (docs, &mut self.gate) {
            (_, None) if self.images.is_one_each() => self.queue.extend(docs),
            (&[first, .., last], _) if last.wrapping_sub(first) as usize == docs.len() - 1 => {
                self.offer(self.images.of_all(first..last + 1), 0.0);
            }
            (_, Some(gate)) => {
                let images = docs.iter().map(|&doc| self.images.of(doc));
                let sound = images
                    .filter_map(|images| images.map_err(|damage| self.failure = Some(damage)).ok());
                gate.admit(&self.images, sound);
            }
            _ => (docs.iter()).for_each(|&doc| self.offer(self.images.of(doc), 0.0)),
        }
        self.keep_up();
    }

    fn harvest(mut self) -> Self::Fruit {
        self.open_gate();
        self.finish_queue();
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        let finalists = self.top.into_entries().map(|(entry, group)| {
            let (Some(Group::Value(key)), Some(groups)) = (group, &self.groups) else {
                return Ok((entry, None));
            };
            Ok((entry, Some(groups.portable(key)?)))
        });
        finalists.collect::<tantivy::Result<_>>().map(Finalists)
    }
}
