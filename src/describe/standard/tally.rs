//! Weighted histograms of each segment, one after another.

use std::array;
use std::iter::zip;

use ndarray::Array2;

use super::cells::{Cells, SEGMENTS};
use crate::vision::{ROUNDER, flat, flat_mut, vectorized};

/// The bins of each segment so far. Every histogram adds up to the weight of the segment's cells.
pub(super) struct Tally<'a> {
    cells: &'a Cells,
    pub bins: [Vec<f32>; SEGMENTS],
}

impl<'a> Tally<'a> {
    pub fn new(cells: &'a Cells) -> Self {
        let bins = Default::default();
        Self { cells, bins }
    }

    /// Adds a histogram of `codes`, which are below `len`.
    pub fn count(&mut self, codes: &Array2<u8>, len: usize) {
        self.count_as(codes, len, &array::from_fn(|code| code.min(len - 1) as u8));
    }

    /// Adds a histogram with `len` bins, of which `bin_of` gives each code's.
    pub fn count_as(&mut self, codes: &Array2<u8>, len: usize, bin_of: &[u8; 256]) {
        let mut counts = [[0; 256]; SEGMENTS];
        let share = self.visit(codes, |segment, weight, code| {
            counts[segment][usize::from(code)] += weight;
        });
        for (bins, counts) in zip(&mut self.bins, counts) {
            let histogram = extended(bins, len);
            for (&bin, count) in zip(bin_of, counts) {
                histogram[usize::from(bin)] += count as f32 * share;
            }
        }
    }

    /// Adds a histogram over a grid of `sides`, in which each point is shared among the eight bins
    /// around it. `place` gives a point's coordinates, in bins, from its value in each plane.
    pub fn spread(
        &mut self,
        planes: [&Array2<f32>; 3],
        sides: [usize; 3],
        place: impl Fn([f32; 3]) -> [f32; 3],
    ) {
        let len = sides.iter().product();
        let points = vectorized!(locate(planes, sides, &place));
        // A point adds to the eight corners of its box at once, and the boxes are added up later.
        let mut boxes = vec![[0f32; 8]; SEGMENTS * len];
        let share = vectorized!(self.visit(
            &points,
            #[inline(always)]
            |segment: usize, weight, [first, a, b, c]: [f32; 4]| {
                let corners: &mut [f32; 8] = &mut boxes[segment * len + first.to_bits() as usize];
                for corner in 0..8 {
                    let part = |axis: usize, t: f32| NEAR[axis][corner] + STEP[axis][corner] * t;
                    corners[corner] += part(0, a) * part(1, b) * (part(2, c) * weight as f32);
                }
            }
        ));
        let steps: [usize; 8] = array::from_fn(|corner| {
            ((corner >> 2) * sides[1] + (corner >> 1 & 1)) * sides[2] + (corner & 1)
        });
        for (bins, boxes) in zip(&mut self.bins, boxes.chunks_exact(len)) {
            let histogram = extended(bins, len);
            for (corner, step) in steps.into_iter().enumerate() {
                for (bin, corners) in zip(&mut histogram[step..], boxes) {
                    *bin += corners[corner] * share;
                }
            }
        }
    }

    /// Calls `add` with the segment and weight of each value of a plane at any of the three scales.
    /// Returns the share of a cell that a value stands for.
    #[inline(always)]
    fn visit<T: Copy>(&self, plane: &Array2<T>, add: impl FnMut(usize, u32, T)) -> f32 {
        match plane.ncols() / self.cells.labels.ncols() {
            1 => self.visit_squares::<T, 1>(plane, add),
            2 => self.visit_squares::<T, 2>(plane, add),
            _ => self.visit_squares::<T, 4>(plane, add),
        }
    }

