//! The distances between global features. Equation numbers are those of Song et al. 2006.

use std::array;

use super::Source;
use crate::signature::global::{self, CHANNEL_KERNEL, COLORS, HOMOGRAM_STEP, LEVELS};
use crate::signature::{Part, Signature};

/// What turns each distance into a score's exponent: the value chosen for unrelated photos, over
/// the median distance between the training photos. All three agree by chance more often than
/// regions do, so they must agree more closely to score as much.
const HOMOGRAM_SCALE: f32 = 10.0 / 0.451;
const COLOR_SCALE: f32 = 3.0 / 0.822;
const ENERGY_SCALE: f32 = 8.0 / 0.000743;

/// The homogram bins that equation (6) compares.
const LARGEST_BINS: usize = 32;

/// The part of a signature that a source reads.
pub(super) fn part(source: Source) -> Part {
    match source {
        Source::Regions => Part::Record,
        Source::Homogram => Part::Homogram,
        Source::Color => Part::Color,
        Source::Energy => Part::Energy,
    }
}

/// The global features of an example, laid out to be compared with many images.
pub(super) struct GlobalTarget {
    energy: [f32; 3],
    /// The largest bins, and 0 elsewhere.
    homogram: [u8; LEVELS],
    /// All ones at the largest bins.
    mask: [u8; LEVELS],
    /// Equation (4) is a product over channels. For a channel and another colour's value in it,
    /// this holds the factor for each of the example's colours; the first includes their shares.
    kernels: Box<ColorTables>,
    overlap: f32,
}

#[repr(align(64))]
struct ColorTables([[[f32; COLORS]; 256]; 3]);

impl GlobalTarget {
    /// `signature` must have global features.
    pub fn of(signature: &Signature) -> Self {
        let bins = signature.row(Part::Homogram);
        let mut levels: [usize; LEVELS] = array::from_fn(|level| level);
        levels.sort_by_key(|&level| std::cmp::Reverse(bins[level]));
        let mut mask = [0; LEVELS];
        for &level in &levels[..LARGEST_BINS] {
            mask[level] = u8::MAX;
        }
        let (colors, kernel) = (signature.row(Part::Color), &*CHANNEL_KERNEL);
        let mut kernels = Box::new(ColorTables([[[0.0; COLORS]; 256]; 3]));
        for (index, (color, share)) in global::palette(colors).enumerate() {
            for (channel, factor) in [share, 1.0, 1.0].into_iter().enumerate() {
                for (value, row) in kernels.0[channel].iter_mut().enumerate() {
                    // The floor keeps products clear of subnormal numbers, which are slow.
                    row[index] =
                        (factor * kernel[value.abs_diff(color[channel].into())]).max(1e-10);
                }
            }
        }
        Self {
            energy: global::energy(signature.row(Part::Energy)),
            homogram: array::from_fn(|level| bins[level] & mask[level]),
            mask,
            kernels,
            overlap: global::stored_overlap(colors),
        }
    }

    /// The scaled distance to an image's `row` of a global source.
    #[inline(always)]
    pub fn distance(&self, source: Source, row: &[u8]) -> f32 {
        match source {
            Source::Homogram => self.homogram_distance(row) * HOMOGRAM_SCALE,
            Source::Color => self.color_distance(row) * COLOR_SCALE,
            Source::Energy => self.energy_distance(row) * ENERGY_SCALE,
            Source::Regions => unreachable!("regions are not a global feature"),
        }
    }

    /// (6): L1 over the example's largest bins.
    #[inline(always)]
    fn homogram_distance(&self, row: &[u8]) -> f32 {
        let (row, mut sum) = (&row[..LEVELS], 0);
        for ((bin, own), mask) in row.iter().zip(&self.homogram).zip(&self.mask) {
            sum += (i32::from(bin & mask) - i32::from(*own)).abs();
        }
        sum as f32 * HOMOGRAM_STEP
    }

    /// (5), as the whole quadratic form: the paper leaves the kernel out of the first two terms,
    /// which makes the square negative for most pairs.
    #[inline(always)]
    fn color_distance(&self, row: &[u8]) -> f32 {
        let mut sums = [0.0; COLORS];
        let [reds, greens, blues] = &self.kernels.0;
        for (color, share) in global::palette(row) {
            let [r, g, b] = color.map(usize::from);
            for (own, sum) in sums.iter_mut().enumerate() {
                *sum += reds[r][own] * greens[g][own] * (blues[b][own] * share);
            }
        }
        let square = self.overlap + global::stored_overlap(row) - 2.0 * sums.iter().sum::<f32>();
        // Rounding must not leave a picture some way from itself.
        (square - 2e-6).max(0.0).sqrt()
    }

    /// (7): L1 over the three bands.
    #[inline(always)]
    fn energy_distance(&self, row: &[u8]) -> f32 {
        let [lh, hl, hh] = global::energy(row);
        (lh - self.energy[0]).abs() + (hl - self.energy[1]).abs() + (hh - self.energy[2]).abs()
    }
}
