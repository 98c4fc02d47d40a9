//! Relevance feedback. Equation numbers are those of Chuang 2005, section 4.5.

use super::plain::{self, Target};
use crate::signature::Metric;
use crate::signature::record::Vectors;

/// How much likeness to an unliked image counts, against 1 for likeness to the example.
const REPULSION: f32 = 0.3;

/// With this many unliked images, a region moves away from their mean by half of its distance.
const HALF_PUSH: f32 = 3.0;

/// Added to both spreads of (4.4), in units of scaled distance. With no liked image the first is 0.
const LEAST_SPREAD: f32 = 0.25;

/// A source's score is `wanted · attraction + (1 − unwanted) · repulsion`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Balance {
    pub attraction: f32,
    pub repulsion: f32,
}

impl Balance {
    pub fn new(has_wanted: bool, has_unwanted: bool) -> Self {
        let attraction = match (has_wanted, has_unwanted) {
            (true, true) => 1.0 / (1.0 + REPULSION),
            (true, false) => 1.0,
            (false, _) => 0.0,
        };
        Self {
            attraction,
            repulsion: 1.0 - attraction,
        }
    }

    /// `unwanted` is the greatest likeness to an unliked image.
    #[inline(always)]
    pub fn score(self, wanted: f32, unwanted: f32) -> f32 {
        wanted * self.attraction + (1.0 - unwanted) * self.repulsion
    }
}

/// The liked image that is most like the others, to stand in for a first example.
pub(super) fn most_central(metric: &Metric, liked: &[Target]) -> Option<usize> {
    let centrality = |one: &Target| {
        liked
            .iter()
            .map(|other| one.similarity(metric, &other.vectors))
            .sum::<f32>()
    };
    let scored = liked.iter().map(centrality).enumerate();
    scored
        .max_by(|one, other| one.1.total_cmp(&other.1))
        .map(|(index, _)| index)
}

/// Moves each region of `example` towards the liked images and away from the unliked ones, and
/// weighs it by how well it tells them apart.
pub(super) fn refine(
    metric: &Metric,
    example: Target,
    liked: &[Target],
    unliked: &[Target],
) -> Target {
    if liked.is_empty() && unliked.is_empty() {
        return example;
    }
    let mut refined = example.clone();
    let centres = refined.vectors.values.chunks_exact_mut(metric.dimensions());
    for (region, (centre, weight)) in centres.zip(&mut refined.weights).enumerate() {
        let nearest = |image: &Vectors| {
            image
                .get(example.nearest(metric, region, image).region)
                .to_vec()
        };
        let mut relevant: Vec<_> = liked.iter().map(|image| nearest(&image.vectors)).collect();
        relevant.push(centre.to_vec());
        let irrelevant: Vec<_> = unliked
            .iter()
            .map(|image| nearest(&image.vectors))
            .collect();

        // (4.3)
        for (dimension, value) in centre.iter_mut().enumerate() {
            *value = relevant.iter().map(|vector| vector[dimension]).sum::<f32>()
                / relevant.len() as f32;
        }
        // (4.5). With no unliked image, every region has the same spread, so any will do.
        let spread = |vectors: &[Vec<f32>]| {
            let squares = vectors
                .iter()
                .map(|vector| f64::from(plain::distance(metric, centre, vector)).powi(2));
            LEAST_SPREAD + (squares.sum::<f64>() / vectors.len().max(1) as f64).sqrt() as f32
        };
        // (4.4)
        *weight *= (spread(&irrelevant) / spread(&relevant)).clamp(1e-6, 1e6);

        // Rocchio's step, which the thesis does not take. It is shorter the fewer images there are
        // to judge by.
        for (dimension, value) in centre.iter_mut().enumerate() {
            let away = irrelevant.iter().map(|vector| *value - vector[dimension]);
            *value += away.sum::<f32>() / (irrelevant.len() as f32 + HALF_PUSH);
        }
    }
    refined
}
