//! The method of Chuang 2005, chapter 3: regions by k-means, described by wavelet energy and
//! morphology. `docs/method.md` lists where it departs from the printed formulas, and why.

mod features;
mod regions;

use std::sync::Arc;

use self::features::{COLOR_DIMENSIONS, DIMENSIONS, Pyramid};
use super::{
    BoxError, Describe, Descriptor, DescriptorError, Segmentation, Settings, WORKING_AREA, decimal,
};
use crate::picture::Picture;
use crate::signature::{Metric, Region, Significance};
use crate::vision::{color, extent};

/// The settings of `classic`: the weights that the thesis names and gives no values for.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ClassicSettings {
    /// (3.7): the weight of Y, then of each of the eight I and Q features, when clustering.
    #[serde(with = "decimal")]
    #[cfg_attr(feature = "schema", schemars(with = "[decimal::Decimal; 2]"))]
    pub cluster_weights: [f32; 2],
    /// (3.8): `w_Y`, `w_I` and `w_Q`.
    #[serde(with = "decimal")]
    #[cfg_attr(feature = "schema", schemars(with = "[decimal::Decimal; 3]"))]
    pub channel_weights: [f32; 3],
    /// (3.14): `w_D`, `w_E` and `w_G`, for dilation, erosion and gradient.
    #[serde(with = "decimal")]
    #[cfg_attr(feature = "schema", schemars(with = "[decimal::Decimal; 3]"))]
    pub morphology_weights: [f32; 3],
    /// (3.14): `w_k` for the LL band, then for the three bands of levels 3, 2 and 1.
    #[serde(with = "decimal")]
    #[cfg_attr(feature = "schema", schemars(with = "[decimal::Decimal; 4]"))]
    pub subband_weights: [f32; 4],
    /// (3.14): `w_c` and `w_t`. A query can replace them.
    #[serde(with = "decimal")]
    #[cfg_attr(feature = "schema", schemars(with = "[decimal::Decimal; 2]"))]
    pub group_weights: [f32; 2],
    /// Added to a mean energy before its logarithm is taken.
    #[serde(with = "decimal")]
    #[cfg_attr(feature = "schema", schemars(with = "decimal::Decimal"))]
    pub energy_floor: f32,
    /// A region with a smaller share of the picture is dropped.
    #[serde(with = "decimal")]
    #[cfg_attr(feature = "schema", schemars(with = "decimal::Decimal"))]
    pub least_share: f32,
}

impl Default for ClassicSettings {
    fn default() -> Self {
        Self {
            cluster_weights: [1.0, 4.0],
            channel_weights: [0.2, 0.4, 0.4],
            morphology_weights: [1.0; 3],
            subband_weights: [2.0, 1.0, 0.05, 0.002],
            group_weights: [1.05, 1.2],
            energy_floor: 3e-4,
            least_share: 0.01,
        }
    }
}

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