    #[inline(always)]
    fn visit_squares<T: Copy, const SIDE: usize>(
        &self,
        plane: &Array2<T>,
        mut add: impl FnMut(usize, u32, T),
    ) -> f32 {
        let width = self.cells.labels.ncols();
        let (labels, weights) = (flat(&self.cells.labels), flat(&self.cells.weights));
        let rows = flat(plane).as_chunks::<SIDE>().0.chunks_exact(width);
        for (y, row) in rows.enumerate() {
            let first = y / SIDE * width;
            for (values, (&label, &weight)) in zip(row, zip(&labels[first..], &weights[first..])) {
                for &value in values {
                    add(usize::from(label) % SEGMENTS, weight, value);
                }
            }
        }
        1.0 / (SIDE * SIDE) as f32
    }
}

/// How many of `steps` lie below `value`.
#[inline(always)]
pub(super) fn rank<const N: usize>(value: f32, steps: [f32; N]) -> u32 {
    let mut rank = 0;
    for step in steps {
        rank += u32::from(value > step);
    }
    rank
}

/// Along each axis, a corner's share of a point at `t` from the near side is `NEAR + STEP·t`.
const NEAR: [[f32; 8]; 3] = [
    [1., 1., 1., 1., 0., 0., 0., 0.],
    [1., 1., 0., 0., 1., 1., 0., 0.],
    [1., 0., 1., 0., 1., 0., 1., 0.],
];
const STEP: [[f32; 8]; 3] = [
    [-1., -1., -1., -1., 1., 1., 1., 1.],
    [-1., -1., 1., 1., -1., -1., 1., 1.],
    [-1., 1., -1., 1., -1., 1., -1., 1.],
];

/// For each point, the first bin of its box as the bits of an `f32`, and its place in that box.
#[inline(always)]
fn locate(
    planes: [&Array2<f32>; 3],
    sides: [usize; 3],
    place: &impl Fn([f32; 3]) -> [f32; 3],
) -> Array2<[f32; 4]> {
    let sides = sides.map(|side| side as f32);
    let mut points = Array2::from_elem(planes[0].dim(), [0.0; 4]);
    let [a, b, c] = planes.map(flat);
    for (point, (&a, (&b, &c))) in zip(flat_mut(&mut points), zip(a, zip(b, c))) {
        let (at, mut first) = (place([a, b, c]), 0.0);
        for axis in 0..3 {
            let at = at[axis].max(0.001).min(sides[axis] - 1.001);
            let near = (at + 0.5 + ROUNDER) - (ROUNDER + 1.0);
            (first, point[axis + 1]) = (first * sides[axis] + near, at - near);
        }
        point[0] = f32::from_bits((first + ROUNDER).to_bits() & 0xffff);
    }
    points
}

/// Appends `len` empty bins, and returns them.
fn extended(bins: &mut Vec<f32>, len: usize) -> &mut [f32] {
    let start = bins.len();
    bins.resize(start + len, 0.0);
    &mut bins[start..]
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    fn two_cells() -> Cells {
        let zeros = || Array2::zeros((1, 2));
        Cells {
            labels: array![[0, 1]],
            weights: array![[8, 4]],
            places: [zeros(), zeros()],
            slopes: zeros(),
        }
    }

    #[test]
    fn a_cell_shares_its_weight_among_the_codes_under_it() {
        let cells = two_cells();
        let mut tally = Tally::new(&cells);
        tally.count(&array![[0, 2, 1, 1], [2, 2, 1, 0]], 3);
        assert_eq!(tally.bins[..2], [[2.0, 0.0, 6.0], [1.0, 3.0, 0.0]]);
    }

    #[test]
    fn a_point_is_shared_among_the_bins_around_it() {
        let cells = two_cells();
        let mut tally = Tally::new(&cells);
        let planes = [array![[0.25, 9.0]], array![[0.5, -9.0]], array![[1.0, 1.5]]];
        tally.spread(planes.each_ref(), [2, 2, 3], |values| values);
        let expected = [
            [0., 3., 0., 0., 3., 0., 0., 1., 0., 0., 1., 0.],
            [0., 0., 0., 0., 0., 0., 0., 2., 2., 0., 0., 0.],
        ];
        let found = tally.bins.concat();
        assert!(
            zip(&found, expected.as_flattened()).all(|(a, b)| (a - b).abs() < 0.01),
            "{found:?}"
        );
    }
}
