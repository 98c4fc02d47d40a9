//! Filters that look at the neighbours of each value. A plane repeats its edge values outwards.

use std::array;
use std::iter::zip;

use ndarray::Array2;

use super::{flat, flat_mut, vectorized};

/// A value and its eight neighbours, by row and then column.
pub(crate) type Window = [[f32; 3]; 3];

/// The plane of `work`'s answers for each place, given the window there in each of `planes`.
///
/// The planes have one shape. `work` runs on a whole row at once if it has no branches.
pub(crate) fn map_windows<T: Copy + Default, const N: usize>(
    planes: [&Array2<f32>; N],
    work: impl Fn([Window; N]) -> T,
) -> Array2<T> {
    let (height, width) = planes[0].dim();
    let mut answers = Vec::new();
    answers.resize(height * width, T::default());
    vectorized!(fill_rows(planes.map(flat), width, &mut answers, &work));
    Array2::from_shape_vec((height, width), answers).expect("there is an answer for each place")
}

#[inline(always)]
fn fill_rows<T, const N: usize>(
    planes: [&[f32]; N],
    width: usize,
    answers: &mut [T],
    work: &impl Fn([Window; N]) -> T,
) {
    let last = answers.len() / width - 1;
    // Three padded rows of each plane, of which one is replaced at each step down.
    let mut rows: [[Vec<f32>; 3]; N] = array::from_fn(|_| array::from_fn(|_| vec![0.0; width + 2]));
    for (y, answers) in answers.chunks_exact_mut(width).enumerate() {
        for (rows, plane) in zip(&mut rows, planes) {
            if y == 0 {
                pad(&plane[..width], &mut rows[1]);
                pad(&plane[..width], &mut rows[2]);
            }
            rows.rotate_left(1);
            pad(&plane[last.min(y + 1) * width..][..width], &mut rows[2]);
        }
        fill_row(&rows, answers, work);
    }
}

#[inline(always)]
fn fill_row<T, const N: usize>(
    rows: &[[Vec<f32>; 3]; N],
    answers: &mut [T],
    work: &impl Fn([Window; N]) -> T,
) {
    let width = answers.len();
    let mut shifted = [[[&[][..]; 3]; 3]; N];
    for plane in 0..N {
        for row in 0..3 {
            for column in 0..3 {
                shifted[plane][row][column] = &rows[plane][row][column..][..width];
            }
        }
    }
    for x in 0..width {
        let mut windows = [Window::default(); N];
        for plane in 0..N {
            for row in 0..3 {
                for column in 0..3 {
                    windows[plane][row][column] = shifted[plane][row][column][x];
                }
            }
        }
        answers[x] = work(windows);
    }
}

#[inline(always)]
fn pad(row: &[f32], padded: &mut [f32]) {
    padded[1..=row.len()].copy_from_slice(row);
    (padded[0], padded[row.len() + 1]) = (row[0], row[row.len() - 1]);
}

/// The mean of a window, with weights 1, 2, 1 each way.
#[inline(always)]
pub(crate) fn mean([above, level, below]: Window) -> f32 {
    let along = |row: [f32; 3]| row[0] + row[2] + 2.0 * row[1];
    (along(above) + along(below) + 2.0 * along(level)) * (1.0 / 16.0)
}

/// The rise for one step to the right and one step down, by Sobel's operator.
#[inline(always)]
pub(crate) fn gradient([above, level, below]: Window) -> [f32; 2] {
    let across = |row: [f32; 3]| row[2] - row[0];
    let down = |column: usize| below[column] - above[column];
    [
        (across(above) + across(below) + 2.0 * across(level)) * 0.125,
        (down(0) + down(2) + 2.0 * down(1)) * 0.125,
    ]
}

/// The squared length of the [`gradient`].
#[inline(always)]
pub(crate) fn squared_slope(window: Window) -> f32 {
    let [across, down] = gradient(window);
    across * across + down * down
}

/// The [`mean`] around each value.
pub(crate) fn blur(plane: &Array2<f32>) -> Array2<f32> {
    map_windows(
        [plane],
        #[inline(always)]
        |[window]| mean(window),
    )
}

/// A plane with even sides at half its size, with weights 1, 3, 3, 1 each way. Unlike the wavelet's
/// low band, this commutes with mirroring.
pub(crate) fn halve(plane: &Array2<f32>) -> Array2<f32> {
    let mut half = Array2::zeros((plane.nrows() / 2, plane.ncols() / 2));
    vectorized!(halve_rows(flat(plane), plane.ncols(), flat_mut(&mut half)));
    half
}

#[inline(always)]
fn halve_rows(plane: &[f32], width: usize, half: &mut [f32]) {
    let row = |y: usize| &plane[y.min(plane.len() / width - 1) * width..][..width];
    let mut sums = vec![0.0; width + 2];
    for (y, half) in half.chunks_exact_mut(width / 2).enumerate() {
        let outer = zip(row((2 * y).saturating_sub(1)), row(2 * y + 2));
        let inner = zip(row(2 * y), row(2 * y + 1));
        for (sum, (outer, inner)) in zip(&mut sums[1..], zip(outer, inner)) {
            *sum = outer.0 + outer.1 + 3.0 * (inner.0 + inner.1);
        }
        (sums[0], sums[width + 1]) = (sums[1], sums[width]);
        let pairs = sums.as_chunks::<2>().0;
        for (value, (left, right)) in zip(half, zip(pairs, &pairs[1..])) {
            *value = (left[0] + right[1] + 3.0 * (left[1] + right[0])) * (1.0 / 64.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn windows_repeat_the_edges_at_any_size() {
        for (height, width) in [(1, 1), (1, 40), (5, 1), (4, 37)] {
            let plane = Array2::from_shape_fn((height, width), |(y, x)| (y * 100 + x) as f32);
            let near = |at: usize, step, side: usize| usize::clamp(at + step, 1, side) - 1;
            for ((y, x), window) in map_windows([&plane], |[window]| window).indexed_iter() {
                let expected: Window = array::from_fn(|row| {
                    array::from_fn(|column| plane[(near(y, row, height), near(x, column, width))])
                });
                assert_eq!(*window, expected);
            }
        }
    }

    #[test]
    fn a_ramp_keeps_its_middle_and_gives_its_slope() {
        let ramp = [[0.0, 3.0, 6.0], [4.0, 7.0, 10.0], [8.0, 11.0, 14.0]];
        assert_eq!(mean(ramp), 7.0);
        assert_eq!(gradient(ramp), [3.0, 4.0]);
        assert_eq!(squared_slope(ramp), 25.0);
    }

    #[test]
    fn halving_spreads_a_point_by_its_weights() {
        let mut plane = Array2::zeros((4, 6));
        plane[(1, 2)] = 64.0;
        assert_eq!(halve(&plane), array![[3.0, 9.0, 0.0], [1.0, 3.0, 0.0]]);
    }
}
