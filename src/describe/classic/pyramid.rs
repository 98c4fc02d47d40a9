//! The wavelet transform that both the regions and their features are taken from.

use std::iter::zip;

use ndarray::Array2;

use crate::vision::wavelet::{Subbands, transform};

/// Three levels of the wavelet transform of one channel.
pub(super) struct Pyramid {
    /// Levels 3, 2 and 1.
    pub levels: [Subbands; 3],
}

impl Pyramid {
    pub fn new(plane: &Array2<f32>) -> Self {
        let first = transform(plane);
        let second = transform(&first.ll);
        Self {
            levels: [transform(&second.ll), second, first],
        }
    }

    /// The LL band, whose coefficients are the cells.
    pub fn low(&self) -> &Array2<f32> {
        &self.levels[0].ll
    }

    /// The ten subbands, each with the side of the square of its coefficients under one cell.
    pub fn subbands(&self) -> impl Iterator<Item = (&Array2<f32>, usize)> {
        let details = zip(&self.levels, [1, 2, 4])
            .flat_map(|(level, side)| level.details().map(|band| (band, side)));
        [(self.low(), 1)].into_iter().chain(details)
    }
}
