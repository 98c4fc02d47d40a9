//! The source of an approximate search: it offers the images whose binary code lies within some
//! Hamming radius of the query's.
//!
//! The radius is learned as the scan goes. The best hits so far are a sample of the images that could
//! still become hits, so the radius stays some way beyond their distances. Where codes say little about
//! the score, as for some crops, those distances are spread out and the radius is wide.
//!
//! Images wait until there are many, and are then offered in rounds, the nearest first. That shrinks
//! the radius before most of them have been read. Once there is a radius, a filter that most documents
//! pass need only be asked about the images inside it.

use std::cmp::Reverse;
use std::ops::Range;

use tantivy::query::Scorer;
use tantivy::{COLLECT_BLOCK_BUFFER_LEN, DocId, DocSet, TERMINATED};

use super::waiting::{REFUSED, Waiting};
use super::{CandidateSource, Exhaustive};
use crate::score::Rank;
use crate::score::hamming::QueryCode;
use crate::search::matches::Matches;
use crate::search::scan::Scan;

/// The fewest hits to learn a radius from.
const SAMPLE: usize = 20;
/// How many images may wait, and about how many of them the first round offers.
const ROOM: usize = 120_000;
const FIRST_ROUND: usize = 256;
/// How many images wait for a first radius while a wide filter has to be asked about every document.
/// The room then grows fourfold each time that it is emptied.
const FIRST_ROOM: usize = 7_500;
/// Fewer images than this take less time to search exactly than to learn from.
const FEWEST: usize = 2_048;
/// How many consecutive images have their distances worked out at once.
const STRIDE: u32 = 4096;

/// Where one document in this many matches, reading every code costs less than finding every match.
const DENSE: u32 = 8;
/// How many matches that is judged by.
const PROBE: u32 = 256;

/// Hits that were found by their distance understate it, by about this many standard deviations.
const BIAS: f32 = 0.6;
/// The least standard deviation, over that of unrelated images. Hits that are all shots of one burst
/// say too little of how others might differ.
const LEAST_SPREAD: f32 = 0.55;

pub(super) struct Prefilter<'a> {
    query: &'a QueryCode,
    /// How many standard deviations above the hits' mean the radius lies.
    reach: f32,
    radius: Option<u8>,
    /// The rank and the distance of the best hits of earlier segments.
    earlier: Vec<(Rank, u8)>,
    waiting: Waiting,
    room: usize,
}

impl CandidateSource for Prefilter<'_> {
    fn depth(&self, wanted: usize) -> usize {
        wanted.max(SAMPLE)
    }

    fn feed(&mut self, matches: Matches, scan: &mut Scan) -> tantivy::Result<()> {
        let codes = scan.images().binary_codes()?;
        self.learn(&codes, scan);
        self.room = ROOM;
        if self.radius.is_none() && (matches.filter.size_hint() as usize) < FEWEST {
            Exhaustive.feed(matches, scan)?;
        } else if matches.is_all() {
            self.feed_all(matches.docs, None, &codes, scan)?;
        } else {
            self.feed_matches(matches, &codes, scan)?;
        }
        self.earlier = self.sample(&codes, scan);
        Ok(())
    }
}

impl<'a> Prefilter<'a> {
    pub fn new(query: &'a QueryCode, recall: f32) -> Self {
        Self {
            query,
            // The quantile of a logistic distribution of unit variance.
            reach: (recall / (1.0 - recall)).ln() * 0.55 + BIAS,
            radius: None,
            earlier: Vec::new(),
            waiting: Waiting::default(),
            room: ROOM,
        }
    }

    /// Goes from match to match, until they prove dense enough for [`Self::feed_all`].
    fn feed_matches(
        &mut self,
        mut matches: Matches,
        codes: &[u8],
        scan: &mut Scan,
    ) -> tantivy::Result<()> {
        let (mut block, mut runs, mut seen) = ([0; COLLECT_BLOCK_BUFFER_LEN], Vec::new(), 0);
        while let Some(next) = matches.peek() {
            if seen >= PROBE && seen >= (next - matches.docs.start) / DENSE {
                if self.radius.is_some() {
                    self.release(None, codes, scan)?;
                    let rest = next..matches.docs.end;
                    return self.feed_all(rest, Some(&mut *matches.filter), codes, scan);
                }
                self.room = self.room.min(FIRST_ROOM);
            }
            runs.clear();
            for &doc in matches.next_block(&mut block) {
                runs.push(scan.images().of(doc)?);
            }
            self.waiting.add(self.query, codes, &runs);
            if self.waiting.len() >= self.room {
                self.release(None, codes, scan)?;
            }
            seen += COLLECT_BLOCK_BUFFER_LEN as u32;
        }
        self.release(None, codes, scan)
    }

