//! A segment's measurement of itself: how far must a search go to reach its true hits?
//!
//! One point can stand badly for several regions. A collage that matches by one of them may lie far
//! behind all other hits, where no search would see a sign of it. So a segment of images with several
//! regions searches exactly for some of its own images, and keeps the places of their hits.

use std::iter::zip;

use super::build::Partition;
use super::centroids::{Centroids, Probe};
use super::point;
use crate::score::pruner::{BATCH, Batch, Pruner};
use crate::score::{ImageQuery, Rank};
use crate::signature::Region;

const QUERIES: usize = 32;
const HITS: usize = 20;
/// How many images the depth of a hit is judged among.
const OTHERS: usize = 4096;
/// How many quantiles are kept, evenly spaced up to the greatest place.
pub(crate) const QUANTILES: usize = 200;

/// For whole images and then for single regions as queries: the quantiles of the widths at which the
/// hits lie, and those of their depths.
pub(crate) fn measure(partition: &Partition) -> Vec<u32> {
    let images = partition.images;
    let mut others = Centroids::new(partition.mean.len());
    (images.sample(OTHERS)).for_each(|image| others.push(&partition.point(image)));
    let mut quantiles = Vec::new();
    for is_part in [false, true] {
        let mut trials = Vec::new();
        for (turn, image) in images.sample(QUERIES).enumerate() {
            let regions = images.regions(image);
            let regions = Vec::from_iter(zip(regions.iter(), &regions.sizes).map(
                |(vector, &size)| Region {
                    size,
                    ..Region::whole(vector.to_vec())
                },
            ));
            let query =
                ImageQuery::of_kind(images.kind, &regions).and_then(|query| match is_part {
                    true => query.only_regions(&[turn % regions.len()]),
                    false => Ok(query),
                });
            trials.extend(query.map(|query| Trial {
                pruner: Pruner::new(query),
                own: image,
                hits: Vec::new(),
            }));
        }
        let (mut batch, mut first) = (Batch::new(), 0);
        for (columns, kept) in &images.sources {
            for some in kept.chunks(BATCH) {
                for trial in &mut trials {
                    trial
                        .pruner
                        .prune(&**columns, some, trial.threshold(), &mut batch);
                    trial.note(first, &batch);
                }
                first += some.len() as u32;
            }
        }
        let places = trials
            .iter()
            .flat_map(|trial| trial.places(partition, &others));
        let (widths, depths): (Vec<_>, Vec<_>) = places.unzip();
        for mut places in [widths, depths] {
            places.sort_unstable();
            let at = |step: usize| (step * places.len()).div_ceil(QUANTILES).checked_sub(1);
            quantiles.extend((1..=QUANTILES).map(|step| at(step).map_or(0, |at| places[at])));
        }
    }
    quantiles
}

/// One search for an image of the segment. Upper bounds stand in for scores.
struct Trial {
    pruner: Pruner,
    own: u32,
    /// The best first.
    hits: Vec<(f32, u32)>,
}

impl Trial {
    fn threshold(&self) -> Rank {
        Rank::of(self.hits.get(HITS - 1).map_or(0.0, |last| last.0.next_up()))
    }

    /// `first` is the number of the batch's first image.
    fn note(&mut self, first: u32, batch: &Batch) {
        let found = batch
            .survivors()
            .map(|(at, bound)| (bound.score, first + at as u32));
        self.hits.extend(found.filter(|hit| hit.1 != self.own));
        self.hits.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.hits.truncate(HITS);
    }

    /// For each hit: how many images the nearer cells hold, and about how many have a nearer point.
    fn places(&self, partition: &Partition, others: &Centroids) -> Vec<(u32, u32)> {
        let Some(point) = point::of_query(self.pruner.query()) else {
            return Vec::new();
        };
        let probe = Probe::new(&partition.centred(point));
        let mut hits = Centroids::new(others.dimensions);
        (self.hits.iter()).for_each(|hit| hits.push(&partition.point(hit.1)));
        let [to_hits, to_others, to_cells] =
            [&hits, others, &partition.centroids].map(|rows| rows.all_distances(&probe));
        let each = partition.images.len() / others.len() as u32;
        let places = zip(&self.hits, to_hits).map(|(hit, to_hit)| {
            let to_cell = to_cells[partition.cell_of(hit.1)];
            let nearer = (0..to_cells.len()).filter(|&cell| to_cells[cell] < to_cell);
            let width = nearer.map(|cell| partition.size(cell)).sum();
            // A single one may be chance, and would stand for many.
            let nearer = to_others.iter().filter(|&&other| other < to_hit).count() as u32;
            (width, nearer.saturating_sub(1) * each)
        });
        places.collect()
    }
}
