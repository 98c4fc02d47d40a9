//! Where one picture differs from another, in a form that is quick to compare.

use super::errors::{CELL, Cell, Errors};
use super::tolerance::Tolerance;
use crate::duplicates::overlay::dot;

/// The steps along each side of the picture by which places are told apart.
const GRID: f32 = 160.0;
/// Changes are few, so the grid is folded into this many sums, with each row shifted by `SHIFT`.
const LEN: usize = 1024;
const SHIFT: usize = 67;

/// A unit vector of the errors that stand out from the noise. Two pictures that differ from a third
/// in the same way have nearly the same.
pub(in crate::duplicates) struct Changes(Vec<f32>);

impl Changes {
    /// `corner` is where the errors start in a picture of this `extent`.
    pub(super) fn new(
        errors: &Errors,
        cells: &[Cell],
        tolerance: &Tolerance,
        corner: [usize; 2],
        extent: [f32; 2],
    ) -> Self {
        let errors = &errors.errors;
        // An error is shared between the nearest steps, so that the size of the pixels does not show.
        let steps = |axis: usize, at: usize| {
            let place = ((corner[axis] + at) as f32 + 0.5) / extent[axis] * GRID;
            [
                (place as usize, 1.0 - place.fract()),
                (place as usize + 1, place.fract()),
            ]
        };
        let across = errors.width.div_ceil(CELL);
        let mut sums = vec![0.0; LEN];
        for (number, cell) in cells.iter().enumerate() {
            let noise = tolerance.of(cell) / 2.0;
            if cell.peak <= noise {
                continue;
            }
            let (left, top) = (number % across * CELL, number / across * CELL);
            for y in top..errors.height.min(top + CELL) {
                for x in left..errors.width.min(left + CELL) {
                    let error = errors.row(y)[x];
                    let excess = error - error.clamp(-noise, noise);
                    for (row, down) in steps(1, y) {
                        for (column, across) in steps(0, x) {
                            sums[(column + SHIFT * row) % LEN] += excess * across * down;
                        }
                    }
                }
            }
        }
        let length = dot(&sums, &sums).sqrt().max(f32::MIN_POSITIVE);
        sums.iter_mut().for_each(|sum| *sum /= length);
        Self(sums)
    }

    /// The cosine: 1 for the same changes, and about 0 for unrelated ones or none.
    pub fn similarity(&self, other: &Self) -> f32 {
        dot(&self.0, &other.0)
    }
}
