//! The default descriptor.

use std::sync::Arc;

use super::{BoxError, Describe, Descriptor, DescriptorError, Segmentation, Settings};
use crate::picture::Picture;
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
        let metric = Metric::cosine(32, 2.0)?.with_max_regions(7)?;
        Ok((metric, Some(Arc::new(Standard(Descriptor::classic())))))
    }
}

impl TryFrom<StandardSettings> for Descriptor {
    type Error = DescriptorError;

    fn try_from(settings: StandardSettings) -> Result<Self, DescriptorError> {
        Self::from_settings(&settings)
    }
}

/// Until the projection is fitted, the regions of `classic` in the shape of `standard`.
struct Standard(Descriptor);

impl Describe for Standard {
    fn segment(&self, picture: &Picture) -> Result<Segmentation, BoxError> {
        let mut found = self.0.segment(picture)?;
        found.regions.truncate(7);
        for region in &mut found.regions {
            region.vector.resize(32, 0.15);
        }
        Ok(found)
    }
}
