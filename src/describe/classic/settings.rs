//! The weights that the thesis leaves open.

use crate::describe::decimal;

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
