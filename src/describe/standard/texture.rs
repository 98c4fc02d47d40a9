//! Histograms of the luma's local patterns. They are blind to colour and to mirroring.

use std::sync::LazyLock;

use ndarray::Array2;

use super::pyramid::Pyramid;
use super::tally::{Tally, rank};
use crate::vision::ROUNDER;
use crate::vision::window::{Window, blur, gradient, halve, map_windows, squared_slope};

/// The lengths of the families that [`count`] adds, in order.
pub(super) const FAMILIES: [usize; 6] =
    [2 * PATTERNS, 2 * PATTERNS, SHAPES, SHAPES, SHAPES, GRAINS];

/// The sets of eight neighbours, counting those that are mirror images as one.
const PATTERNS: usize = 84;
/// A neighbour within this of a pixel is neither lighter nor darker.
const LEAST_STEP: f32 = 0.012;
const SHAPES: usize = 5 * 3 * 3 + 1;
const GRAIN_GRID: [usize; 3] = [4, 3, 5];
const GRAINS: usize = GRAIN_GRID[0] * GRAIN_GRID[1] * GRAIN_GRID[2];

/// The rows and columns of the neighbours, once round from the right.
const RING: [(usize, usize); 8] = [
    (1, 2),
    (0, 2),
    (0, 1),
    (0, 0),
    (1, 0),
    (2, 0),
    (2, 1),
    (2, 2),
];

/// The pattern of each set of neighbours, whose bits are in the order of [`RING`].
static PATTERN_OF: LazyLock<[u8; 256]> = LazyLock::new(|| {
    let least_image = |set: u8| {
        let flipped = set.reverse_bits().rotate_left(1);
        (set.min(set.rotate_left(4))).min(flipped.min(flipped.rotate_left(4)))
    };
    std::array::from_fn(|set| {
        let earlier = 0..least_image(set as u8);
        earlier.filter(|&other| least_image(other) == other).count() as u8
    })
});

pub(super) fn count(pyramid: &Pyramid, tally: &mut Tally) {
    let scales = [&pyramid.fine.y, &pyramid.middle.y, &pyramid.coarse.y];
    for luma in &scales[..2] {
        for sign in [1.0, -1.0] {
            let sets = map_windows(
                [luma],
                #[inline(always)]
                |[window]| lighter_neighbours(window, sign),
            );
            tally.count_as(&sets, PATTERNS, &PATTERN_OF);
        }
    }
    for luma in scales {
        let shapes = map_windows(
            [&blur(luma)],
            #[inline(always)]
            |[window]| shape(window),
        );
        tally.count(&shapes, SHAPES);
    }
    tally.spread(
        structure_tensor(&pyramid.middle.y).each_ref(),
        GRAIN_GRID,
        grain,
    );
}

/// Half of a local ternary pattern. With a `sign` of −1, the darker neighbours.
#[inline(always)]
fn lighter_neighbours(window: Window, sign: f32) -> u8 {
    // Bits that are added as floats stay in wide lanes, which is twice as fast.
    let bit = |bit: usize| {
        let (row, column) = RING[bit];
        let is_lighter = (window[row][column] - window[1][1]) * sign > LEAST_STEP;
        if is_lighter {
            f32::from(1u8 << bit)
        } else {
            0.0
        }
    };
    let set = (bit(0) + bit(1)) + (bit(2) + bit(3)) + ((bit(4) + bit(5)) + (bit(6) + bit(7)));
    (set + ROUNDER).to_bits() as u8
}

/// Whether the luma is a peak, ridge, saddle, valley or pit; how much it bends against its slope;
/// and how much outright. The last code is for a flat place.
#[inline(always)]
fn shape(window: Window) -> u8 {
    let [above, level, below] = window;
    let across = level[0] + level[2] - 2.0 * level[1];
    let down = above[1] + below[1] - 2.0 * level[1];
    let twist = ((above[0] + below[2]) - (above[2] + below[0])) / 2.0;
    let bowl = across + down;
    let saddle = (across - down) * (across - down) + twist * twist;
    // All are squares, and keep their signs.
    let (bend, slope) = (bowl * bowl + saddle, squared_slope(window));
    let kind = rank(
        bowl * bowl.abs(),
        [-4.0 * saddle, -0.25 * saddle, 0.25 * saddle, 4.0 * saddle],
    );
    let against_slope = rank(bend, [0.4 * slope, 3.6 * slope]);
    let code = (kind * 3 + against_slope) * 3 + rank(bend, [0.015 * 0.015, 0.05 * 0.05]);
    let is_flat = bend + slope < 0.0055 * 0.0055;
    (if is_flat { SHAPES as u32 - 1 } else { code }) as u8
}

/// Around each cell, the means of the gradient's `x²`, `y²` and `x·y`.
fn structure_tensor(middle: &Array2<f32>) -> [Array2<f32>; 3] {
    fn mean_of(middle: &Array2<f32>, term: impl Fn([f32; 2]) -> f32) -> Array2<f32> {
        let terms = map_windows(
            [middle],
            #[inline(always)]
            |[window]| term(gradient(window)),
        );
        blur(&halve(&terms))
    }
    [
        mean_of(middle, |[x, _]| x * x),
        mean_of(middle, |[_, y]| y * y),
        mean_of(middle, |[x, y]| x * y),
    ]
}

/// How much the edges agree in direction, how strong they are, and how far from upright they lie.
#[inline(always)]
fn grain([xx, yy, xy]: [f32; 3]) -> [f32; 3] {
    let (cosine, sine, strength) = (xx - yy, 2.0 * xy, xx + yy);
    let coherence = (cosine * cosine + sine * sine).sqrt() / (strength + 2e-5);
    let tilt = cosine / (cosine.abs() + sine.abs() + 1e-7);
    [
        coherence * 3.6 - 0.5,
        (rough_log2(strength + 1e-5) + 13.5) * 0.3,
        2.0 - 2.0 * tilt,
    ]
}

/// Within 0.09 of the logarithm, and the same on every platform.
#[inline(always)]
pub(super) fn rough_log2(value: f32) -> f32 {
    value.to_bits() as i32 as f32 / (1 << 23) as f32 - 127.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mirror_images_have_one_pattern() {
        let pattern = |window| PATTERN_OF[usize::from(lighter_neighbours(window, 1.0))];
        for set in 0..=255u8 {
            let mut window = Window::default();
            for (bit, (row, column)) in RING.into_iter().enumerate() {
                window[row][column] = f32::from(set >> bit & 1);
            }
            assert_eq!(lighter_neighbours(window, 1.0), set);
            assert_eq!(pattern(window), pattern([window[2], window[1], window[0]]));
            assert_eq!(pattern(window), pattern(window.map(|[a, b, c]| [c, b, a])));
        }
        // By Burnside's lemma, there are (256 + 32 + 32 + 16) / 4.
        assert_eq!(usize::from(PATTERN_OF[255]) + 1, PATTERNS);
    }

    #[test]
    fn shapes_of_simple_surfaces() {
        let kind = |height: fn(f32, f32) -> f32| {
            shape([-1.0, 0.0, 1.0].map(|y| [-1.0, 0.0, 1.0].map(|x| height(x, y)))) / 9
        };
        assert_eq!(kind(|x, y| -x * x - y * y), 0);
        assert_eq!(kind(|x, _| -x * x), 1);
        assert_eq!(kind(|x, y| x * y), 2);
        assert_eq!(kind(|_, y| y * y), 3);
        assert_eq!(kind(|x, y| x * x + y * y), 4);
        assert_eq!(kind(|_, _| 0.5), 5);
    }
}
