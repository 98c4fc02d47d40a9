use serde::{Deserialize, Serialize};

use super::{FuzzyMeasure, Rank};

/// How the scores of several sources become one.
///
/// The default is the Sugeno integral over [`FuzzyMeasure::default`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fusion {
    /// The sources, and how much each subset of them matters.
    pub measure: FuzzyMeasure,
    /// The integral.
    pub integral: Integral,
}

/// An integral with respect to a [`FuzzyMeasure`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Integral {
    /// A weighted median. It often lands on a value of the measure, so equal scores are put in the
    /// order of the Choquet integral.
    #[default]
    Sugeno,
    /// A weighted mean. With densities that add up to 1 it is a sum with fixed weights.
    Choquet,
}

impl Fusion {
    /// The Sugeno integral over `measure`.
    pub fn sugeno(measure: FuzzyMeasure) -> Self {
        Self {
            measure,
            integral: Integral::Sugeno,
        }
    }

    /// The Choquet integral over `measure`.
    pub fn choquet(measure: FuzzyMeasure) -> Self {
        Self {
            measure,
            integral: Integral::Choquet,
        }
    }

    pub(super) fn rank(&self, scores: [f32; 4]) -> Rank {
        let choquet = self.measure.choquet(scores);
        match self.integral {
            Integral::Sugeno => Rank {
                score: self.measure.sugeno(scores),
                tie: choquet,
            },
            Integral::Choquet => Rank::of(choquet),
        }
    }
}
