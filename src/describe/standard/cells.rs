//! Which segment each cell is in, and how much it counts.

use ndarray::{Array2, Axis, Zip, stack};

use super::pyramid::Pyramid;
use crate::vision::kmeans::k_means;
use crate::vision::window::{blur, halve, map_windows, squared_slope};

/// The most segments that a picture is cut into.
pub(super) const SEGMENTS: usize = 4;
const ROUNDS: usize = 8;

/// A cell with this mean slope, or more, counts in full.
const FULL_SLOPE: f32 = 0.03;
/// A picture with no steeper cell is more or less flat.
const FAINT_SLOPE: f32 = 0.01;
/// What a cell with no detail counts.
const PLAIN: f32 = 0.15;
/// What a cell of white or of the backdrop counts, on top of that.
const BLANK: f32 = 0.1;
/// The weight of a cell that counts in full. Sums of integers do not depend on their order.
const FULL: f32 = 4096.0;

pub(super) struct Cells {
    pub labels: Array2<u8>,
    /// Detail and nearness to the centre raise a weight, so that a backdrop counts for little.
    pub weights: Array2<u32>,
    /// Across and down from the centre, in sides of the picture.
    pub places: [Array2<f32>; 2],
    /// The mean slope of the luma around each cell.
    pub slopes: Array2<f32>,
}

impl Cells {
    pub fn new(pyramid: &Pyramid) -> Self {
        let [y, i, q] = pyramid.coarse.planes();
        let (height, width) = y.dim();
        let slopes = map_windows(
            [&pyramid.fine.y],
            #[inline(always)]
            |[window]| squared_slope(window).sqrt(),
        );
        let slopes = blur(&halve(&halve(&slopes)));
        let offset =
            |at: usize, side: usize| (2.0 * at as f32 + 1.0 - side as f32) / (2 * side) as f32;
        let across = Array2::from_shape_fn(y.dim(), |(_, x)| offset(x, width));
        let down = Array2::from_shape_fn(y.dim(), |(y, _)| offset(y, height));

        let mut weights = Zip::from(y)
            .and(&slopes)
            .and(&across)
            .and(&down)
            .map_collect(|&luma, &slope, &across, &down| {
                let detail = PLAIN + (1.0 - PLAIN) * (slope / FULL_SLOPE).min(1.0);
                let ink = ink(0.99 - luma);
                let centrality = 1.0 - 0.7 * (across * across + down * down);
                let centrality = centrality * centrality;
                (FULL * detail * ink * centrality * centrality) as u32
            });

        if let Some([luma, in_phase, quadrature]) = pyramid.backdrop {
            Zip::from(&mut weights)
                .and(y)
                .and(i)
                .and(q)
                .for_each(|weight, y, i, q| {
                    let distance = (y - luma).abs() + (i - in_phase).abs() + (q - quadrature).abs();
                    *weight = ((*weight as f32 * ink(distance - 0.02)) as u32).max(1);
                });
        }

        let (i, q, texture, height_cue) = (i * 2.0, q * 3.0, slopes.sqrt() * 1.5, &down * 0.15);
        let points = stack![Axis(0), *y, i, q, texture, height_cue];
        let points = points
            .to_shape((5, height * width))
            .expect("the size is the same");
        let labels = k_means(points.t(), SEGMENTS, ROUNDS);
        Self {
            labels: Array2::from_shape_vec(y.dim(), labels).expect("each cell has a label"),
            weights,
            places: [across, down],
            slopes,
        }
    }

    /// From 0 for a flat colour, to 1 once some cell has an edge that a person would see.
    pub fn detail(&self) -> f32 {
        (self.slopes.fold(0.0, |most, &slope| slope.max(most)) / FAINT_SLOPE).min(1.0)
    }
}

/// What a cell counts, by how far its colour is from a blank one.
fn ink(distance: f32) -> f32 {
    (distance / 0.05).clamp(BLANK, 1.0)
}
