//! The one point that stands for all the regions of an image or of a query.
//!
//! The regions are pooled, and the result is rotated. The rotation spreads the variance over all
//! dimensions, so that the sign of each says as much as that of any other.

use std::iter::zip;

use crate::score::ImageQuery;
use crate::signature::Metric;
use crate::signature::record::Vectors;
use crate::vision::{dot, vectorized};

/// The dimensions of a point: those of each view and of the other regions, padded to whole steps of
/// the fast scan.
pub(crate) fn dimensions(metric: &Metric) -> usize {
    (metric.dimensions() * (1 + metric.views())).next_multiple_of(super::codes::STEP)
}

pub(crate) fn of_image(metric: &Metric, regions: &Vectors) -> Vec<f32> {
    vectorized!(rotate(pool(metric, regions, &regions.sizes)))
}

/// There is none for a query whose ranking does not start from regions that it looks for.
pub(crate) fn of_query(query: &ImageQuery) -> Option<Vec<f32>> {
    let (regions, weights) = query.sought_regions()?;
    let metric = &query.needs().metric;
    Some(vectorized!(rotate(pool(metric, regions, weights))))
}

/// Each view, from the last region back, and then the weighted mean of the other regions. For a cosine,
/// the squared length of each of those parts is its share of the weight.
#[inline(always)]
fn pool(metric: &Metric, regions: &Vectors, weights: &[f32]) -> Vec<f32> {
    let (mut point, total) = (vec![0.0; dimensions(metric)], weights.iter().sum::<f32>());
    let (len, mut rest) = (metric.dimensions(), weights.len());
    for (at, part) in (0..=metric.views()).zip(point.chunks_exact_mut(len)) {
        let first = rest.saturating_sub(if at < metric.views() { 1 } else { rest });
        let mut share = 0.0;
        for (region, weight) in zip(first.., &weights[first..rest]) {
            let weight = weight / total;
            zip(&mut *part, regions.get(region)).for_each(|(sum, value)| *sum += weight * value);
            share += weight;
        }
        rest = first;
        for group in metric.groups() {
            let scale = match metric.is_cosine() {
                true => (share / dot(part, part).max(f32::MIN_POSITIVE)).sqrt(),
                false => group.weight,
            };
            (part[group.range].iter_mut()).for_each(|value| *value *= scale);
        }
    }
    point
}

/// Flips some signs, and then applies Hadamard's butterflies in Pease's order, which is a rotation at
/// any even length. Stored points were rotated by this, so it must never change.
#[inline(always)]
fn rotate(mut point: Vec<f32>) -> Vec<f32> {
    let rounds = point.len().next_power_of_two().ilog2();
    let scale = 0.5f32.powi(rounds as i32).sqrt();
    for (at, value) in zip(1u32.., &mut point) {
        let hash = at.wrapping_mul(0x9E37_79B9);
        let sign = (hash ^ hash >> 15).wrapping_mul(0x85EB_CA6B) & 1 << 31;
        *value *= f32::from_bits(scale.to_bits() | sign);
    }
    let mut next = vec![0.0; point.len()];
    for _ in 0..rounds {
        let (low, high) = point.split_at(point.len() / 2);
        for (pair, (low, high)) in zip(next.as_chunks_mut().0, zip(low, high)) {
            *pair = [low + high, low - high];
        }
        std::mem::swap(&mut point, &mut next);
    }
    point
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rotation_keeps_products_and_spreads_any_one_dimension() {
        for len in [32, 96, 384] {
            let axis = |at: usize| rotate((0..len).map(|own| f32::from(own == at)).collect());
            for at in 0..len {
                assert!((dot(&axis(at), &axis(5)) - f32::from(at == 5)).abs() < 1e-5);
                assert!(
                    axis(at)
                        .iter()
                        .all(|value| value * value * len as f32 <= 4.0)
                );
            }
        }
    }

    /// The values are NumPy's, from the description in `schema/format.md`.
    #[test]
    fn the_point_of_an_image_never_changes() {
        let metric = Metric::cosine(3, 1.0).unwrap().with_views(1);
        let regions = Vectors {
            dimensions: 3,
            values: vec![1.0, 0.0, 0.0, 0.0, 0.6, 0.8, 0.0, -1.0, 0.0],
            sizes: vec![0.5, 0.25, 0.25],
        };
        let point = of_image(&metric, &regions);
        for (found, expected) in zip(
            point,
            [
                -0.1444, 0.0622, 0.1295, -0.2116, 0.0473, 0.0348, 0.3212, -0.2390,
            ],
        ) {
            assert!((found - expected).abs() < 1e-4, "{found} for {expected}");
        }
    }
}
