//! The binary code of an image: the signs of the sum of its regions. The store derives one from each
//! signature, and an approximate search compares them before it scores any image.

use crate::signature::Metric;
use crate::signature::record::Vectors;

/// The length of a code is a multiple of this many bytes.
pub(super) const PIECE: usize = 16;

/// The bytes of a code. Only a cosine metric has one, since nothing says where other vectors lie.
pub(crate) fn len(metric: &Metric) -> usize {
    let bits = metric.dimensions() * (1 + metric.views());
    usize::from(metric.is_cosine()) * bits.div_ceil(8 * PIECE) * PIECE
}

/// A value for each bit of a code: each of the metric's views, from the last region back, and then
/// the weighted sum of the other regions.
pub(super) fn values(
    metric: &Metric,
    vectors: &Vectors,
    weight: impl Fn(usize) -> f32,
) -> Vec<f32> {
    let mut values = vec![0.0; 8 * len(metric)];
    for (from_last, region) in (0..vectors.sizes.len()).rev().enumerate() {
        let start = from_last.min(metric.views()) * metric.dimensions();
        for (sum, value) in values.iter_mut().skip(start).zip(vectors.get(region)) {
            *sum += weight(region) * value;
        }
    }
    values
}

/// One bit for each value, the first lowest.
pub(super) fn pack(values: &[f32], is_set: impl Fn(f32) -> bool) -> impl Iterator<Item = u64> {
    values.chunks(64).map(move |values| {
        let bits = values.iter().rev().map(|&value| u64::from(is_set(value)));
        bits.fold(0, |word, bit| word << 1 | bit)
    })
}

/// Any region of an image can be the one that a query finds, so all count the same.
pub(crate) fn write(metric: &Metric, vectors: &Vectors, out: &mut Vec<u8>) {
    let values = values(metric, vectors, |_| 1.0);
    out.extend(pack(&values, |value| value > 0.0).flat_map(u64::to_le_bytes));
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stored codes are compared with those of new queries, so their layout must never change.
    #[test]
    fn the_last_view_comes_first_and_the_sum_of_the_rest_last() {
        let metric = Metric::cosine(3, 1.0).unwrap().with_views(1);
        let vectors = Vectors {
            dimensions: 3,
            values: vec![0.5, -0.5, 0.1, -0.1, 0.2, 0.3, -1.0, 1.0, 0.0],
            sizes: vec![1.0; 3],
        };
        let mut code = Vec::new();
        write(&metric, &vectors, &mut code);
        // From the lowest bit: the signs of (−1, 1, 0), then those of (0.4, −0.3, 0.4).
        assert_eq!(code, [[0b101_010].as_slice(), &[0; 15]].concat());
    }
}
