//! The default descriptor.

use std::sync::Arc;

use super::{Describe, Descriptor, DescriptorError, Settings};
use crate::signature::Metric;

/// The settings of `standard`.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct StandardSettings {}

impl Settings for StandardSettings {
    const NAME: &'static str = "standard";
    const VERSION: u32 = 1;

    fn build(&self) -> Result<(Metric, Option<Arc<dyn Describe>>), DescriptorError> {
        Ok((Metric::cosine(32, 1.0)?.with_max_regions(7)?, None))
    }
}

impl TryFrom<StandardSettings> for Descriptor {
    type Error = DescriptorError;

    fn try_from(settings: StandardSettings) -> Result<Self, DescriptorError> {
        Self::from_settings(&settings)
    }
}
