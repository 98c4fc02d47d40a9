//! The search of one segment: from its matching documents, through the gate and the sieve, to the
//! shortlist.

use std::ops::Range;

use tantivy::collector::SegmentCollector;
use tantivy::query::Scorer;
use tantivy::{DocId, DocSet, Score, SegmentOrdinal, SegmentReader, TERMINATED, TantivyError};

use super::TopImages;
use super::collector::{Finalists, Harvest};
use super::gate::{FEWEST, Gate};
use super::shortlist::Shortlist;
use super::top::{Entry, Finalist, Standing};
use crate::score::Rank;
use crate::score::sieve::{BATCH, Batch};
use crate::store::SegmentImages;

/// How many consecutive images are offered at once.
const STRIDE: u32 = 4096;

/// The segment collector of [`TopImages`].
pub struct Scan {
    settings: TopImages,
    images: SegmentImages,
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
    shortlist: Shortlist,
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
        let shortlist = Shortlist::new(&settings, ordinal, segment, excluded, earlier.floor())?;
        let (mut gate, mut sample) = (settings.gate(), Vec::new());
        if let (Some(gate), Some(_)) = (&mut gate, earlier.floor()) {
            sample.extend(earlier.entries());
            gate.learn(&sample);
        }
        Ok(Self {
            settings,
            images,
            gate,
            earlier: sample,
            filter: None,
            runs: Vec::new(),
            queue: Vec::with_capacity(2 * BATCH),
            text_shares: Vec::new(),
            batch: Batch::new(),
            shortlist,
            failure: None,
        })
    }

    pub(super) fn blends_text(&self) -> bool {
        self.settings.text_weight.is_some()
    }

    pub(super) fn is_approximate(&self) -> bool {
        self.gate.is_some()
    }

    /// Makes the scan exact if that is faster for about this many documents.
    pub(super) fn expect(&mut self, docs: u32) {
        self.gate
            .take_if(|gate| (docs as usize) < FEWEST && !gate.has_cut());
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
        self.failure.map_or_else(|| self.shortlist.finalists(), Err)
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

    /// The visual rank below which no image in the queue can reach the floor.
    fn visual_floor(&self) -> Rank {
        let Some(weight) = self.settings.text_weight else {
            return self.shortlist.floor();
        };
        let most = self.text_shares.iter().copied().fold(0.0, Score::max);
        Rank::of((self.shortlist.floor().score - most - 1e-6) / (1.0 - weight).max(1e-9))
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
            let mut last = 0;
            gate.vet(|image| match self.images.owner(image, last) {
                Ok((doc, _)) => {
                    last = doc;
                    self.shortlist.admits(doc) && filter.doc() <= doc && filter.seek(doc) == doc
                }
                // Scoring it reports the damage.
                Err(_) => true,
            });
        }
        while (self.gate.as_mut()).is_some_and(|gate| gate.release(&mut self.queue)) {
            self.finish_queue();
            let mut hits =
                Vec::from_iter(self.earlier.iter().chain(self.shortlist.entries()).copied());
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
        self.settle();
    }

    /// Sifts up to a batch of images from the end of the queue, and takes them off it.
    fn sift(&mut self) {
        let start = self.queue.len().saturating_sub(BATCH);
        let (sieve, floor) = (&self.settings.query.sieve, self.visual_floor());
        sieve.sift(&self.images, &self.queue[start..], floor, &mut self.batch);
        for (slot, bound) in self.batch.survivors() {
            let text_share = self.text_shares.get(start + slot).copied().unwrap_or(0.0);
            let bound = self.settings.blend(bound, text_share);
            self.shortlist
                .add(self.queue[start + slot], bound, text_share);
        }
        self.queue.truncate(start);
        self.text_shares.truncate(start);
        if self.shortlist.is_long() {
            self.settle();
        }
    }

    fn settle(&mut self) {
        if let Err(damage) = self.shortlist.settle(&self.settings, &self.images) {
            self.failure = Some(damage);
        }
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
