//! The long vectors of a picture and its segments, before any projection.

use std::iter::zip;
use std::ops::Range;

use ndarray::Array2;

use super::cells::{Cells, SEGMENTS};
use super::pyramid::Pyramid;
use super::tally::Tally;
use super::{color, texture};
use crate::picture::{Picture, PictureError};
use crate::signature::Region;
use crate::vision::extent::extents;

/// Where the colour histograms are in a vector.
pub(crate) const COLOR: Range<usize> = 0..total(&color::FAMILIES);
/// Where the texture histograms are.
pub(crate) const TEXTURE: Range<usize> = COLOR.end..COLOR.end + total(&texture::FAMILIES);
/// The whole vector, which ends with a histogram of places.
pub(crate) const ALL: Range<usize> = 0..TEXTURE.end + PLACES;

const PLACES: usize = 2 * 2 * 2;

/// The length of each family of features in order, and the spread that a fit scales it to.
#[cfg(feature = "eval")]
pub(crate) fn families() -> impl Iterator<Item = (usize, f64)> {
    let [colors, changes @ ..] = color::FAMILIES;
    let plain = changes
        .into_iter()
        .chain(texture::FAMILIES)
        .map(|len| (len, 1.0));
    [(colors, 1.5)]
        .into_iter()
        .chain(plain)
        .chain([(PLACES, 0.4)])
}

pub(crate) struct Features {
    /// The region of each label, if any cell has it. Their sizes add up to 1.
    pub segments: [Option<Region>; SEGMENTS],
    /// All of the picture but its mount.
    pub whole: Region,
    /// A grid of labels over the picture. The mount has none.
    pub labels: Array2<u8>,
    /// From 0 for a flat colour, to 1 for any photo.
    pub detail: f32,
}

impl Features {
    pub fn of(picture: &Picture) -> Result<Self, PictureError> {
        let pyramid = Pyramid::new(picture)?;
        let cells = Cells::new(&pyramid);
        let mut tally = Tally::new(&cells);
        color::count(&pyramid, &cells, &mut tally);
        texture::count(&pyramid, &mut tally);
        let [across, down] = &cells.places;
        tally.spread([across, down, down], [2, 2, 2], |[across, down, _]| {
            [2.0 * across.abs(), 2.0 * down.abs(), down + 0.5]
        });

        let mut weights = [0; SEGMENTS];
        for (&label, &weight) in zip(&cells.labels, &cells.weights) {
            weights[usize::from(label)] += weight;
        }
        let all = weights.iter().sum::<u32>() as f32;
        let mut sums = vec![0.0; ALL.end];
        for bins in &tally.bins {
            zip(&mut sums, bins).for_each(|(sum, bin)| *sum += bin);
        }
        let extents = extents(cells.labels.view(), SEGMENTS);
        let segments = std::array::from_fn(|label| {
            let weight = weights[label] as f32;
            let edges = within(pyramid.edges, extents[label]?.edges);
            Some(Region::within(
                flattened(&tally.bins[label], weight),
                weight / all,
                edges,
            ))
        });
        Ok(Self {
            segments,
            whole: Region::within(flattened(&sums, all), 1.0, pyramid.edges),
            detail: cells.detail(),
            labels: surrounded(&cells.labels, pyramid.edges),
        })
    }
}

/// Each bin's share of `weight`, to the power 3/8: a little of something then counts against none.
fn flattened(bins: &[f32], weight: f32) -> Vec<f32> {
    let flatten = |bin: &f32| {
        let quarter = (bin / weight).sqrt().sqrt();
        quarter * quarter.sqrt()
    };
    bins.iter().map(flatten).collect()
}

/// Turns edges in fractions of a box into fractions of what that box lies in.
fn within(outer: [f32; 4], inner: [f32; 4]) -> [f32; 4] {
    std::array::from_fn(|edge| {
        let (start, end) = (outer[edge % 2], outer[edge % 2 + 2]);
        start + inner[edge] * (end - start)
    })
}

/// Adds rows and columns of no label, until `labels` lie between these edges.
fn surrounded(labels: &Array2<u8>, [left, top, right, bottom]: [f32; 4]) -> Array2<u8> {
    const LONGEST: f32 = 512.0;
    let cells_along = |cells: usize, start: f32, end: f32| {
        let count = (cells as f32 / (end - start)).round().min(LONGEST);
        let cell = |at: usize| {
            (((at as f32 + 0.5) / count - start) / (end - start) * cells as f32).floor()
        };
        Vec::from_iter((0..count as usize).map(|at| cell(at) as isize as usize))
    };
    let rows = cells_along(labels.nrows(), top, bottom);
    let columns = cells_along(labels.ncols(), left, right);
    Array2::from_shape_fn((rows.len(), columns.len()), |(y, x)| {
        *labels.get((rows[y], columns[x])).unwrap_or(&u8::MAX)
    })
}

const fn total(lengths: &[usize]) -> usize {
    match lengths {
        [] => 0,
        [first, rest @ ..] => *first + total(rest),
    }
}
