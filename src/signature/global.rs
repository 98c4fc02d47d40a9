//! The three global features of Song et al., and their bytes.

use std::sync::LazyLock;

use super::record::float;

/// The grey levels of the homogram.
pub(crate) const LEVELS: usize = 128;
/// The cells of HSV space, cut 4×2×2.
pub(crate) const COLORS: usize = 16;

pub(super) const ENERGY_LEN: usize = 3 * 4;
pub(super) const HOMOGRAM_LEN: usize = LEVELS;
/// The colours, their shares as `u16`, and the overlap of the palette with itself.
pub(super) const COLOR_LEN: usize = COLORS * 5 + 4;

/// A homogram bin is one byte of this step, so it stops just short of a quarter of the picture.
pub(crate) const HOMOGRAM_STEP: f32 = 1.0 / 1024.0;
const SHARE_STEP: f32 = 1.0 / u16::MAX as f32;

/// Equation (4) for one channel, by the difference of two 8-bit values. On values in 0…1 it needs a
/// factor to tell colours apart.
pub(crate) static CHANNEL_KERNEL: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|difference| (-30.0 * (difference as f64 / 255.0).powi(2)).exp() as f32)
});

/// The features of a whole picture, before rounding.
pub(crate) struct GlobalFeatures {
    /// The mean squared coefficient of LH, HL and HH (2).
    pub energy: [f32; 3],
    pub homogram: [f32; LEVELS],
    /// Each cell's mean colour and share of the picture (3).
    pub colors: [([u8; 3], f32); COLORS],
}

impl GlobalFeatures {
    pub(super) fn write(&self, out: &mut Vec<u8>) {
        out.extend(self.energy.into_iter().flat_map(f32::to_le_bytes));
        out.extend(self.homogram.map(|bin| (bin / HOMOGRAM_STEP).round() as u8));
        let start = out.len();
        out.extend(self.colors.into_iter().flat_map(|(color, _)| color));
        let shares = self
            .colors
            .map(|(_, share)| (share / SHARE_STEP).round() as u16);
        out.extend(shares.into_iter().flat_map(u16::to_le_bytes));
        let overlap = own_overlap(&out[start..]);
        out.extend(overlap.to_le_bytes());
    }
}

#[inline(always)]
pub(crate) fn energy(row: &[u8]) -> [f32; 3] {
    [float(row, 0), float(row, 4), float(row, 8)]
}

/// The colours of a row, with their shares.
#[inline(always)]
pub(crate) fn palette(row: &[u8]) -> impl Iterator<Item = ([u8; 3], f32)> + Clone {
    let (colors, shares) = row[..COLORS * 5].split_at(COLORS * 3);
    (colors.as_chunks().0.iter().zip(shares.as_chunks().0))
        .map(|(&color, &share)| (color, f32::from(u16::from_le_bytes(share)) * SHARE_STEP))
}

/// The row's term of the quadratic form (5) that does not depend on the other image.
#[inline(always)]
pub(crate) fn stored_overlap(row: &[u8]) -> f32 {
    float(row, COLORS * 5)
}

fn own_overlap(row: &[u8]) -> f32 {
    let mut overlap = 0.0;
    for (one, share) in palette(row) {
        for (other, other_share) in palette(row) {
            let kernel =
                |channel: usize| CHANNEL_KERNEL[usize::from(one[channel].abs_diff(other[channel]))];
            overlap += f64::from(share * other_share * kernel(0) * kernel(1) * kernel(2));
        }
    }
    overlap as f32
}

/// Whether rows from outside hold numbers that a picture could have given.
pub(super) fn are_sound(energy_row: &[u8], color_row: &[u8]) -> bool {
    energy(energy_row)
        .iter()
        .all(|energy| (0.0..=100.0).contains(energy))
        && (0.0..=1.01).contains(&stored_overlap(color_row))
}
