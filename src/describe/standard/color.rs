//! Histograms of colours, and of how they change from place to place.

use super::cells::Cells;
use super::pyramid::Pyramid;
use super::tally::{Tally, rank};
use super::texture::rough_log2;
use crate::vision::window::{Window, gradient, map_windows, mean, squared_slope};

/// The lengths of the families that [`count`] adds, in order.
pub(super) const FAMILIES: [usize; 6] = [4 * 9 * 7, 5 * 5 * 3, EDGES, SPOTS, EDGES, SPOTS];

const EDGES: usize = 4 * 3 * 3 * 2;
const SPOTS: usize = 5 * 5 * 3;

pub(super) fn count(pyramid: &Pyramid, cells: &Cells, tally: &mut Tally) {
    tally.spread(pyramid.middle.planes(), [4, 9, 7], |[y, i, q]| {
        let [i, q] = tint(y, i, q);
        [y * 4.0 - 0.5, i * 6.0 + 4.0, q * 4.5 + 3.0]
    });
    let [y, i, q] = pyramid.coarse.planes();
    let tints = [0, 1].map(|axis| {
        ndarray::Zip::from(y)
            .and(i)
            .and(q)
            .map_collect(|&y, &i, &q| tint(y, i, q)[axis])
    });
    tally.spread(
        [&tints[0], &tints[1], &cells.slopes],
        [5, 5, 3],
        |[i, q, slope]| {
            [
                i * 3.6 + 2.0,
                q * 3.6 + 2.0,
                (rough_log2(slope + 0.004) + 6.8) * 0.7,
            ]
        },
    );
    for scale in [&pyramid.middle, &pyramid.coarse] {
        tally.count(&map_windows(scale.planes(), edge), EDGES);
        tally.count(&map_windows(scale.planes(), spot), SPOTS);
    }
}

/// I and Q with the shading taken out, squeezed into −1…1 so that the common, dull colours spread.
#[inline(always)]
fn tint(y: f32, i: f32, q: f32) -> [f32; 2] {
    let light = y + 0.25;
    [i / (i.abs() + 0.35 * light), q / (q.abs() + 0.15 * light)]
}

/// How steep each channel is, and whether the lighter side is the warmer.
#[inline(always)]
fn edge([y, i, q]: [Window; 3]) -> u8 {
    let ([y_across, y_down], [i_across, i_down]) = (gradient(y), gradient(i));
    let agreement = rank(y_across * i_across + y_down * i_down, [1e-7]);
    let i = rank(
        squared_slope(i),
        [0.004 * 0.004, 0.01 * 0.01, 0.025 * 0.025],
    );
    let q = rank(squared_slope(q), [0.003 * 0.003, 0.008 * 0.008]);
    let y = rank(squared_slope(y), [0.015 * 0.015, 0.05 * 0.05]);
    (((i * 3 + q) * 3 + y) * 2 + agreement) as u8
}

/// How a place differs from its surroundings in each channel.
#[inline(always)]
fn spot([y, i, q]: [Window; 3]) -> u8 {
    let y = rank(y[1][1] - mean(y), [-0.033, -0.008, 0.008, 0.033]);
    let i = rank(i[1][1] - mean(i), [-0.009, -0.0025, 0.0025, 0.009]);
    let q = rank(q[1][1] - mean(q), [-0.002, 0.002]);
    ((y * 5 + i) * 3 + q) as u8
}
