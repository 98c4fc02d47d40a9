use std::fmt;

use serde::Serialize;

use super::measure::members;
use super::{ImageQuery, Integral, Source, global, plain};
use crate::signature::record::Vectors;
use crate::signature::{Bounds, Part, Signature, SignatureError};

/// Why an image has its score.
///
/// The `share` of each match, `unliked_share` and `text_share` add up to `score`, before any `boost`. In a fused query
/// the first two add up to the score of the `regions` source instead.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Explanation {
    /// The score.
    pub score: f32,
    /// What each region of the example found, greatest share first.
    pub matches: Vec<RegionMatch>,
    /// What the image earns by differing from the unliked ones, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unliked_share: Option<f32>,
    /// What its document earns by its words, if they are blended in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text_share: Option<f32>,
    /// What the sum of the shares is multiplied by, if the search has a boost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub boost: Option<f32>,
    /// The sources of a fused score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fusion: Option<FusionExplanation>,
}

/// A region of the example, and the image's region that is nearest to it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RegionMatch {
    /// The index of the example's region.
    pub example_region: usize,
    /// Its box.
    pub example_bounds: Bounds,
    /// The index of the image's region.
    pub region: usize,
    /// Its box.
    pub bounds: Bounds,
    /// The distance between the two.
    pub distance: f32,
    /// What the pair adds to the score: `λ·exp(−distance)`.
    pub share: f32,
}

/// How the sources of a fused score became one.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FusionExplanation {
    /// The integral.
    pub integral: Integral,
    /// Each source, best score first.
    pub sources: Vec<SourceScore>,
    /// What set a Sugeno integral, or added most to a Choquet integral.
    pub decided_by: Decider,
}

/// The score that one source gives.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SourceScore {
    /// The source.
    pub source: Source,
    /// Its score.
    pub score: f32,
    /// The measure of this source together with those before it.
    pub measure: f32,
}

/// What decided a fused score.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Decider {
    /// This source's score.
    Source(Source),
    /// The measure of these sources, which all score higher than it allows them.
    Subset(Vec<Source>),
}

impl fmt::Display for Decider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Source(source) => write!(f, "the score of {source}"),
            Self::Subset(sources) => write!(f, "the measure of {}", super::error::names(sources)),
        }
    }
}

impl Explanation {
    /// Makes this explain `score`, which is `visual_weight` times the visual score plus the words'.
    pub(crate) fn blend(&mut self, visual_weight: f32, score: f32) {
        self.text_share = Some(score - visual_weight * self.score);
        self.score = score;
        if self.fusion.is_none() {
            let shares = self.matches.iter_mut().map(|found| &mut found.share);
            shares
                .chain(&mut self.unliked_share)
                .for_each(|share| *share *= visual_weight);
        }
    }
}

impl ImageQuery {
    /// Why `image` has its score.
    pub fn explain(&self, image: &Signature) -> Result<Explanation, SignatureError> {
        let score = self.score(image)?;
        let (_, unwanted) = self.region_likeness(image.row(Part::Record), &mut Vectors::default());
        Ok(Explanation {
            score,
            matches: self.matches(image),
            unliked_share: (!self.unwanted.is_empty()).then(|| self.balance().score(0.0, unwanted)),
            text_share: None,
            boost: None,
            fusion: self.explain_fusion(image),
        })
    }

    fn matches(&self, image: &Signature) -> Vec<RegionMatch> {
        let (Some(example), image) = (&self.wanted, plain::Target::of(image)) else {
            return Vec::new();
        };
        let factor = self.balance().attraction / example.total_weight();
        let counted = example
            .weights
            .iter()
            .enumerate()
            .filter(|(_, weight)| **weight > 0.0);
        let mut matches: Vec<_> = counted
            .map(|(index, weight)| {
                let nearest = example.nearest(&self.metric, index, &image.vectors);
                RegionMatch {
                    example_region: index,
                    example_bounds: example.bounds[index],
                    region: nearest.region,
                    bounds: image.bounds[nearest.region],
                    distance: nearest.distance,
                    share: factor * weight * nearest.agreement * plain::decay(nearest.distance),
                }
            })
            .collect();
        matches.sort_by(|one, other| other.share.total_cmp(&one.share));
        matches
    }

    fn explain_fusion(&self, image: &Signature) -> Option<FusionExplanation> {
        let fusion = &self.fused.as_ref()?.fusion;
        let mut scores = [0.0; 4];
        for source in fusion.measure.sources() {
            scores[source as usize] = self.source_score(
                source,
                image.row(global::part(source)),
                &mut Vectors::default(),
            );
        }
        let levels: Vec<_> = fusion.measure.levels(scores).collect();
        let part = |index: usize| {
            let (level, above) = (levels[index], levels.get(index + 1));
            match fusion.integral {
                Integral::Sugeno => level.score.min(level.measure),
                Integral::Choquet => {
                    level.score * (level.measure - above.map_or(0.0, |above| above.measure))
                }
            }
        };
        let decisive =
            levels[(0..levels.len()).max_by(|&one, &other| part(one).total_cmp(&part(other)))?];
        let is_capped = fusion.integral == Integral::Sugeno && decisive.measure < decisive.score;
        let sources = levels.iter().rev().map(|level| SourceScore {
            source: level.source,
            score: level.score,
            measure: level.measure,
        });
        Some(FusionExplanation {
            integral: fusion.integral,
            sources: sources.collect(),
            decided_by: if is_capped {
                Decider::Subset(members(decisive.subset).collect())
            } else {
                Decider::Source(decisive.source)
            },
        })
    }
}