    /// Reads the code of every image of `docs`, and asks `filter` only about those within the radius.
    fn feed_all(
        &mut self,
        docs: Range<DocId>,
        mut filter: Option<&mut (dyn Scorer + 'static)>,
        codes: &[u8],
        scan: &mut Scan,
    ) -> tantivy::Result<()> {
        let Range { mut start, end } = scan.images().of_all(docs)?;
        while start < end {
            let stop = end.min(start.saturating_add(STRIDE));
            (self.waiting).add(self.query, codes, std::slice::from_ref(&(start..stop)));
            if self.waiting.len() >= self.room {
                self.release(filter.as_deref_mut(), codes, scan)?;
            }
            start = match filter.as_ref().map(|filter| filter.doc()) {
                None => stop,
                Some(TERMINATED) => end,
                Some(next) => stop.max(scan.images().of(next)?.start),
            };
        }
        self.release(filter, codes, scan)
    }

    /// Offers the waiting images that are within the radius and pass `filter`, and drops the rest.
    fn release(
        &mut self,
        filter: Option<&mut (dyn Scorer + 'static)>,
        codes: &[u8],
        scan: &mut Scan,
    ) -> tantivy::Result<()> {
        // The filter cannot go back, so no image past this passes, should the radius grow.
        let mut asked = REFUSED - 1;
        if let Some(filter) = filter {
            asked = self.radius.map_or(asked, |radius| radius.min(asked));
            let mut last = 0;
            self.waiting.refuse(asked, |image| {
                // Scoring an image that has no document reports the damage.
                let Ok((doc, _)) = scan.images().owner(image, last) else {
                    return true;
                };
                last = doc;
                scan.shortlist.admits(doc) && filter.doc() <= doc && filter.seek(doc) == doc
            });
        }
        let (mut least, mut count, mut round) = (0, FIRST_ROUND, Vec::new());
        while let radius = self.radius.map_or(asked, |radius| radius.min(asked))
            && least <= radius
            && self.waiting.len() > 0
        {
            let greatest = match self.waiting.len() {
                ..FEWEST => radius,
                _ => self.waiting.quantile(count).clamp(least, radius),
            };
            (self.waiting).each(least, greatest, |_, image| round.push(image));
            scan.offer(round.drain(..))?;
            scan.flush()?;
            self.learn(codes, scan);
            (least, count) = (greatest + 1, count.saturating_mul(4));
        }
        if self.waiting.len() >= self.room {
            self.room = ROOM.min(self.room * 4);
        }
        self.waiting.clear();
        Ok(())
    }

    /// The rank and the distance of the best hits so far.
    fn sample(&self, codes: &[u8], scan: &Scan) -> Vec<(Rank, u8)> {
        let own = scan.shortlist.best();
        let own = own.map(|hit| (hit.rank, self.query.distance_of(codes, hit.image)));
        let mut hits = Vec::from_iter(self.earlier.iter().copied().chain(own));
        hits.sort_by_key(|(rank, _)| Reverse(rank.key()));
        hits.truncate(scan.shortlist.depth());
        hits
    }

    /// Sets the radius, once there are as many hits as are wanted.
    fn learn(&mut self, codes: &[u8], scan: &Scan) {
        if !scan.shortlist.is_full() {
            return;
        }
        let hits = self.sample(codes, scan);
        let mean_of = |value: &dyn Fn(f32) -> f32| {
            let values = hits.iter().map(|&(_, distance)| value(distance.into()));
            values.sum::<f32>() / hits.len() as f32
        };
        let mean = mean_of(&|distance| distance);
        let spread = mean_of(&|distance| (distance - mean).powi(2)).sqrt();
        let spread = spread.max(LEAST_SPREAD * self.query.noise());
        self.radius = Some((mean + self.reach * spread) as u8);
    }
}
