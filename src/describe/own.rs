//! The settings of a descriptor whose vectors come from the application.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Describe, DescriptorError, Settings, decimal};
use crate::signature::{Metric, Significance};

/// Vectors that an application computes.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct OwnSettings {
    /// The application's name for its model and that model's version.
    model: String,
    /// Whether vectors are scaled to unit length.
    cosine: bool,
    /// The dimensions of each group.
    dimensions: Vec<usize>,
    /// The weight of each group's distance.
    #[serde(with = "decimal")]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<decimal::Decimal>"))]
    weights: Vec<f32>,
    /// The most regions that an image has.
    max_regions: usize,
    /// Whether λ looks at the sizes of both regions, or at the example's alone.
    both_shares: bool,
}

impl OwnSettings {
    pub fn new(model: &str, metric: &Metric) -> Self {
        Self {
            model: model.to_owned(),
            cosine: metric.is_cosine(),
            dimensions: metric.groups().map(|group| group.range.len()).collect(),
            weights: metric.groups().map(|group| group.weight).collect(),
            max_regions: metric.max_regions(),
            both_shares: metric.significance() == Significance::BothShares,
        }
    }
}

impl Settings for OwnSettings {
    const NAME: &'static str = "own";
    const VERSION: u32 = 1;

    fn build(&self) -> Result<(Metric, Option<Arc<dyn Describe>>), DescriptorError> {
        let metric = match (self.cosine, &self.dimensions[..], &self.weights[..]) {
            (true, &[dimensions], &[weight]) => Metric::cosine(dimensions, weight),
            (false, &[dimensions], &[weight]) => Metric::euclidean(dimensions, weight),
            (false, &[first, second], &[first_weight, second_weight]) => {
                Metric::two_groups([(first, first_weight), (second, second_weight)])
            }
            _ => {
                return Err(DescriptorError::Setting {
                    name: "dimensions",
                    expected: "one group, or two without `cosine`, each with a weight",
                });
            }
        }?;
        let significance = if self.both_shares {
            Significance::BothShares
        } else {
            Significance::ExampleShare
        };
        Ok((
            metric
                .with_max_regions(self.max_regions)?
                .with_significance(significance),
            None,
        ))
    }
}
