//! What differs between two aligned planes, pixel by pixel and cell by cell.

use std::ops::Range;

use super::align::Overlap;
use super::plane::Plane;

/// The side of a cell, in pixels.
pub(super) const CELL: usize = 8;
/// The most blur that is put down to resizing, as a share of the Laplacian.
const MOST_BLUR: f32 = 0.6;

/// The first plane less the other, over their common part, and the mean of the two.
pub(super) struct Errors {
    pub errors: Plane,
    means: Plane,
}

/// The errors in a square of pixels.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    /// The largest error, and the mean with its sign.
    pub peak: f32,
    pub bias: f32,
    /// From the darkest to the lightest value in and around it.
    pub contrast: f32,
}

impl Errors {
    /// One picture may be sharper than the other, which is no error.
    #[inline(always)]
    pub fn new(mut common: Overlap) -> Self {
        let (width, height) = (common.xs.len(), common.ys.len());
        let (mut errors, mut means) = (Plane::zeros(width, height), Plane::zeros(width, height));
        for (row, y) in common.ys.clone().enumerate() {
            let (errors, means) = (errors.row_mut(row), means.row_mut(row));
            let one = common.row(y, means);
            for ((error, mean), one) in errors.iter_mut().zip(means).zip(one) {
                (*error, *mean) = (one - *mean, 0.5 * (one + *mean));
            }
        }
        let mut errors = Self { errors, means };
        for top in (0..height).step_by(CELL) {
            errors.even_out_blur(top..height.min(top + CELL));
        }
        errors
    }

    /// Takes from each cell of these rows the multiple of the Laplacian that fits it best. Another
    /// letter is no blur of the first, so its error stays.
    #[inline(always)]
    fn even_out_blur(&mut self, ys: Range<usize>) {
        let width = self.errors.width;
        let mut bends = Plane::zeros(width, ys.len());
        let (mut products, mut squares) = (vec![0.0; width], vec![0.0; width]);
        for (row, y) in ys.clone().enumerate() {
            self.means.laplacian(y, bends.row_mut(row));
            let pairs = bends.row(row).iter().zip(self.errors.row(y));
            for ((product, square), (bend, error)) in
                products.iter_mut().zip(&mut squares).zip(pairs)
            {
                (*product, *square) = (*product + bend * error, *square + bend * bend);
            }
        }
        let mut blurs = products;
        for (blurs, squares) in blurs.chunks_mut(CELL).zip(squares.chunks(CELL)) {
            let blur = blurs.iter().sum::<f32>() / (squares.iter().sum::<f32>() + 1.0);
            blurs.fill(blur.clamp(-MOST_BLUR, MOST_BLUR));
        }
        for (row, y) in ys.enumerate() {
            for ((error, bend), blur) in self
                .errors
                .row_mut(y)
                .iter_mut()
                .zip(bends.row(row))
                .zip(&blurs)
            {
                *error -= blur * bend;
            }
        }
    }

    /// The cells, row after row.
    #[inline(always)]
    pub fn cells(&self) -> Vec<Cell> {
        let (width, height) = (self.errors.width, self.errors.height);
        let mut cells = Vec::new();
        for top in (0..height).step_by(CELL) {
            let (mut peaks, mut sums) = (vec![0.0; width], vec![0.0; width]);
            for y in top..height.min(top + CELL) {
                for ((peak, sum), error) in peaks.iter_mut().zip(&mut sums).zip(self.errors.row(y))
                {
                    (*peak, *sum) = (greater(*peak, error.abs()), *sum + error);
                }
            }
            // An edge leaves errors a little way into the next cell.
            let around =
                |start: usize, side: usize| start.saturating_sub(2)..side.min(start + CELL + 2);
            let (mut highs, mut lows) = (vec![f32::MIN; width], vec![f32::MIN; width]);
            for y in around(top, height) {
                for ((high, low), &mean) in highs.iter_mut().zip(&mut lows).zip(self.means.row(y)) {
                    (*high, *low) = (greater(*high, mean), greater(*low, -mean));
                }
            }
            let greatest = |values: &[f32]| values.iter().copied().fold(f32::MIN, greater);
            cells.extend((0..width).step_by(CELL).map(|left| {
                let xs = left..width.min(left + CELL);
                Cell {
                    peak: greatest(&peaks[xs.clone()]),
                    bias: sums[xs].iter().sum::<f32>() / (CELL * CELL) as f32,
                    contrast: greatest(&highs[around(left, width)])
                        + greatest(&lows[around(left, width)]),
                }
            }));
        }
        cells
    }
}

/// `f32::max` without its care for NaN, which keeps it from vectorising well.
#[inline(always)]
fn greater(one: f32, other: f32) -> f32 {
    if other > one { other } else { one }
}
