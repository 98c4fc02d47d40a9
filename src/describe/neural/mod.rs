//! Descriptors that run a neural network.

use std::sync::Arc;

use super::{Describe, Descriptor, DescriptorError, Settings};
use crate::signature::Metric;

/// The settings of `mobilenet`.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct MobilenetSettings {}

impl Settings for MobilenetSettings {
    const NAME: &'static str = "mobilenet";
    const VERSION: u32 = 1;

    fn build(&self) -> Result<(Metric, Option<Arc<dyn Describe>>), DescriptorError> {
        Ok((Metric::cosine(32, 1.0)?.with_max_regions(7)?, None))
    }
}

impl TryFrom<MobilenetSettings> for Descriptor {
    type Error = DescriptorError;

    fn try_from(settings: MobilenetSettings) -> Result<Self, DescriptorError> {
        Self::from_settings(&settings)
    }
}

/// The settings of `onnx`.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct OnnxSettings {}

impl Settings for OnnxSettings {
    const NAME: &'static str = "onnx";
    const VERSION: u32 = 1;

    fn build(&self) -> Result<(Metric, Option<Arc<dyn Describe>>), DescriptorError> {
        Ok((Metric::cosine(32, 1.0)?.with_max_regions(7)?, None))
    }
}

impl TryFrom<OnnxSettings> for Descriptor {
    type Error = DescriptorError;

    fn try_from(settings: OnnxSettings) -> Result<Self, DescriptorError> {
        Self::from_settings(&settings)
    }
}
