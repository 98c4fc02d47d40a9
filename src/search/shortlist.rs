//! The images of a segment that the sieve could not rule out.
//!
//! They wait, with their bounds, and are then scored best bound first: the floor rises at once, and
//! most never are.

use tantivy::columnar::Column;
use tantivy::fastfield::AliveBitSet;
use tantivy::{DocAddress, DocId, Score, SegmentOrdinal, SegmentReader};

use super::TopImages;
use super::keys::{self, Key, Keys};
use super::top::{Entry, Finalist, Top};
use crate::score::Rank;
use crate::score::sieve::BATCH;
use crate::signature::Part;
use crate::signature::record::Vectors;
use crate::store::SegmentImages;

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

pub(super) struct Shortlist {
    ordinal: SegmentOrdinal,
    alive: Option<AliveBitSet>,
    excluded: Vec<DocId>,
    tie_breaks: Option<Column<u64>>,
    groups: Option<Keys>,
    candidates: Vec<Candidate>,
    room: usize,
    top: Top<Group>,
    /// Nothing below this can be a hit.
    floor: Rank,
    vectors: Vectors,
}

impl Shortlist {
    /// `floor` is that of the segments that have been scanned, if they had enough hits.
    pub fn new(
        settings: &TopImages,
        ordinal: SegmentOrdinal,
        segment: &SegmentReader,
        excluded: Vec<DocId>,
        floor: Option<Rank>,
    ) -> tantivy::Result<Self> {
        let (tie_breaks, groups) = (settings.tie_break.as_deref(), settings.group.as_deref());
        let least = Rank {
            score: match settings.kept() {
                0 => Score::INFINITY,
                _ => settings.min_score,
            },
            tie: f32::NEG_INFINITY,
        };
        Ok(Self {
            ordinal,
            alive: segment.alive_bitset().cloned(),
            excluded,
            tie_breaks: tie_breaks.map_or(Ok(None), |name| keys::numbers(segment, name))?,
            groups: groups.map(|name| Keys::open(segment, name)).transpose()?,
            candidates: Vec::new(),
            room: BATCH.max(settings.kept().saturating_mul(PATIENCE)),
            top: Top::new(settings.kept()),
            floor: floor.unwrap_or(least),
            vectors: Vectors::default(),
        })
    }

    pub fn floor(&self) -> Rank {
        self.floor
    }

    /// The best that have been scored.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.top.entries()
    }

    /// Whether a document is neither deleted nor left out.
    #[inline]
    pub fn admits(&self, doc: DocId) -> bool {
        self.alive.as_ref().is_none_or(|alive| alive.is_alive(doc))
            && self.excluded.binary_search(&doc).is_err()
    }

    #[inline]
    pub fn add(&mut self, image: u32, bound: Rank, text_share: Score) {
        if !bound.is_below(self.floor) {
            self.candidates.push(Candidate {
                bound,
                image,
                text_share,
            });
        }
    }

    pub fn is_long(&self) -> bool {
        self.candidates.len() >= self.room
    }

    /// Scores the candidates. Only as many are sorted as it takes to drop the rest.
    pub fn settle(&mut self, settings: &TopImages, images: &SegmentImages) -> tantivy::Result<()> {
        let mut candidates = std::mem::take(&mut self.candidates);
        let (mut count, key) = (settings.kept(), |one: &Candidate| one.bound.key());
        while !candidates.is_empty() {
            count = count.saturating_mul(2).max(1);
            let start = candidates.len().saturating_sub(count);
            candidates.select_nth_unstable_by_key(start, key);
            candidates[start..].sort_unstable_by_key(key);
            for best in candidates.drain(start..).rev() {
                if !best.bound.is_below(self.floor) {
                    self.score(settings, images, &best)?;
                }
            }
            candidates.retain(|candidate| !candidate.bound.is_below(self.floor));
        }
        self.candidates = candidates;
        Ok(())
    }

    fn score(
        &mut self,
        settings: &TopImages,
        images: &SegmentImages,
        candidate: &Candidate,
    ) -> tantivy::Result<()> {
        let row = candidate.image;
        let (doc, image) = images.owner(row, 0)?;
        let value = self.groups.as_ref().and_then(|groups| groups.of(doc));
        let own = (!images.is_one_each()).then_some(Group::Document(doc));
        let group = value.map(Group::Value).or(own);
        let held = group.and_then(|group| self.top.rank_of(&group));
        if held.is_some_and(|held| candidate.bound.is_below(held)) || !self.admits(doc) {
            return Ok(());
        }
        let query = settings.query.sieve.query();
        let visual = query.rank(|part| images.row(part, row), &mut self.vectors);
        if visual.score.is_nan() {
            return Err(images.damage("a signature is not valid"));
        }
        let rank = settings.blend(visual, candidate.text_share);
        if !rank.is_below(self.floor) {
            let tie_break = self.tie_breaks.as_ref().and_then(|keys| keys.first(doc));
            let entry = Entry {
                rank,
                tie_break: tie_break.unwrap_or(u64::MAX),
                address: DocAddress::new(self.ordinal, doc),
                image,
                penalty: settings.penalty(images.row(Part::Gist, row)),
            };
            self.top.offer(entry, group);
            self.floor = self.top.floor().unwrap_or(self.floor);
        }
        Ok(())
    }

    pub fn finalists(self) -> tantivy::Result<Vec<Finalist>> {
        let finalists = self.top.into_entries().map(|(entry, group)| {
            let (Some(Group::Value(key)), Some(groups)) = (group, &self.groups) else {
                return Ok((entry, None));
            };
            Ok((entry, Some(groups.portable(key)?)))
        });
        finalists.collect()
    }
}
