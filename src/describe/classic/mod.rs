//! The method of Chuang 2005, chapter 3: regions by k-means, described by wavelet energy and
//! morphology. `docs/method.md` lists where it departs from the printed formulas, and why.

mod features;
mod pyramid;
mod regions;
mod settings;

use std::sync::Arc;

use self::features::{COLOR_DIMENSIONS, DIMENSIONS};
use self::pyramid::Pyramid;
pub use self::settings::ClassicSettings;
use super::{
    BoxError, Describe, Descriptor, DescriptorError, Segmentation, Settings, WORKING_AREA,
};
use crate::picture::Picture;
use crate::signature::{Metric, Region, Significance};
use crate::vision::{color, extent};

impl Settings for ClassicSettings {
    const NAME: &'static str = "classic";
    const VERSION: u32 = 1;

    fn build(&self) -> Result<(Metric, Option<Arc<dyn Describe>>), DescriptorError> {
        let check = |name, values: &[f32], range: std::ops::RangeInclusive<f32>, expected| {
            let is_usable = values.iter().all(|value| range.contains(value));
            is_usable
                .then_some(())
                .ok_or(DescriptorError::Setting { name, expected })
        };
        for (name, weights) in [
            ("cluster_weights", &self.cluster_weights[..]),
            ("channel_weights", &self.channel_weights),
            ("morphology_weights", &self.morphology_weights),
            ("subband_weights", &self.subband_weights),
        ] {
            check(name, weights, 0.0..=1000.0, "numbers from 0 to 1000")?;
        }
        check(
            "energy_floor",
            &[self.energy_floor],
            1e-12..=1.0,
            "from 1e-12 to 1",
        )?;
        // The largest of eight regions has at least an eighth, so one always stays.
        check(
            "least_share",
            &[self.least_share],
            0.0..=0.125,
            "from 0 to 0.125",
        )?;

        let [color, texture] = self.group_weights;
        let metric = Metric::two_groups([
            (COLOR_DIMENSIONS, color),
            (DIMENSIONS - COLOR_DIMENSIONS, texture),
        ])?
        .with_max_regions(regions::MOST)?
        .with_significance(Significance::BothShares);
        Ok((metric, Some(Arc::new(Classic(self.clone())))))
    }
}

impl TryFrom<ClassicSettings> for Descriptor {
    type Error = DescriptorError;

    fn try_from(settings: ClassicSettings) -> Result<Self, DescriptorError> {
        Self::from_settings(&settings)
    }
}

struct Classic(ClassicSettings);

impl Describe for Classic {
    fn segment(&self, picture: &Picture) -> Result<Segmentation, BoxError> {
        let settings = &self.0;
        let channels =
            color::yiq(&*picture.at_area(WORKING_AREA)?).map(|plane| Pyramid::new(&plane));
        let labels = regions::label(&channels, settings.cluster_weights);
        let vectors = features::measure(&channels, &labels, settings);

        let found = vectors
            .iter()
            .zip(extent::extents(labels.view(), regions::MOST));
        let regions = found.map(|(vector, extent)| {
            let extent = extent.filter(|extent| extent.share >= settings.least_share)?;
            Some(Region::within(
                features::weigh(vector, settings),
                extent.share,
                extent.edges,
            ))
        });
        Ok(Segmentation::of_labels(regions, &labels))
    }
}
