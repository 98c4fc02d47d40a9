//! Laying one thumbnail over another, so that a crop or a mirror image falls on its source.

use crate::signature::thumbnail::Thumbnail;
use crate::vision::cosines::{Axis, Square, add_scaled, draw};

/// The most that may be cut from one edge of a picture.
const DEEPEST_CUT: f32 = 0.25;

/// A step below this share of a drawn pixel ends the search at one level of detail.
const SETTLED: f32 = 0.06;
/// So does a step that leaves more than this share of the misfit.
const STALLED: f32 = 0.75;
const MOST_STEPS: usize = 8;

/// What is left out at each edge, in widths of the blur: a frame that one picture has and the other
/// has lost would otherwise smear into view.
const MARGIN: f32 = 0.6;

/// The four cuts, then an offset, a gain and a bend that take up any change of tone.
pub(super) const UNKNOWNS: usize = 7;

/// The part that two pictures have in common.
#[derive(Clone, Copy)]
pub(super) struct Overlay<'a> {
    pub thumbnails: [&'a Thumbnail; 2],
    is_mirrored: bool,
    /// The shares cut from the left, right, top and bottom: of the first picture if positive, and of
    /// the second if negative.
    cuts: [f32; 4],
}

impl<'a> Overlay<'a> {
    pub fn new(thumbnails: [&'a Thumbnail; 2], is_mirrored: bool) -> Self {
        Self {
            thumbnails,
            is_mirrored,
            cuts: [0.0; 4],
        }
    }

    /// Whether both pictures show the same frame.
    pub fn is_uncut(&self) -> bool {
        self.cuts.iter().all(|cut| cut.abs() < 0.01)
    }

    /// Where the common part starts and ends in one picture, across and down, in shares of its sides.
    /// A mirrored picture has them from right to left.
    pub fn spans(&self, picture: usize) -> [[f32; 2]; 2] {
        let sign = [1.0, -1.0][picture];
        let [left, right, top, bottom] = self.cuts.map(|cut| (sign * cut).max(0.0));
        let across = match self.is_mirrored && picture == 1 {
            true => [1.0 - left, right],
            false => [left, 1.0 - right],
        };
        [across, [top, 1.0 - bottom]]
    }

    /// How to draw the common part from each picture, across and down, both equally sharp.
    #[inline(always)]
    pub fn axes<const F: usize, const N: usize>(&self, picture: usize) -> [Axis<F, N>; 2] {
        let [left, right, top, bottom] = self.cuts;
        let is_mirrored = self.is_mirrored && picture == 1;
        [
            axis([left, right], picture, is_mirrored),
            axis([top, bottom], picture, false),
        ]
    }

    /// The luma of the common part in each picture, from `F` cosines at `N` steps.
    #[inline(always)]
    pub fn luma<const F: usize, const N: usize>(&self) -> [Square<N>; 2] {
        let mut windows = [[[0.0; N]; N]; 2];
        for (picture, window) in windows.iter_mut().enumerate() {
            let [across, down] = self.axes::<F, N>(picture);
            *window = draw(&self.thumbnails[picture].luma, &across, &down);
        }
        windows
    }

    /// Improves the cuts for as long as that pays. Gives 1 less the correlation at the last look.
    #[inline(always)]
    pub fn settle<const F: usize, const N: usize>(&mut self) -> f32 {
        let mut misfit = f32::INFINITY;
        for _ in 0..MOST_STEPS {
            let mut windows = self.luma::<F, N>();
            for window in &mut windows {
                standardise(window.as_flattened_mut());
            }
            let ([one, other], before) = (&windows, misfit);
            misfit = 1.0 - dot(one.as_flattened(), other.as_flattened()) / (N * N) as f32;
            if misfit > STALLED * before {
                break;
            }
            let step = gauss_newton_step(one, other, MARGIN / F as f32);
            for (cut, step) in self.cuts.iter_mut().zip(step) {
                *cut = (*cut + 0.9 * step).clamp(-DEEPEST_CUT, DEEPEST_CUT);
            }
            if step[..4].iter().all(|step| step.abs() < SETTLED / N as f32) {
                break;
            }
        }
        misfit
    }
}

#[inline(always)]
fn axis<const F: usize, const N: usize>(
    cuts: [f32; 2],
    picture: usize,
    is_mirrored: bool,
) -> Axis<F, N> {
    let span = |sign: f32| ((sign * cuts[0]).max(0.0), 1.0 - (sign * cuts[1]).max(0.0));
    let spans = [span(1.0), span(-1.0)];
    let shortest = (spans[0].1 - spans[0].0).min(spans[1].1 - spans[1].0);
    let (start, end) = spans[picture];
    let blur = (end - start) / shortest;
    let margin = (end - start) * MARGIN / F as f32;
    let (start, end) = (start + margin, end - margin);
    let (start, end) = if is_mirrored {
        (1.0 - start, 1.0 - end)
    } else {
        (start, end)
    };
    Axis::new(start, end, blur)
}

/// The least-squares change of the unknowns that brings `one` to `other`, as in Lucas and Kanade's
/// registration, with the slopes of both.
#[inline(always)]
fn gauss_newton_step<const N: usize>(
    one: &Square<N>,
    other: &Square<N>,
    margin: f32,
) -> [f32; UNKNOWNS] {
    // Flat, so that a neighbour is a fixed step away. The outer ring has no slope, and no weight.
    let (one, other) = (one.as_flattened(), other.as_flattened());
    let mut sums = [[0.0; N]; N];
    for ((sum, one), other) in sums.as_flattened_mut().iter_mut().zip(one).zip(other) {
        *sum = one + other;
    }
    let pixel = (1.0 - 2.0 * margin) / N as f32;
    let (sums, mut places, mut inside) = (sums.as_flattened(), [0.0; N], [0.0; N]);
    for x in 1..N - 1 {
        (places[x], inside[x]) = (margin + (x as f32 + 0.5) * pixel, 1.0);
    }
    // What each unknown does to each pixel, then what is to be done.
    let mut terms = [[[0.0; N]; N]; UNKNOWNS + 1];
    for y in 1..N - 1 {
        let [left, right, above, below, here] = [
            &sums[y * N - 1..][..N],
            &sums[y * N + 1..][..N],
            &sums[y * N - N..][..N],
            &sums[y * N + N..][..N],
            &sums[y * N..][..N],
        ];
        let (one, other) = (&one[y * N..][..N], &other[y * N..][..N]);
        for x in 0..N {
            let across = (right[x] - left[x]) * inside[x] * (0.25 / pixel);
            let down = (below[x] - above[x]) * inside[x] * (0.25 / pixel);
            let tone = here[x] * inside[x] / 2.0;
            terms[0][y][x] = across * (1.0 - places[x]);
            terms[1][y][x] = across * -places[x];
            terms[2][y][x] = down * (1.0 - places[y]);
            terms[3][y][x] = down * -places[y];
            terms[4][y][x] = inside[x];
            terms[5][y][x] = tone;
            terms[6][y][x] = tone * tone;
            terms[7][y][x] = other[x] - one[x];
        }
    }
    let mut equations = [[0.0; UNKNOWNS + 1]; UNKNOWNS];
    for (row, equation) in equations.iter_mut().enumerate() {
        for column in row..=UNKNOWNS {
            equation[column] = dot(terms[row].as_flattened(), terms[column].as_flattened());
        }
        // Stripes say nothing about a cut along them, which then stays as it is.
        equation[row] += 0.01 * (N * N) as f32;
    }
    solve(equations)
}

/// Solves symmetric, positive definite equations, of which the upper triangle is given.
#[inline(always)]
pub(super) fn solve(mut equations: [[f32; UNKNOWNS + 1]; UNKNOWNS]) -> [f32; UNKNOWNS] {
    for pivot in 0..UNKNOWNS {
        let known = equations[pivot];
        for row in pivot + 1..UNKNOWNS {
            add_scaled(&mut equations[row], -known[row] / known[pivot], &known);
        }
    }
    let mut unknowns = [0.0; UNKNOWNS];
    for (row, equation) in equations.iter().enumerate().rev() {
        let later: f32 = (row + 1..UNKNOWNS)
            .map(|column| equation[column] * unknowns[column])
            .sum();
        unknowns[row] = (equation[UNKNOWNS] - later) / equation[row];
    }
    unknowns
}

/// Brings values to a mean of 0 and, unless they are all alike, a variance of 1.
#[inline(always)]
fn standardise(values: &mut [f32]) {
    let count = values.len() as f32;
    let mean = sum_pairs(values, values, |value, _| value) / count;
    values.iter_mut().for_each(|value| *value -= mean);
    let factor = 1.0 / ((dot(values, values) / count).sqrt() + 1e-5);
    values.iter_mut().for_each(|value| *value *= factor);
}

#[inline(always)]
pub(super) fn dot(one: &[f32], other: &[f32]) -> f32 {
    sum_pairs(one, other, |one, other| one * other)
}

/// Sums `term` over slices whose length is a multiple of 32, in an order that vectorises.
#[inline(always)]
pub(super) fn sum_pairs(one: &[f32], other: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let mut sums = [0.0; 32];
    for (one, other) in one
        .as_chunks::<32>()
        .0
        .iter()
        .zip(other.as_chunks::<32>().0)
    {
        for lane in 0..32 {
            sums[lane] += term(one[lane], other[lane]);
        }
    }
    // Seen through, the additions below would narrow the loop above to two lanes.
    let mut sums = std::hint::black_box(sums);
    for half in [16, 8, 4, 2, 1] {
        for lane in 0..half {
            sums[lane] += sums[lane + half];
        }
    }
    sums[0]
}
