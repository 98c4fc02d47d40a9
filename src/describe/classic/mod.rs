//! The method of Chuang's thesis.

use std::sync::Arc;

use super::{Describe, Descriptor, DescriptorError, Settings};
use crate::signature::Metric;

/// The settings of `classic`.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ClassicSettings {}

impl Settings for ClassicSettings {
    const NAME: &'static str = "classic";
    const VERSION: u32 = 1;

    fn build(&self) -> Result<(Metric, Option<Arc<dyn Describe>>), DescriptorError> {
        Ok((Metric::cosine(32, 1.0)?.with_max_regions(7)?, None))
    }
}

impl TryFrom<ClassicSettings> for Descriptor {
    type Error = DescriptorError;

    fn try_from(settings: ClassicSettings) -> Result<Self, DescriptorError> {
        Self::from_settings(&settings)
    }
}
