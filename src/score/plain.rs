//! The definition of the region score. Equation numbers are those of Chuang 2005, section 3.4.

use std::hint::select_unpredictable;

use crate::signature::record::Vectors;
use crate::signature::{Bounds, Metric, Signature, Significance};

/// Past this distance, the exponential gives way to a slower tail.
pub(super) const TAIL: f32 = 32.0;

/// The regions that a query looks for.
#[derive(Debug, Clone)]
pub(super) struct Target {
    pub vectors: Vectors,
    /// How much each region counts: its share, until feedback or a choice of regions changes that.
    pub weights: Vec<f32>,
    pub bounds: Vec<Bounds>,
}

/// What a region of the example finds in an image.
#[derive(Debug, Clone, Copy)]
pub(super) struct Nearest {
    pub region: usize,
    pub distance: f32,
    /// λ, over the example region's share.
    pub agreement: f32,
}

impl Target {
    pub fn new(vectors: Vectors, bounds: Vec<Bounds>) -> Self {
        let weights = vectors.sizes.clone();
        Self {
            vectors,
            weights,
            bounds,
        }
    }

    pub fn of(signature: &Signature) -> Self {
        Self::new(
            signature.vectors(),
            signature.places().map(|(_, bounds)| bounds).collect(),
        )
    }

    /// (3.16): `Σ λ·exp(−distance)`, over the regions of the example.
    #[inline(always)]
    pub fn similarity(&self, metric: &Metric, image: &Vectors) -> f32 {
        let mut sum = 0.0;
        for (region, weight) in self.weights.iter().enumerate() {
            sum += match metric.significance() {
                // Which region is nearest does not matter then, and finding that out takes a branch.
                Significance::ExampleShare => {
                    weight * decay(self.least_distance(metric, region, image))
                }
                Significance::BothShares => {
                    let nearest = self.nearest(metric, region, image);
                    weight * nearest.agreement * decay(nearest.distance)
                }
            };
        }
        sum / self.total_weight()
    }

    /// The weighted sum of the distances that [`Self::similarity`] decays.
    pub fn total_distance(&self, metric: &Metric, image: &Vectors) -> f32 {
        let regions = self.weights.iter().enumerate();
        regions
            .map(|(region, weight)| weight * self.nearest(metric, region, image).distance)
            .sum()
    }

    /// (3.15): the region of `image` that is nearest to one of the example's. Of several that are
    /// equally near, it is the first of those whose size agrees most.
    #[inline(always)]
    pub fn nearest(&self, metric: &Metric, region: usize, image: &Vectors) -> Nearest {
        let (own, share) = (self.vectors.get(region), self.vectors.sizes[region]);
        let mut best = Nearest {
            region: 0,
            distance: f32::INFINITY,
            agreement: 0.0,
        };
        for (region, &other_share) in image.sizes.iter().enumerate() {
            let found = Nearest {
                region,
                distance: distance(metric, own, image.get(region)),
                agreement: agreement(metric, share, other_share),
            };
            let is_better = (found.distance < best.distance)
                | (found.distance == best.distance) & (found.agreement > best.agreement);
            best = select_unpredictable(is_better, found, best);
        }
        best
    }

    #[inline(always)]
    fn least_distance(&self, metric: &Metric, region: usize, image: &Vectors) -> f32 {
        let (own, mut least) = (self.vectors.get(region), f32::INFINITY);
        for other in 0..image.sizes.len() {
            least = least.min(distance(metric, own, image.get(other)));
        }
        least
    }

    /// Dividing by this makes an image's score against itself exactly 1, whatever the rounding.
    #[inline(always)]
    pub fn total_weight(&self) -> f32 {
        self.weights.iter().sum()
    }
}

/// (3.14): the weighted sum of each group's Euclidean distance.
#[inline(always)]
pub(super) fn distance(metric: &Metric, one: &[f32], other: &[f32]) -> f32 {
    let (split, [first_weight, second_weight]) = metric.split();
    let ((one, one_rest), (other, other_rest)) = (one.split_at(split), other.split_at(split));
    let first = first_weight * squared_distance(one, other).sqrt();
    if one_rest.is_empty() {
        return first;
    }
    first + second_weight * squared_distance(one_rest, other_rest).sqrt()
}

/// (3.17), over `share`. The thesis prints the ratio of the shares as `share / other_share`, which
/// has no upper limit; its text describes the smaller over the larger.
#[inline(always)]
fn agreement(metric: &Metric, share: f32, other_share: f32) -> f32 {
    match metric.significance() {
        Significance::ExampleShare => 1.0,
        Significance::BothShares => {
            let mean = (share + other_share) / 2.0;
            mean * (share.min(other_share) / share.max(other_share)) / share
        }
    }
}

/// `exp(−distance)`, continued smoothly past [`TAIL`] as `1 / distance`. The exponential itself
/// rounds to 0 near 100, and everything further away would tie.
#[inline(always)]
pub(super) fn decay(distance: f32) -> f32 {
    (-distance.min(TAIL)).exp() / (1.0 + (distance - TAIL).max(0.0))
}

/// Keeps eight running sums, which rounds less than one would and lets the compiler use SIMD.
#[inline(always)]
fn squared_distance(one: &[f32], other: &[f32]) -> f32 {
    let ((one, one_rest), (other, other_rest)) = (one.as_chunks::<8>(), other.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (one, other) in one.iter().zip(other) {
        for lane in 0..8 {
            sums[lane] += (one[lane] - other[lane]) * (one[lane] - other[lane]);
        }
    }
    let mut sum = sums.iter().sum();
    for (one, other) in one_rest.iter().zip(other_rest) {
        sum += (one - other) * (one - other);
    }
    sum
}
