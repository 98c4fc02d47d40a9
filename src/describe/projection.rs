//! A learned linear map from many features to few dimensions.

use std::iter::zip;

use crate::vision::vectorized;

/// Subtracts a mean, and multiplies by a matrix.
pub(crate) struct Projection {
    /// What the mean becomes, negated.
    offsets: Vec<f32>,
    /// For each feature, its weight in each dimension.
    weights: Vec<f32>,
}

impl Projection {
    /// The bytes of the projection onto `axes`, a row each. All are little-endian: the dimensions'
    /// offsets and then a unit as `f32`, and each feature's weights as `i16` multiples of that.
    #[cfg(feature = "eval")]
    pub fn encode(mean: &ndarray::Array1<f64>, axes: &ndarray::Array2<f64>) -> Vec<u8> {
        let unit = axes.fold(0.0, |peak: f64, weight| peak.max(weight.abs())) / f64::from(i16::MAX);
        let floats = (-axes.dot(mean)).into_iter().chain([unit]);
        let codes = axes
            .t()
            .into_iter()
            .map(|weight| (weight / unit).round() as i16);
        floats
            .flat_map(|float| (float as f32).to_le_bytes())
            .chain(codes.flat_map(i16::to_le_bytes))
            .collect()
    }

    /// Reads what `encode` wrote, or gives `None` if that has another shape.
    pub fn decode(bytes: &[u8], features: usize, dimensions: usize) -> Option<Self> {
        let (floats, codes) = bytes.split_at_checked(4 * (dimensions + 1))?;
        let mut offsets = Vec::from_iter(
            floats
                .as_chunks()
                .0
                .iter()
                .map(|&float| f32::from_le_bytes(float)),
        );
        let unit = offsets.pop()?;
        let weights = codes
            .as_chunks()
            .0
            .iter()
            .map(|&code| f32::from(i16::from_le_bytes(code)) * unit)
            .collect();
        (codes.len() == 2 * features * dimensions).then_some(Self { offsets, weights })
    }

    pub fn apply(&self, features: &[f32]) -> Vec<f32> {
        let mut sums = self.offsets.clone();
        vectorized!(self.add(features, &mut sums));
        sums
    }

    #[inline(always)]
    fn add(&self, features: &[f32], sums: &mut [f32]) {
        for (feature, weights) in zip(features, self.weights.chunks_exact(sums.len())) {
            zip(&mut *sums, weights).for_each(|(sum, weight)| *sum += feature * weight);
        }
    }
}

#[cfg(all(test, feature = "eval"))]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_worked_example_survives_its_bytes() {
        let bytes = Projection::encode(
            &array![1.0, 0.0, 1.0],
            &array![[1.0, 2.0, 0.0], [0.0, -1.0, 4.0]],
        );
        let found = Projection::decode(&bytes, 3, 2)
            .unwrap()
            .apply(&[2.0, 3.0, 0.5]);
        assert!(
            (found[0] - 7.0).abs() + (found[1] + 5.0).abs() < 1e-3,
            "{found:?}"
        );
        assert!(Projection::decode(&bytes, 4, 2).is_none());
    }
}
