//! Section 3.3: the colour, shape and texture of each region.

use std::array;
use std::iter::zip;

use ndarray::{Array2, Axis};

use super::pyramid::Pyramid;
use super::regions::MOST;
use super::settings::ClassicSettings;
use crate::vision::morphology::{dilate, erode};

/// The dilation, erosion and gradient of Y, I and Q.
pub(super) const COLOR_DIMENSIONS: usize = 9;
/// Those, then the energy of the ten subbands from coarse to fine: (3.13).
pub(super) const DIMENSIONS: usize = COLOR_DIMENSIONS + 10;

/// The mean and standard deviation of each dimension over the regions of the training photos, under
/// the default settings.
#[rustfmt::skip]
const NORMS: [(f32, f32); DIMENSIONS] = [
    (0.6245, 0.2213), (0.0637, 0.1027), (0.0102, 0.0382),
    (0.3636, 0.2179), (0.0027, 0.0806), (-0.0186, 0.0400),
    (0.2609, 0.1365), (0.0610, 0.0599), (0.0289, 0.0301),
    (-5.5133, 1.0554),
    (-7.7382, 0.2404), (-7.6988, 0.2482), (-7.9236, 0.1322),
    (-7.8288, 0.1749), (-7.8084, 0.1748), (-7.9707, 0.1185),
    (-7.9302, 0.1388), (-7.9208, 0.1410), (-8.0576, 0.0752),
];

/// The feature vector of each label, before any scaling.
pub(super) fn measure(
    channels: &[Pyramid; 3],
    labels: &Array2<u8>,
    settings: &ClassicSettings,
) -> [[f32; DIMENSIONS]; MOST] {
    let mut vectors = [[0.0; DIMENSIONS]; MOST];
    for (channel, (pyramid, weight)) in zip(channels, settings.channel_weights).enumerate() {
        // (3.10) to (3.12)
        let dilation = means(&dilate(pyramid.low()), 1, labels, |value| value);
        let erosion = means(&erode(pyramid.low()), 1, labels, |value| value);
        for (vector, (high, low)) in zip(&mut vectors, zip(dilation, erosion)) {
            (vector[channel], vector[3 + channel], vector[6 + channel]) = (high, low, high - low);
        }
        // (3.8) and (3.9)
        for (index, (band, side)) in pyramid.subbands().enumerate() {
            for (vector, energy) in zip(
                &mut vectors,
                means(band, side, labels, |value| value * value),
            ) {
                vector[COLOR_DIMENSIONS + index] += weight * (energy + settings.energy_floor).ln();
            }
        }
    }
    vectors
}

/// Scales a feature vector so that the plain distance in each group is `s_c` or `s_t` of (3.14),
/// as a mean over the group's dimensions.
pub(super) fn weigh(vector: &[f32; DIMENSIONS], settings: &ClassicSettings) -> Vec<f32> {
    let color = settings
        .morphology_weights
        .map(|weight| [weight; 3])
        .concat();
    let texture = &settings.subband_weights.map(|weight| [weight; 3]).concat()[2..];
    let shares = |group: &[f32]| {
        let total = group.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        group
            .iter()
            .map(|weight| weight / total)
            .collect::<Vec<_>>()
    };
    zip(
        zip(vector, NORMS),
        [shares(&color), shares(texture)].concat(),
    )
    .map(|((value, (mean, spread)), weight)| (value - mean) / spread * weight.sqrt())
    .collect()
}

/// For each label, the mean `term` of the coefficients that descend from its cells (Figure 3-5).
fn means(
    band: &Array2<f32>,
    side: usize,
    labels: &Array2<u8>,
    term: impl Fn(f32) -> f32,
) -> [f32; MOST] {
    let (mut sums, mut counts) = ([0.0; MOST], [0; MOST]);
    let mut columns = vec![0.0; band.ncols()];
    for (rows, labels) in zip(band.axis_chunks_iter(Axis(0), side), labels.rows()) {
        columns.fill(0.0);
        for row in rows.rows() {
            ndarray::aview_mut1(&mut columns).zip_mut_with(&row, |sum, &value| *sum += term(value));
        }
        for (columns, &label) in zip(columns.chunks(side), labels) {
            sums[usize::from(label)] += columns.iter().sum::<f32>();
            counts[usize::from(label)] += columns.len() * rows.nrows();
        }
    }
    array::from_fn(|label| sums[label] / counts[label].max(1) as f32)
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_cell_owns_the_square_of_coefficients_under_it() {
        let band = array![[1.0, 1.0, 2.0], [1.0, 3.0, 4.0], [5.0, 5.0, 0.0]];
        let energies = means(&band, 2, &array![[0, 1], [1, 2]], |value| value * value);
        assert_eq!(
            energies[..4],
            [12.0 / 4.0, (4.0 + 16.0 + 25.0 + 25.0) / 4.0, 0.0, 0.0]
        );
    }
}
