//! The source of an approximate search: it offers the images that a segment's inverted file puts nearest.
//!
//! Each search finds for itself how wide and how deep its [`Walk`] must go. Its best hits so far show how
//! far along each order a hit tends to lie. By Markov's inequality, the share of the hits beyond a place
//! `n` is at most their mean squared place over `n²`. The search goes on until that is within a third of
//! the share that it may miss: one third is for the width, one for the depth, and one for the hits that it
//! has not seen and so could not count.
//!
//! Where an order says little about the score, the hits are spread all along it, and the search grows
//! until reading every match costs less. Then it does that.

use std::iter::zip;

use tantivy::query::Weight;

use super::passing::Passing;
use super::walk::Walk;
use super::{CandidateSource, Exhaustive};
use crate::ivf::{self, BLOCK};
use crate::score::ImageQuery;
use crate::search::matches::Matches;
use crate::search::scan::Scan;
use crate::signature::record::RecordLayout;
use crate::store::{InvertedFile, SegmentImages};

/// The fewest and the most hits that a search judges by.
const FEWEST_HITS: usize = 20;
const MOST_HITS: usize = 64;
/// Fewer matches than this take less time to score than the centroids take to compare.
const FEWEST_MATCHES: u32 = 1024;
/// Going this much further than is needed now often saves a round.
const HEADROOM: f32 = 1.2;
/// The first round opens this many cells for each unit of reach, and estimates at least this many images
/// for each one that it scores.
const FIRST_CELLS: f32 = 4.0;
const FIRST_CHOICE: f32 = 10.0;

pub(super) struct Nearby<'a> {
    point: Vec<f32>,
    /// Whether the query has at most half as many regions as an image can.
    is_part: bool,
    missable: f32,
    /// The filter, if it can still be asked.
    weight: Option<&'a dyn Weight>,
}

impl<'a> Nearby<'a> {
    pub fn new(query: &ImageQuery, recall: f32, weight: Option<&'a dyn Weight>) -> Option<Self> {
        let regions = query
            .sought_regions()?
            .1
            .iter()
            .filter(|&&weight| weight > 0.0);
        Some(Self {
            point: ivf::of_query(query)?,
            is_part: 2 * regions.count() <= query.needs().metric.max_regions(),
            missable: 1.0 - recall,
            weight,
        })
    }

    /// Says whether it has found enough. If not, scoring every match is now the cheaper way.
    fn search(
        &self,
        file: &InvertedFile,
        passing: &mut Passing,
        scan: &mut Scan,
    ) -> tantivy::Result<bool> {
        let (all, thinning) = (scan.images().len() as f32, passing.thinning());
        let reach = (3.0 / self.missable).sqrt();
        let least = file.needed_in_trial(self.is_part, 1.0 - self.missable / 2.0);
        let hits = scan.shortlist.depth().min(MOST_HITS) as f32;
        let (costs, least_depth) = (
            Costs::of(scan.images(), thinning),
            hits.max(least[1] as f32 / thinning),
        );
        // The first round only has to find hits that are fair to judge by.
        let mut depth = (hits * reach).max(least_depth);
        let cells = FIRST_CELLS * reach * all / file.centroids.len() as f32;
        let choice = if costs.reads_codes { FIRST_CHOICE } else { 2.0 };
        let mut width = cells.max(choice * depth * thinning).max(least[0] as f32);

        let mut walk = Walk::new(file, &self.point, costs.reads_codes);
        loop {
            width = width.min(all);
            // It gives up at two thirds of the cost of reading every match in order, and not by a guess
            // at their number.
            while width * costs.opening + depth * costs.scoring
                > passing.count as f32 * costs.scoring / 3.0
            {
                if !passing.walk(scan.images())? {
                    return Ok(false);
                }
            }
            let offered = walk.images.len();
            walk.advance([width as usize, depth as usize], passing, scan.images())?;
            scan.offer(walk.images[offered..].iter().copied())?;
            scan.flush()?;

            let (had_width, had_depth) = (walk.width as f32, walk.depth() as f32);
            let Some([needed_width, needed_depth]) =
                spread(&walk, scan).map(|both| both.map(|one| one * reach))
            else {
                (width, depth) = (2.0 * width.max(had_width), 2.0 * depth.max(had_depth));
                continue;
            };
            let (is_wide, is_deep) = (
                needed_width.min(all) <= had_width,
                needed_depth <= had_depth,
            );
            if is_wide && (is_deep || walk.is_exhausted()) {
                return Ok(true);
            }
            if !is_wide {
                width = HEADROOM * needed_width;
            }
            if costs.reads_codes {
                depth = (HEADROOM * needed_depth).max(least_depth);
            }
        }
    }
}

impl CandidateSource for Nearby<'_> {
    fn feed(&self, matches: Matches, scan: &mut Scan) -> tantivy::Result<()> {
        let file = InvertedFile::open(scan.images())?;
        let Some(file) = file.filter(|_| matches.filter.cost() >= FEWEST_MATCHES.into()) else {
            return Exhaustive.feed(matches, scan);
        };
        let mut passing = Passing::of(matches, self.weight, scan.images())?;
        if !Costs::of(scan.images(), passing.thinning()).reads_codes {
            passing.walk(scan.images())?;
        }
        scan.shortlist.keep_at_least(FEWEST_HITS);
        if !self.search(&file, &mut passing, scan)? {
            passing.runs().try_for_each(|images| scan.offer(images))?;
        }
        scan.flush()
    }
}

/// What one image costs, in bytes that are read in order.
struct Costs {
    opening: f32,
    scoring: f32,
    /// If few images pass, their records cost less to read than the codes of all.
    reads_codes: bool,
}

impl Costs {
    /// Looking an image up among those that pass.
    const CHECKING: f32 = 12.0;

    /// One image in `thinning` passes the filter.
    fn of(images: &SegmentImages, thinning: f32) -> Self {
        // A record that is read by itself costs about twice its bytes.
        let scoring = 2.0 * RecordLayout::of(images.metric()).len as f32;
        let with_code = (ivf::block_len(ivf::dimensions(images.metric())) / BLOCK) as f32;
        let without_code = Self::CHECKING + scoring / thinning;
        Self {
            opening: with_code.min(without_code),
            scoring,
            reads_codes: with_code < without_code,
        }
    }
}

/// The root mean square of the widths and of the depths at which the best hits were found. There is none
/// while any image at all would be a hit.
fn spread(walk: &Walk, scan: &Scan) -> Option<[f32; 2]> {
    let step = scan.shortlist.best().count() / MOST_HITS + 1;
    let (mut squares, mut count) = ([0.0; 2], 0.0);
    for hit in scan.shortlist.best().step_by(step) {
        zip(&mut squares, walk.places_of(hit.image)?)
            .for_each(|(sum, at)| *sum += (at as f32).powi(2));
        count += 1.0;
    }
    (scan.shortlist.is_selective()).then(|| squares.map(|sum: f32| (sum / count).sqrt()))
}
