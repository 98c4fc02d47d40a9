//! The search of one segment.
//!
//! Images queue up until there is a batch for the sieve. Those that it lets through wait, with their
//! bounds, and are then scored best bound first: the floor rises at once, and most never are.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use tantivy::collector::SegmentCollector;
use tantivy::{DocAddress, DocId, Score, SegmentOrdinal, SegmentReader, TantivyError};

use super::TopImages;
use super::keys::Keys;
use super::top::{Entry, Top};
use crate::score::Rank;
use crate::score::sieve::{BATCH, Batch};
use crate::signature::record::Vectors;
use crate::store::SegmentImages;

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
    Value(u64),
}

/// An image that the sieve could not rule out. A greater one has a greater bound.
struct Candidate {
    bound: Rank,
    doc: DocId,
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

/// Images that wait for the sieve. A list that would say nothing is left empty.
#[derive(Default)]
struct Queue {
    images: Vec<u32>,
    docs: Vec<DocId>,
    text_shares: Vec<Score>,
}

/// The segment collector of [`TopImages`].
pub struct Scan {
    settings: TopImages,
    ordinal: SegmentOrdinal,
    images: SegmentImages,
    excluded: Vec<DocId>,
    tie_breaks: Option<Keys>,
    groups: Option<Keys>,
    queue: Queue,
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
        ordinal: SegmentOrdinal,
        segment: &SegmentReader,
    ) -> tantivy::Result<Self> {
        let (images, excluded) = settings.query.open(segment)?;
        Ok(Self {
            ordinal,
            images,
            excluded,
            tie_breaks: settings
                .tie_break
                .as_deref()
                .map(|name| Keys::numbers(segment, name))
                .transpose()?,
            groups: settings
                .group
                .as_deref()
                .map(|name| Keys::values(segment, name))
                .transpose()?,
            queue: Queue {
                images: Vec::with_capacity(2 * BATCH),
                ..Queue::default()
            },
            batch: Batch::new(),
            candidates: Vec::new(),
            top: Top::new(settings.depth()),
            floor: Rank::of(if settings.depth() == 0 {
                Score::INFINITY
            } else {
                settings.min_score
            }),
            vectors: Vectors::default(),
            failure: None,
            settings,
        })
    }

    #[inline]
    fn enqueue(&mut self, doc: DocId) {
        if self.images.is_one_each() {
            return self.queue.images.push(doc);
        }
        match self.images.of(doc) {
            Ok(images) => self.queue.images.extend(images),
            Err(damage) => self.failure = Some(damage),
        }
        self.queue.docs.resize(self.queue.images.len(), doc);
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
        let most = self
            .queue
            .text_shares
            .iter()
            .fold(0.0, |most: Score, &share| most.max(share));
        Rank::of((self.floor.score - most - 1e-6) / (1.0 - weight).max(1e-9))
    }

    /// Sifts the first `len` images of the queue, and takes them off it.
    fn sift(&mut self, len: usize) {
        let floor = self.visual_floor();
        let Queue {
            images,
            docs,
            text_shares,
        } = &self.queue;
        self.settings
            .query
            .sieve
            .sift(&self.images, &images[..len], floor, &mut self.batch);
        for (slot, bound) in self.batch.survivors() {
            let text_share = text_shares.get(slot).copied().unwrap_or(0.0);
            let bound = self.blend(bound, text_share);
            if !bound.is_below(self.floor) {
                let (image, doc) = (images[slot], *docs.get(slot).unwrap_or(&images[slot]));
                self.candidates.push(Candidate {
                    bound,
                    doc,
                    image,
                    text_share,
                });
            }
        }
        let Queue {
            images,
            docs,
            text_shares,
        } = &mut self.queue;
        images.drain(..len);
        docs.drain(..len.min(docs.len()));
        text_shares.drain(..len.min(text_shares.len()));
        if self.candidates.len() >= BATCH.max(self.settings.depth().saturating_mul(4)) {
            self.score_candidates();
        }
    }

    #[inline]
    fn sift_full_batches(&mut self) {
        while self.queue.images.len() >= BATCH {
            self.sift(BATCH);
        }
    }

    fn score_candidates(&mut self) {
        let mut candidates = BinaryHeap::from(std::mem::take(&mut self.candidates));
        while let Some(candidate) = candidates
            .pop()
            .filter(|best| !best.bound.is_below(self.floor))
        {
            if let Err(damage) = self.score(&candidate) {
                self.failure = Some(damage);
            }
        }
        candidates.clear();
        self.candidates = candidates.into_vec();
    }

    fn score(
        &mut self,
        &Candidate {
            bound,
            doc,
            image,
            text_share,
        }: &Candidate,
    ) -> tantivy::Result<()> {
        let value = self
            .groups
            .as_ref()
            .and_then(|groups| groups.of(doc))
            .map(Group::Value);
        let group = value.or((!self.images.is_one_each()).then_some(Group::Document(doc)));
        let held = group.and_then(|group| self.top.rank_of(&group));
        if held.is_some_and(|held| bound.is_below(held))
            || self.excluded.binary_search(&doc).is_ok()
        {
            return Ok(());
        }
        let query = self.settings.query.sieve.query();
        let visual = query.rank(|part| self.images.row(part, image), &mut self.vectors);
        if visual.score.is_nan() {
            return Err(self.images.damage("a signature is not valid"));
        }
        let rank = self.blend(visual, text_share);
        if !rank.is_below(self.floor) {
            let entry = Entry {
                rank,
                tie_break: self
                    .tie_breaks
                    .as_ref()
                    .and_then(|keys| keys.of(doc))
                    .unwrap_or(u64::MAX),
                address: DocAddress::new(self.ordinal, doc),
                image: image - self.images.of(doc)?.start,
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
        self.enqueue(doc);
        if self.settings.text_weight.is_some() {
            self.queue
                .text_shares
                .resize(self.queue.images.len(), self.settings.text_share(score));
        }
        self.sift_full_batches();
    }

    fn collect_block(&mut self, docs: &[DocId]) {
        if self.images.is_one_each() {
            self.queue.images.extend_from_slice(docs);
        } else {
            docs.iter().for_each(|&doc| self.enqueue(doc));
        }
        self.sift_full_batches();
    }

    fn harvest(mut self) -> Self::Fruit {
        self.sift(self.queue.images.len());
        self.score_candidates();
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        let finalists = self
            .top
            .into_entries()
            .map(|(entry, group)| match (group, &self.groups) {
                (Some(Group::Value(key)), Some(groups)) => Ok((entry, Some(groups.portable(key)?))),
                _ => Ok((entry, None)),
            });
        finalists.collect::<tantivy::Result<_>>().map(Finalists)
    }
}
