//! The homogram, colour and energy of a whole picture (Song et al., section II).

use image::RgbImage;
use ndarray::Array2;

use super::thumbnail::thumbnail;
use crate::signature::global::{COLORS, GlobalFeatures, LEVELS};
use crate::signature::thumbnail::Thumbnail;
use crate::vision::color::luma;
use crate::vision::{ROUNDER, flat, vectorized, wavelet};

/// `original` is the size of the picture that `image` was scaled from.
pub(super) fn features(image: &RgbImage, original: (u32, u32)) -> (GlobalFeatures, Thumbnail) {
    let bands = wavelet::transform(&luma(image));
    let features = GlobalFeatures {
        energy: [&bands.lh, &bands.hl, &bands.hh].map(mean_square),
        homogram: vectorized!(homogram(&bands.ll)),
        colors: vectorized!(colors(image)),
    };
    (features, vectorized!(thumbnail(image, &bands.ll, original)))
}

/// Equation (2), as a mean so that it does not grow with the picture.
fn mean_square(band: &Array2<f32>) -> f32 {
    let values = ndarray::aview1(flat(band));
    values.dot(&values) / values.len().max(1) as f32
}

/// Each grey level's share of the cells, where a cell counts by how like its 8 neighbours it is.
#[inline(always)]
fn homogram(low_band: &Array2<f32>) -> [f32; LEVELS] {
    let (height, width) = low_band.dim();
    // Equation (1), in rows that repeat their end cells.
    let stride = width + 2;
    let mut levels = vec![0u8; height * stride];
    for (row, values) in levels
        .chunks_exact_mut(stride)
        .zip(flat(low_band).chunks_exact(width))
    {
        for (level, value) in row[1..].iter_mut().zip(values) {
            *level = ((value * LEVELS as f32 - 0.5).clamp(0.0, (LEVELS - 1) as f32) + ROUNDER)
                .to_bits() as u8;
        }
        (row[0], row[width + 1]) = (row[1], row[width]);
    }
    // Neighbouring cells mostly share a level, so each of four takes its own tally.
    let mut tallies = [[0u32; LEVELS]; 4];
    let mut homogeneity = vec![0u16; width];
    for y in 0..height {
        let row = |y: usize, shift: usize| &levels[y * stride + shift..][..width];
        let (above, below) = (y.saturating_sub(1), (y + 1).min(height - 1));
        homogeneity.fill(0);
        for (near, shift) in [
            (above, 0),
            (above, 1),
            (above, 2),
            (y, 0),
            (y, 2),
            (below, 0),
            (below, 1),
            (below, 2),
        ] {
            for ((sum, &level), &neighbour) in
                homogeneity.iter_mut().zip(row(y, 1)).zip(row(near, shift))
            {
                *sum += z_function(level.abs_diff(neighbour));
            }
        }
        for (x, (&level, &sum)) in row(y, 1).iter().zip(&homogeneity).enumerate() {
            tallies[x % 4][usize::from(level) % LEVELS] += u32::from(sum);
        }
    }
    let whole = (8 * usize::from(z_function(0)) * height * width) as f32;
    std::array::from_fn(|level| {
        tallies.iter().map(|tally| tally[level]).sum::<u32>() as f32 / whole
    })
}

/// Zadeh's Z-function: two parabolas that fall from 4,096 for equal levels to 0 for opposite ones.
#[inline(always)]
fn z_function(difference: u8) -> u16 {
    let (near, far) = (u16::from(difference), LEVELS as u16 - u16::from(difference));
    if near < far {
        4096 - near * near / 2
    } else {
        far * far / 2
    }
}

/// Equation (3): the mean colour and the share of each cell of HSV space, from every other pixel
/// of every fourth row.
#[inline(always)]
fn colors(image: &RgbImage) -> [([u8; 3], f32); COLORS] {
    let width = image.width() as usize;
    let mut tallies = [[[0u32; 4]; COLORS]; 2];
    let mut cells = vec![0u8; width];
    for row in image
        .as_raw()
        .as_chunks::<3>()
        .0
        .chunks_exact(width)
        .step_by(4)
    {
        for (cell, &pixel) in cells.iter_mut().zip(row) {
            *cell = hsv_cell(pixel);
        }
        for x in (0..width).step_by(2) {
            let tally = &mut tallies[x / 2 % 2][usize::from(cells[x]) % COLORS];
            let [r, g, b] = row[x].map(u32::from);
            *tally = [tally[0] + r, tally[1] + g, tally[2] + b, tally[3] + 1];
        }
    }
    let pixels: u32 = tallies.as_flattened().iter().map(|tally| tally[3]).sum();
    std::array::from_fn(|cell| {
        let [r, g, b, count] =
            [0, 1, 2, 3].map(|part| tallies[0][cell][part] + tallies[1][cell][part]);
        let mean = [r, g, b].map(|sum| ((sum + count / 2) / count.max(1)) as u8);
        (mean, count as f32 / pixels as f32)
    })
}

/// The quarter of the hue circle, the half of saturation and the half of value, as one number.
#[inline(always)]
fn hsv_cell([r, g, b]: [u8; 3]) -> u8 {
    let (r, g, b) = (i16::from(r), i16::from(g), i16::from(b));
    let (high, low) = (r.max(g).max(b), r.min(g).min(b));
    // Hue is 180° where green meets blue, and 90° or 270° where red is midway between the two.
    let is_second_half = (b > g) | ((b == g) & (r < g));
    let is_second_quarter = if is_second_half {
        2 * r >= g + b
    } else {
        (2 * r <= g + b) & (high > low)
    };
    let is_saturated = (2 * low <= high) & (high > 0);
    u8::from(is_second_half) << 3
        | u8::from(is_second_quarter) << 2
        | u8::from(is_saturated) << 1
        | u8::from(high >= 128)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_follow_the_definition_of_hsv() {
        let channel = || (0..=255u8).step_by(5);
        for pixel in
            channel().flat_map(|r| channel().flat_map(move |g| channel().map(move |b| [r, g, b])))
        {
            let [r, g, b] = pixel.map(f64::from);
            let (value, chroma) = (r.max(g).max(b), r.max(g).max(b) - r.min(g).min(b));
            let sixths = match value {
                _ if chroma == 0.0 => 0.0,
                _ if value == r => ((g - b) / chroma).rem_euclid(6.0),
                _ if value == g => (b - r) / chroma + 2.0,
                _ => (r - g) / chroma + 4.0,
            };
            let expected = (sixths / 1.5) as u8 * 4
                + u8::from(chroma / value >= 0.5) * 2
                + u8::from(value / 255.0 >= 0.5);
            assert_eq!(hsv_cell(pixel), expected, "{pixel:?}");
        }
    }

    #[test]
    fn a_flat_picture_has_one_level_one_colour_and_no_energy() {
        let (flat, _) = features(
            &RgbImage::from_pixel(9, 6, image::Rgb([200, 40, 40])),
            (9, 6),
        );
        // Y = 0.299·200 + 0.701·40 = 87.84 of 255, which is level 44 of 128.
        assert_eq!(flat.homogram[44], 1.0);
        assert_eq!(flat.colors[0b0011], ([200, 40, 40], 1.0));
        assert!(flat.energy.iter().all(|&energy| energy < 1e-10));
    }

    #[test]
    fn a_cell_counts_less_beside_another_level() {
        // Each of the two cells has 3 neighbours 64 levels away, where Z is ½, and 5 like itself.
        let bins = homogram(&ndarray::array![[0.004, 0.504]]);
        assert_eq!([bins[0], bins[64]], [(5.0 + 1.5) / 8.0 / 2.0; 2]);
    }
}
