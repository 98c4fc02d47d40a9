//! The default descriptor: histograms of colour and texture, under learned projections.
//!
//! A signature has up to four segments, then three regions that each cover the whole picture. Two
//! see only colour, and the last only texture, so a greyscale copy still finds its source.

mod cells;
mod color;
pub(crate) mod features;
mod mount;
mod pyramid;
mod tally;
mod texture;
pub(crate) mod view;

use std::sync::{Arc, LazyLock};

use base64::prelude::*;

use self::cells::SEGMENTS;
use self::features::Features;
use self::view::{DIMENSIONS, Projections, View};
use super::{BoxError, Describe, DescriptorError, Segmentation, Settings};
use crate::picture::Picture;
use crate::signature::{Metric, Region};

/// Written by `examples/refit`.
static BUILT_IN: LazyLock<Projections> = LazyLock::new(|| {
    let projections = Projections::decode(include_bytes!("projection.bin"));
    projections.expect("the built-in projection has the shape of the features")
});

/// Unrelated unit vectors are √2 apart, so this puts unrelated regions 2 apart.
const SCALE: f32 = std::f32::consts::SQRT_2;
/// The shares of the score.
const SEGMENTS_SHARE: f32 = 0.44;
const COLOR_SHARE: f32 = 0.32;
const TEXTURE_SHARE: f32 = 0.24;

/// The settings of `standard`.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct StandardSettings {
    /// A projection of your own, in base64, in place of the built-in one. `likeness fit` makes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    projection: Option<String>,
}

#[cfg(feature = "eval")]
impl StandardSettings {
    /// The settings with the bytes of a projection for each [`View`].
    pub fn with_projection(bytes: &[u8]) -> Self {
        let projection = Some(BASE64_STANDARD.encode(bytes));
        Self { projection }
    }
}

impl Settings for StandardSettings {
    const NAME: &'static str = "standard";
    const VERSION: u32 = 1;

    fn build(&self) -> Result<(Metric, Option<Arc<dyn Describe>>), DescriptorError> {
        let decode = |text: &String| {
            let bytes = BASE64_STANDARD.decode(text).ok();
            let projections = bytes.and_then(|bytes| Projections::decode(&bytes));
            projections.ok_or(DescriptorError::Setting {
                name: "projection",
                expected: "exactly as it was fitted",
            })
        };
        let own = self.projection.as_ref().map(decode).transpose()?;
        let metric = Metric::cosine(DIMENSIONS, SCALE)?.with_max_regions(SEGMENTS + 3)?;
        Ok((metric.with_views(3), Some(Arc::new(Standard { own }))))
    }
}

struct Standard {
    own: Option<Projections>,
}

impl Describe for Standard {
    fn segment(&self, picture: &Picture) -> Result<Segmentation, BoxError> {
        let projections = self.own.as_ref().unwrap_or_else(|| &BUILT_IN);
        let features = Features::of(picture)?;
        let (whole, detail) = (&features.whole, features.detail);
        let region = |vector, size: f32, bounds| {
            (size > 1e-4).then_some(Region {
                vector,
                size,
                bounds,
            })
        };

        // A small segment, such as a flower in a field, counts for more than its area.
        let pull = |segment: &Region| segment.size.sqrt();
        let all: f32 = features.segments.iter().flatten().map(pull).sum();
        // All flat pictures have one texture, so without detail only colour is left.
        let segments = features.segments.iter().map(|segment| {
            let segment = segment.as_ref()?;
            let vector = projections.apply(View::Full, &segment.vector);
            region(
                vector,
                detail * SEGMENTS_SHARE * pull(segment) / all,
                segment.bounds,
            )
        });
        let mut broad_color = projections.apply(View::Color, &whole.vector);
        let fine_color = broad_color.split_off(DIMENSIONS);
        let wholes = [
            (broad_color, COLOR_SHARE / 2.0),
            (fine_color, COLOR_SHARE / 2.0),
            (
                projections.apply(View::Texture, &whole.vector),
                detail * TEXTURE_SHARE,
            ),
        ];
        let wholes = wholes.map(|(vector, size)| region(vector, size, whole.bounds));
        Ok(Segmentation::of_labels(
            segments.chain(wholes),
            &features.labels,
        ))
    }
}
