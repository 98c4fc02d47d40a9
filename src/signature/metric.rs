use std::ops::Range;

use super::SignatureError;

/// How two regions are compared, and how much each one counts.
///
/// The distance between two regions is the sum, over one or two groups of dimensions, of a weight
/// times the Euclidean distance in that group. A region's part in the score falls as
/// `exp(−distance)`, so choose weights that put unrelated regions 1.5 to 2 apart. Other weights
/// still rank a single vector correctly.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Metric {
    pub(super) is_cosine: bool,
    /// The second is 0 when there is one group.
    pub(super) lengths: [u16; 2],
    pub(super) weights: [f32; 2],
    pub(super) significance: Significance,
    pub(super) max_regions: u8,
    /// How many of the last regions are views: vectors of the whole picture, each in a space of its
    /// own, so that adding one to another region would mean nothing.
    pub(super) views: u8,
}

/// The rule for λ, the most that a region of the example can add to the score.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Significance {
    /// Its share of the example. A part of a picture then finds the whole.
    ExampleShare,
    /// Chuang's (3.17): the mean of its share and its match's, times the smaller over the larger.
    BothShares,
}

/// A group of dimensions, with its weight.
pub(crate) struct Subspace {
    pub range: Range<usize>,
    pub weight: f32,
}

impl Metric {
    /// The most dimensions that a region can have.
    pub const MAX_DIMENSIONS: usize = 8192;
    /// The most regions that an image can have.
    pub const MAX_REGIONS: usize = 64;

    /// Compares directions: vectors are scaled to unit length, so that the distance is
    /// `weight · √(2 − 2·cosine)`. An image has one region until [`Self::with_max_regions`].
    pub fn cosine(dimensions: usize, weight: f32) -> Result<Self, SignatureError> {
        Self::new(true, &[(dimensions, weight)])
    }

    /// A [cosine](Self::cosine) for one ordinary embedding an image, with a weight of 1. The weight
    /// changes no ranking of single vectors, and [`Self::cosine_of`] gives a score's cosine back.
    pub fn embedding(dimensions: usize) -> Result<Self, SignatureError> {
        Self::cosine(dimensions, 1.0)
    }

    /// Compares positions: the distance is `weight · ‖a − b‖`.
    pub fn euclidean(dimensions: usize, weight: f32) -> Result<Self, SignatureError> {
        Self::new(false, &[(dimensions, weight)])
    }

    /// Adds two Euclidean distances, each given as its dimensions and weight, as in Chuang's (3.14).
    pub fn two_groups(groups: [(usize, f32); 2]) -> Result<Self, SignatureError> {
        Self::new(false, &groups)
    }

    pub(super) fn new(is_cosine: bool, groups: &[(usize, f32)]) -> Result<Self, SignatureError> {
        let mut lengths = [0; 2];
        let mut total = 0usize;
        for (slot, &(length, _)) in lengths.iter_mut().zip(groups) {
            total = total.saturating_add(length);
            if length == 0 || total > Self::MAX_DIMENSIONS {
                let found = if length == 0 { 0 } else { total };
                return Err(SignatureError::Dimensions(found));
            }
            *slot = length as u16;
        }
        let unweighted = Self {
            is_cosine,
            lengths,
            weights: [0.0; 2],
            significance: Significance::ExampleShare,
            max_regions: 1,
            views: 0,
        };
        let weights = [groups[0].1, groups[groups.len() - 1].1];
        unweighted.with_weights(&weights[..groups.len()])
    }

    /// Lets an image have up to `count` regions. Every image takes the space of that many.
    pub fn with_max_regions(self, count: usize) -> Result<Self, SignatureError> {
        if !(1..=Self::MAX_REGIONS).contains(&count) {
            return Err(SignatureError::MaxRegions(count));
        }
        let max_regions = count as u8;
        Ok(Self {
            max_regions,
            ..self
        })
    }

    /// Chooses the rule for λ. The default is [`Significance::ExampleShare`].
    pub fn with_significance(self, significance: Significance) -> Self {
        Self {
            significance,
            ..self
        }
    }

    /// Declares the last `views` regions, up to 7, as views. No score depends on it.
    pub(crate) fn with_views(self, views: u8) -> Self {
        Self { views, ..self }
    }

    pub(crate) fn with_weights(mut self, weights: &[f32]) -> Result<Self, SignatureError> {
        let (groups, found) = (self.groups().count(), weights.len());
        if found != groups {
            return Err(SignatureError::WeightCount { groups, found });
        }
        let is_usable = |weight: f32| weight == 0.0 || (1e-12..=1e12).contains(&weight);
        if let Some(&weight) = weights.iter().find(|&&weight| !is_usable(weight)) {
            return Err(SignatureError::Weight(weight));
        }
        if weights.iter().all(|&weight| weight == 0.0) {
            return Err(SignatureError::NoWeight);
        }
        self.weights[..groups].copy_from_slice(weights);
        Ok(self)
    }

    /// The length of a region's vector.
    pub fn dimensions(&self) -> usize {
        usize::from(self.lengths[0]) + usize::from(self.lengths[1])
    }

    /// The most regions that an image has.
    pub fn max_regions(&self) -> usize {
        self.max_regions.into()
    }

    /// The rule for λ.
    pub fn significance(&self) -> Significance {
        self.significance
    }

    /// Whether vectors are scaled to unit length.
    pub fn is_cosine(&self) -> bool {
        self.is_cosine
    }

    /// The cosine between two single vectors that have this score, if the metric is a cosine.
    ///
    /// ```
    /// # use tantivy_likeness::Metric;
    /// let metric = Metric::embedding(512)?;
    /// let least_score = metric.score_of(0.8).unwrap();
    /// assert!((metric.cosine_of(least_score).unwrap() - 0.8).abs() < 1e-6);
    /// # Ok::<(), tantivy_likeness::Error>(())
    /// ```
    pub fn cosine_of(&self, score: f32) -> Option<f32> {
        let distance = -score.ln() / self.weights[0];
        self.is_cosine.then_some(1.0 - distance * distance / 2.0)
    }

    /// The score of two single vectors that have this cosine, if the metric is a cosine.
    pub fn score_of(&self, cosine: f32) -> Option<f32> {
        let distance = (2.0 - 2.0 * cosine).max(0.0).sqrt();
        self.is_cosine.then(|| (-self.weights[0] * distance).exp())
    }

    pub(crate) fn views(&self) -> usize {
        self.views.into()
    }

    /// Where the first group ends, and the weights of both.
    #[inline]
    pub(crate) fn split(&self) -> (usize, [f32; 2]) {
        (self.lengths[0].into(), self.weights)
    }

    #[inline]
    pub(crate) fn groups(&self) -> impl Iterator<Item = Subspace> + use<> {
        let (split, weights) = self.split();
        ([0..split, split..self.dimensions()]
            .into_iter()
            .zip(weights))
        .filter(|(range, _)| !range.is_empty())
        .map(|(range, weight)| Subspace { range, weight })
    }
}
