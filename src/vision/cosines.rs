//! A plane as a sum of cosines: its lowest coefficients, and any window of it drawn from them.
//!
//! The sum is `Σ c[v][u]·cos(πux)·cos(πvy)` for `x` and `y` from 0 to 1. It has no pixels, so a
//! window is drawn exactly, wherever its edges fall and whichever way round they are.

use std::f32::consts::PI;

/// `N` rows of `N` values.
pub(crate) type Square<const N: usize> = [[f32; N]; N];

/// The lowest `K` × `K` coefficients of a plane, given row after row.
#[inline(always)]
pub(crate) fn analyse<const K: usize>(plane: &[f32], width: usize) -> Square<K> {
    let height = plane.len() / width;
    let (down, across) = (weights::<K>(height), weights::<K>(width));
    let mut coefficients = [[0.0; K]; K];
    let mut columns = vec![0.0; width];
    for (frequency, coefficients) in coefficients.iter_mut().enumerate() {
        columns.fill(0.0);
        for (row, weights) in plane.chunks_exact(width).zip(&down) {
            let weight = weights[frequency];
            for (column, value) in columns.iter_mut().zip(row) {
                *column += value * weight;
            }
        }
        for (&column, weights) in columns.iter().zip(&across) {
            add_scaled(coefficients, column, weights);
        }
    }
    coefficients
}

/// What each of `count` samples adds to each coefficient. Few samples have few frequencies.
#[inline(always)]
fn weights<const K: usize>(count: usize) -> Vec<[f32; K]> {
    let mut weights = vec![[0.0; K]; count];
    for (sample, weights) in weights.iter_mut().enumerate() {
        let place = (sample as f32 + 0.5) / count as f32;
        for (k, weight) in weights.iter_mut().enumerate() {
            let share = if k < count { 2.0 / count as f32 } else { 0.0 };
            *weight = share * cos_pi(k as f32 * place);
        }
        weights[0] /= 2.0;
    }
    weights
}

/// The first `F` cosines along one side of a window, at `N` even steps.
pub(crate) struct Axis<const F: usize, const N: usize>([[f32; N]; F]);

impl<const F: usize, const N: usize> Axis<F, N> {
    /// The side runs from `start` to `end`. Frequencies fade out towards `F / blur`, so that sharp
    /// edges do not ring.
    #[inline(always)]
    pub fn new(start: f32, end: f32, blur: f32) -> Self {
        let mut rows = [[1.0; N]; F];
        for (step, value) in rows[1].iter_mut().enumerate() {
            *value = cos_pi(start + (end - start) / N as f32 * (step as f32 + 0.5));
        }
        // cos kθ = 2·cos θ·cos (k − 1)θ − cos (k − 2)θ
        let (first, mut before, mut last) = (rows[1], rows[0], rows[1]);
        for row in &mut rows[2..] {
            for step in 0..N {
                row[step] = 2.0 * first[step] * last[step] - before[step];
            }
            (before, last) = (last, *row);
        }
        let mut fades = [0.0; F];
        for (k, fade) in fades.iter_mut().enumerate() {
            *fade = cos_pi(0.5 * (k as f32 * (blur / F as f32)).min(1.0));
        }
        for (row, fade) in rows.iter_mut().zip(fades) {
            row.iter_mut().for_each(|value| *value *= fade);
        }
        Self(rows)
    }
}

/// Draws a window from the lowest `F` × `F` of the coefficients.
#[inline(always)]
pub(crate) fn draw<const K: usize, const F: usize, const N: usize>(
    coefficients: &Square<K>,
    across: &Axis<F, N>,
    down: &Axis<F, N>,
) -> Square<N> {
    let mut rows = [[0.0; N]; F];
    for (row, coefficients) in rows.iter_mut().zip(coefficients) {
        let mut sum = [0.0; N];
        for (cosine, &coefficient) in across.0.iter().zip(coefficients) {
            add_scaled(&mut sum, coefficient, cosine);
        }
        *row = sum;
    }
    let mut window = [[0.0; N]; N];
    for (y, line) in window.iter_mut().enumerate() {
        let mut sum = [0.0; N];
        for (row, cosine) in rows.iter().zip(&down.0) {
            add_scaled(&mut sum, cosine[y], row);
        }
        *line = sum;
    }
    window
}

#[inline(always)]
pub(crate) fn add_scaled<const N: usize>(sum: &mut [f32; N], factor: f32, values: &[f32; N]) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

/// `cos(πx)` for `x ≥ 0`. Unlike the system's, it vectorises and is the same everywhere.
#[inline(always)]
fn cos_pi(x: f32) -> f32 {
    // Adding and taking away 2²⁴ rounds to the nearest even number.
    let folded = (x - ((x + 16_777_216.0) - 16_777_216.0)).abs();
    let angle = PI * (0.5 - folded);
    let mut series = 1.0;
    for divisor in [110.0, 72.0, 42.0, 20.0, 6.0] {
        series = 1.0 - angle * angle * (1.0 / divisor) * series;
    }
    angle * series
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wave(x: f32, y: f32) -> f32 {
        5.0 + 3.0 * (2.0 * PI * x).cos() * (PI * y).cos() - (7.0 * PI * y).cos()
    }

    #[test]
    fn a_sum_of_cosines_is_found_and_drawn_again_in_a_mirrored_window() {
        let place = |step: usize, steps: usize| (step as f32 + 0.5) / steps as f32;
        let plane =
            Vec::from_iter((0..37 * 21).map(|at| wave(place(at % 37, 37), place(at / 37, 21))));
        let found = analyse::<8>(&plane, 37);
        let mut expected = [[0.0; 8]; 8];
        (expected[0][0], expected[1][2], expected[7][0]) = (5.0, 3.0, -1.0);
        for (found, expected) in found.as_flattened().iter().zip(expected.as_flattened()) {
            assert!((found - expected).abs() < 1e-4);
        }
        let window = draw::<8, 8, 4>(&found, &Axis::new(0.9, 0.1, 0.0), &Axis::new(0.5, 1.0, 0.0));
        for (at, value) in window.as_flattened().iter().enumerate() {
            let expected = wave(0.9 - 0.8 * place(at % 4, 4), 0.5 + 0.5 * place(at / 4, 4));
            assert!((value - expected).abs() < 1e-3);
        }
    }
}
