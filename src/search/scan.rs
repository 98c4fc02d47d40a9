//! The search of one segment.
//!
//! Images queue up until there is a batch for the sieve. Those that it lets through wait, with their
//! bounds, and are then scored best bound first: the floor rises at once, and most never are.

use std::ops::Range;

use tantivy::collector::SegmentCollector;
use tantivy::columnar::Column;
use tantivy::fastfield::AliveBitSet;
use tantivy::query::Scorer;
use tantivy::{
    DocAddress, DocId, DocSet, Score, SegmentOrdinal, SegmentReader, TERMINATED, TantivyError,
};

use super::TopImages;
use super::collector::{Finalists, Harvest};
use super::gate::Gate;
use super::keys::{self, Key, Keys};
use super::top::{Entry, Finalist, Standing, Top};
use crate::score::Rank;
use crate::score::sieve::{BATCH, Batch};
use crate::signature::record::Vectors;
use crate::store::SegmentImages;

/// How many consecutive images are offered at once.
const STRIDE: u32 = 4096;
/// How many candidates may wait for each hit that is wanted. The more, the fewer are scored.
const PATIENCE: usize = 32;

/// What at most one entry stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Group {
    Document(DocId),
    Value(Key),
}

/// An image that the sieve could not rule out.
struct Candidate {
    bound: Rank,
    image: u32,
    text_share: Score,
}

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
    /// The hits of other segments, for the gate to learn from.
    earlier: Vec<Entry>,
    /// What the images at the gate have yet to pass.
    filter: Option<Box<dyn Scorer>>,
    /// Space for the images of a block of documents.
    runs: Vec<Range<u32>>,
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
    /// `earlier` has the best hits of the segments that have been scanned.
    pub(super) fn new(
        settings: TopImages,
        ordinal: SegmentOrdinal,
        segment: &SegmentReader,
        earlier: &Standing,
    ) -> tantivy::Result<Self> {
        let (images, excluded) = settings.query.open(segment)?;
        let tie_breaks = settings.tie_break.as_deref();
        let groups = settings.group.as_deref();
        let least = Rank {
            score: match settings.kept() {
                0 => Score::INFINITY,
                _ => settings.min_score,
            },
            tie: f32::NEG_INFINITY,
        };
        let mut gate = settings.gate();
        let mut sample = Vec::new();
        if let (Some(gate), Some(_)) = (&mut gate, earlier.floor()) {
            sample.extend(earlier.entries());
            gate.learn(&sample);
        }
        Ok(Self {
            ordinal,
            images,
            alive: segment.alive_bitset().cloned(),
            excluded,
            tie_breaks: tie_breaks.map_or(Ok(None), |name| keys::numbers(segment, name))?,
            groups: groups.map(|name| Keys::open(segment, name)).transpose()?,
            gate,
            earlier: sample,
            filter: None,
            runs: Vec::new(),
            queue: Vec::with_capacity(2 * BATCH),
            text_shares: Vec::new(),
            batch: Batch::new(),
            candidates: Vec::new(),
            top: Top::new(settings.kept()),
            floor: earlier.floor().unwrap_or(least),
            vectors: Vectors::default(),
            failure: None,
            settings,
        })
    }

    pub(super) fn blends_text(&self) -> bool {
        self.settings.text_weight.is_some()
    }

    pub(super) fn is_approximate(&self) -> bool {
        self.gate.is_some()
    }

    /// Whether the gate has a cut. If not, it will try for one soon.
    #[inline]
    pub(super) fn try_to_learn(&mut self) -> bool {
        self.gate.as_mut().is_some_and(|gate| {
            if !gate.has_cut() {
                gate.hurry();
            }
            gate.has_cut()
        })
    }

    /// Ends an approximate scan with the images of `docs`. Only those that get through the gate are
    /// checked against `filter`, and for deletion.
    pub(super) fn finish_with(
        mut self,
        docs: Range<DocId>,
        filter: Option<Box<dyn Scorer>>,
    ) -> tantivy::Result<Vec<Finalist>> {
        self.open_gate();
        self.filter = filter;
        let Range { mut start, end } = self.images.of_all(docs)?;
        while start < end {
            let stop = end.min(start.saturating_add(STRIDE));
            self.offer(Ok(start..stop), 0.0);
            self.keep_up();
            start = match self.filter.as_ref().map(DocSet::doc) {
                None => stop,
                Some(TERMINATED) => end,
                Some(next) => stop.max(self.images.of(next)?.start),
            };
        }
        self.finish()
    }

    /// The best entries.
    pub(super) fn finish(mut self) -> tantivy::Result<Vec<Finalist>> {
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
        finalists.collect()
    }

    #[inline]
    fn offer(&mut self, images: tantivy::Result<Range<u32>>, text_share: Score) {
        match (images, &mut self.gate) {
            (Ok(images), Some(gate)) => gate.admit(&self.images, &[images]),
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
            tie: if weight > 0.0 {
                visual.tie
            } else {
                visual.score
            },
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
        if let (Some(gate), Some(filter)) = (&mut self.gate, &mut self.filter) {
            gate.vet(|image| match self.images.owner(image) {
                Ok((doc, _)) => filter.doc() <= doc && filter.seek(doc) == doc,
                // Scoring it reports the damage.
                Err(_) => true,
            });
        }
        while (self.gate.as_mut()).is_some_and(|gate| gate.release(&mut self.queue)) {
            self.finish_queue();
            let mut hits = Vec::from_iter(self.earlier.iter().chain(self.top.entries()).copied());
            hits.sort();
            if let (Some(gate), Some(best)) = (&mut self.gate, hits.get(..self.settings.kept())) {
                gate.learn(best);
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
        if self.candidates.len() >= BATCH.max(self.settings.kept().saturating_mul(PATIENCE)) {
            self.score_candidates();
        }
    }

    /// Scores the candidates, best bound first. Only as many are sorted as it takes to drop the rest.
    fn score_candidates(&mut self) {
        let mut candidates = std::mem::take(&mut self.candidates);
        let (mut count, key) = (self.settings.kept(), |one: &Candidate| one.bound.key());
        while !candidates.is_empty() {
            count = count.saturating_mul(2).max(1);
            let start = candidates.len().saturating_sub(count);
            candidates.select_nth_unstable_by_key(start, key);
            candidates[start..].sort_unstable_by_key(key);
            for best in candidates.drain(start..).rev() {
                if !best.bound.is_below(self.floor)
                    && let Err(damage) = self.score(&best)
                {
                    self.failure = Some(damage);
                }
            }
            candidates.retain(|candidate| !candidate.bound.is_below(self.floor));
        }
        self.candidates = candidates;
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
                penalty: (self.gate.as_ref()).map_or(0, |gate| gate.penalty(&self.images, row)),
            };
            self.top.offer(entry, group);
            self.floor = self.top.floor().unwrap_or(self.floor);
        }
        Ok(())
    }
}

impl SegmentCollector for Scan {
    type Fruit = tantivy::Result<Harvest>;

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
                self.runs.clear();
                for &doc in docs {
                    match self.images.of(doc) {
                        Ok(images) => self.runs.push(images),
                        Err(damage) => self.failure = Some(damage),
                    }
                }
                gate.admit(&self.images, &self.runs);
            }
            _ => (docs.iter()).for_each(|&doc| self.offer(self.images.of(doc), 0.0)),
        }
        self.keep_up();
    }

    fn harvest(self) -> Self::Fruit {
        Ok(Harvest::Scanned(Finalists(self.finish()?)))
    }
}
