//! The gist of an image: the mean direction of its regions, at four bits a dimension. It is what the
//! first pass of an approximate search reads.

use super::Metric;
use super::record::Vectors;

/// A gist is made of pieces of this many bytes, two dimensions in each, the first in the low bits.
pub(crate) const PIECE: usize = 16;
/// The level that stands for 0. Levels run from 0 to 15.
pub(crate) const MIDDLE: f32 = 7.5;

/// The bytes of a gist: at most about an eighth of the record's. Only a cosine metric has one, since
/// nothing says where other vectors lie.
pub(crate) fn len(metric: &Metric) -> usize {
    let kept = metric.dimensions() * metric.max_regions().min(4) / 4;
    usize::from(metric.is_cosine) * kept.max(1).div_ceil(2 * PIECE) * PIECE
}

/// The length of the levels of a gist of `len` bytes, about their middle. At three levels to a
/// standard deviation, rounding loses least.
pub(crate) fn radius(len: usize) -> f32 {
    3.0 * (2.0 * len as f32).sqrt()
}

/// The weighted mean of `vectors` at unit length, cut or padded to the dimensions of a gist.
pub(crate) fn direction(
    metric: &Metric,
    vectors: &Vectors,
    weights: impl Iterator<Item = f32>,
) -> Vec<f32> {
    let mut mean = vec![0.0; 2 * len(metric)];
    for (vector, weight) in vectors.iter().zip(weights) {
        for (sum, value) in mean.iter_mut().zip(vector) {
            *sum += weight * value;
        }
    }
    let length = mean.iter().map(|value| value * value).sum::<f32>().sqrt();
    mean.iter().map(|value| value / length.max(1e-9)).collect()
}

/// Any region of an image can be the one that a query finds, so all count the same.
pub(super) fn write(metric: &Metric, vectors: &Vectors, out: &mut Vec<u8>) {
    let direction = direction(metric, vectors, std::iter::repeat(1.0));
    let radius = radius(len(metric));
    let level = |value: f32, scale: f32| (value * scale + MIDDLE).round().clamp(0.0, 15.0);
    // Clipping shortens a gist, which would lower every estimate of it. A greater scale makes up.
    let mut scale = radius;
    for _ in 0..2 {
        let products = direction
            .iter()
            .map(|&value| value * (level(value, scale) - MIDDLE));
        scale *= (radius / products.sum::<f32>()).clamp(0.8, 1.5);
    }
    let pairs = direction.as_chunks().0.iter();
    out.extend(pairs.map(|&[low, high]| level(low, scale) as u8 | (level(high, scale) as u8) << 4));
}
