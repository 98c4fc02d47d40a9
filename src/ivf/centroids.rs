//! Centroids as bytes, and the distances from a point to them.

use std::iter::zip;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use crate::score::kernel::long;
use crate::signature::record::{BIAS, float, peak};
use crate::vision::{dot, round, vectorized};

/// A point, made ready to be compared with many centroids.
pub(crate) struct Probe {
    codes: Vec<i16>,
    /// What the bias of a centroid's codes adds to each dot product.
    excess: i32,
    scale: f32,
    square: f32,
}

impl Probe {
    pub fn new(point: &[f32]) -> Self {
        vectorized!({
            let scale = long::scale(point).max(f32::MIN_POSITIVE);
            let mut codes = vec![0; point.len()];
            zip(&mut codes, point).for_each(|(code, value)| *code = round(value / scale) as i16);
            Self {
                excess: BIAS * codes.iter().map(|&code| i32::from(code)).sum::<i32>(),
                codes,
                scale,
                square: dot(point, point),
            }
        })
    }
}

/// A row has a code for each dimension, as a record has, and then their scale and the squared length.
pub(crate) struct Centroids<B = Vec<u8>> {
    pub rows: B,
    pub dimensions: usize,
}

impl Centroids {
    pub fn new(dimensions: usize) -> Self {
        Self {
            rows: Vec::new(),
            dimensions,
        }
    }

    pub fn push(&mut self, point: &[f32]) {
        let scale = (peak(point) / 127.0).max(f32::MIN_POSITIVE);
        let codes = point.iter().map(|value| round(value / scale));
        (self.rows).extend(codes.clone().map(|code| code.wrapping_add(BIAS) as u8));
        let square = codes.map(|code| (code as f32 * scale).powi(2)).sum();
        (self.rows).extend([scale, square].map(f32::to_le_bytes).as_flattened());
    }

    pub const fn row_len(dimensions: usize) -> usize {
        dimensions + 8
    }
}

impl<B: AsRef<[u8]>> Centroids<B> {
    pub fn len(&self) -> usize {
        self.rows.as_ref().len() / Centroids::row_len(self.dimensions)
    }

    #[inline(always)]
    fn row(&self, cell: usize) -> &[u8] {
        let len = Centroids::row_len(self.dimensions);
        &self.rows.as_ref()[cell * len..][..len]
    }

    /// A centroid, as it was rounded.
    pub fn get(&self, cell: usize) -> Vec<f32> {
        let (codes, rest) = self.row(cell).split_at(self.dimensions);
        let scale = float(rest, 0);
        Vec::from_iter(
            codes
                .iter()
                .map(|&code| (i32::from(code) - BIAS) as f32 * scale),
        )
    }

    /// The squared distance to each of them.
    pub fn all_distances(&self, probe: &Probe) -> Vec<f32> {
        let mut distances = Vec::new();
        self.distances(probe, 0..self.len(), &mut distances);
        distances
    }

    /// Writes the squared distance to each of `cells` in `out`.
    pub fn distances(&self, probe: &Probe, cells: Range<usize>, out: &mut Vec<f32>) {
        self.compare(probe, cells.len(), |at| cells.start + at, out);
    }

    /// The same for cells in any order.
    pub fn distances_of(&self, probe: &Probe, cells: &[usize], out: &mut Vec<f32>) {
        self.compare(probe, cells.len(), |at| cells[at], out);
    }

    fn compare(
        &self,
        probe: &Probe,
        count: usize,
        cell: impl Fn(usize) -> usize,
        out: &mut Vec<f32>,
    ) {
        out.resize(count.next_multiple_of(4), 0.0);
        dispatch!(Level::new(), simd => self.compare_with(simd, probe, |at| cell(at.min(count - 1)), out));
        out.truncate(count);
    }

    #[inline(always)]
    fn compare_with<S: Simd>(
        &self,
        simd: S,
        probe: &Probe,
        cell: impl Fn(usize) -> usize,
        out: &mut [f32],
    ) {
        for (first, four) in zip((0..).step_by(4), out.as_chunks_mut::<4>().0) {
            let row = |offset: usize| self.row(cell(first + offset));
            let rows = [row(0), row(1), row(2), row(3)];
            let dots = long::dots(simd, &probe.codes, rows);
            for (distance, (row, dot)) in zip(four, zip(rows, dots)) {
                let product = dot.wrapping_sub(probe.excess) as f32 * probe.scale;
                let (scale, square) =
                    (float(row, self.dimensions), float(row, self.dimensions + 4));
                *distance = probe.square + square - 2.0 * product * scale;
            }
        }
    }

    /// The nearest of `cells`, which are not empty, and its squared distance. `distances` is space to
    /// work in.
    pub fn nearest(
        &self,
        probe: &Probe,
        cells: Range<usize>,
        distances: &mut Vec<f32>,
    ) -> (usize, f32) {
        self.distances(probe, cells.clone(), distances);
        let mut best = (cells.start, f32::INFINITY);
        for (cell, &distance) in zip(cells, &*distances) {
            best = std::hint::select_unpredictable(distance < best.1, (cell, distance), best);
        }
        best
    }
}
