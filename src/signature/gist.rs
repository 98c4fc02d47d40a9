//! The gist of an image: the signs of the sum of its regions. It is what the first pass of an
//! approximate search reads.

use super::Metric;
use super::record::Vectors;

/// A gist is made of pieces of this many bytes.
pub(crate) const PIECE: usize = 16;

/// The bytes of a gist. Only a cosine metric has one, since nothing says where other vectors lie.
pub(crate) fn len(metric: &Metric) -> usize {
    let bits = metric.dimensions() * (1 + usize::from(metric.views));
    usize::from(metric.is_cosine) * bits.div_ceil(8 * PIECE) * PIECE
}

/// A value for each bit of a gist: each of the metric's views, from the last region back, and then
/// the sum of the other regions.
pub(crate) fn values(
    metric: &Metric,
    vectors: &Vectors,
    weight: impl Fn(usize) -> f32,
) -> Vec<f32> {
    let mut values = vec![0.0; 8 * len(metric)];
    for (from_last, region) in (0..vectors.sizes.len()).rev().enumerate() {
        let start = from_last.min(metric.views.into()) * metric.dimensions();
        for (sum, value) in values.iter_mut().skip(start).zip(vectors.get(region)) {
            *sum += weight(region) * value;
        }
    }
    values
}

/// One bit for each value, the first lowest.
pub(crate) fn words(values: &[f32], is_set: impl Fn(f32) -> bool) -> impl Iterator<Item = u64> {
    values.chunks(64).map(move |values| {
        let bits = values.iter().rev().map(|&value| u64::from(is_set(value)));
        bits.fold(0, |word, bit| word << 1 | bit)
    })
}

/// Any region of an image can be the one that a query finds, so all count the same.
pub(super) fn write(metric: &Metric, vectors: &Vectors, out: &mut Vec<u8>) {
    let values = values(metric, vectors, |_| 1.0);
    out.extend(words(&values, |value| value > 0.0).flat_map(u64::to_le_bytes));
}
