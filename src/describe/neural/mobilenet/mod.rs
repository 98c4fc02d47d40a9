//! Regions of MobileNetV3-Small's features, under a learned projection.

mod layers;
mod network;

use std::iter::zip;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use self::layers::{Map, shrunk};
use self::network::{CELL, CHANNELS, Network};
use super::hub::HubFile;
use super::input::{IMAGENET_MEAN, IMAGENET_STD, normalised};
use super::runtime::{Lazy, on_one_thread};
use super::{ModelError, file, regions};
use crate::describe::projection::Projection;
use crate::describe::{
    BoxError, Describe, Descriptor, DescriptorError, Download, Segmentation, Settings,
};
use crate::picture::{Picture, PictureError};
use crate::signature::{Metric, Region};

const WEIGHTS: HubFile = HubFile {
    repository: "timm/mobilenetv3_small_100.lamb_in1k",
    commit: "76b303ec28c466e9df37f4745dfb7aef20ab87ae",
    name: "model.safetensors",
    len: 10_241_912,
    sha256: "46d2c063b18125884c48937afa4c49e18128869e52e8db96df48bf0a4d7ff697",
};

/// Written by `examples/refit`.
const PROJECTION: &[u8] = include_bytes!("projection.bin");

/// About how many cells the network sees a picture as: the area of 288×288 pixels.
const CELLS: f32 = 81.0;
/// The same for a second look, in which a crop appears at about the scale that it has in its source.
const DISTANT_CELLS: f32 = 25.0;
/// That look's part in the vector of the whole picture.
const DISTANT_PART: f32 = 0.4;
/// The regions beside the two of the whole picture: its features, and its likely classes.
const CLUSTERS: usize = 4;
/// The share of the classes in the score.
const CLASSES_SIZE: f32 = 0.15;
/// What logits are divided by, so that classes after the first count too.
const TEMPERATURE: f32 = 2.0;
/// The length of a region's vector before the projection.
pub(crate) const FEATURES: usize = CHANNELS[0] + CHANNELS[1] + CHANNELS[2];
/// Its length after. Six such vectors, with their sizes and boxes, fit in 512 bytes.
pub(crate) const DIMENSIONS: usize = 72;
/// For each map of [`CHANNELS`]: what is added before the square root, and its length after.
/// Hard swish is never below −0.375.
const SCALING: [(f32, f32); 3] = [(0.0, 1.0), (0.375, 2.0), (0.375, 2.0)];

/// The settings of `mobilenet`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MobilenetSettings {
    /// The file `model.safetensors`, or its folder. With this, nothing is downloaded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weights: Option<PathBuf>,
}

impl Settings for MobilenetSettings {
    const NAME: &'static str = "mobilenet";
    const VERSION: u32 = 1;
    const HINTS: &'static [&'static str] = &["weights"];

    fn build(&self) -> Result<(Metric, Option<Arc<dyn Describe>>), DescriptorError> {
        let metric = regions::metric(DIMENSIONS, CLUSTERS + 2)?;
        Ok((metric, Some(Arc::new(Mobilenet::new(self.weights.clone())))))
    }

    fn into_descriptor(mut self) -> Result<Descriptor, DescriptorError> {
        self.weights = self.weights.as_deref().map(file::absolute).transpose()?;
        Descriptor::from_settings(&self)
    }
}

impl TryFrom<MobilenetSettings> for Descriptor {
    type Error = DescriptorError;

    fn try_from(settings: MobilenetSettings) -> Result<Self, DescriptorError> {
        settings.into_descriptor()
    }
}

impl Descriptor {
    /// Regions of a small neural network. Its 10 MB of weights are downloaded on first use.
    pub fn mobilenet() -> Self {
        Self::from_settings(&MobilenetSettings::default()).expect("the default settings are valid")
    }

    /// [`Self::mobilenet`], on the content of its `model.safetensors`. No file or network is used.
    pub fn mobilenet_from_bytes(weights: &[u8]) -> Result<Self, DescriptorError> {
        let found = file::sha256([weights]);
        if found != WEIGHTS.sha256 {
            return Err(ModelError::OtherBytes {
                url: WEIGHTS.url(),
                found,
                expected: WEIGHTS.sha256,
            }
            .into());
        }
        let model = Lazy::new(Some(Model::load(weights)?));
        Ok(Self::mobilenet().with_code(Arc::new(Mobilenet {
            weights: None,
            model,
        })))
    }
}

pub(crate) struct Mobilenet {
    weights: Option<PathBuf>,
    model: Lazy<Model>,
}

struct Model {
    network: Arc<Network>,
    projection: Projection,
}

impl Model {
    fn load(weights: &[u8]) -> Result<Self, BoxError> {
        Ok(Self {
            network: Network::load(weights)?.into(),
            projection: Projection::decode(PROJECTION, FEATURES, DIMENSIONS)
                .ok_or("the projection has another shape")?,
        })
    }
}

impl Mobilenet {
    pub fn new(weights: Option<PathBuf>) -> Self {
        Self {
            weights,
            model: Lazy::new(None),
        }
    }

    fn model(&self, progress: &dyn Fn(Download)) -> Result<&Model, BoxError> {
        self.model
            .get(|| Model::load(&self.read_weights(progress)?))
    }

    fn read_weights(&self, progress: &dyn Fn(Download)) -> Result<Vec<u8>, ModelError> {
        let given = self.weights.as_ref().map(|path| match path.is_dir() {
            true => path.join(WEIGHTS.name),
            false => path.clone(),
        });
        let open =
            |path: &Path| file::read(path).map(|content| (file::sha256([&content[..]]), content));
        match (
            file::find(
                WEIGHTS.name.as_ref(),
                given.as_deref(),
                WEIGHTS.sha256,
                open,
            )?,
            given,
        ) {
            (Some(content), _) => Ok(content),
            (None, Some(path)) => Err(ModelError::Missing(path)),
            (None, None) => WEIGHTS.get(progress),
        }
    }

    /// The regions of `picture`, each with its [`FEATURES`], and the logits of its classes.
    pub fn unprojected(&self, picture: &Picture) -> Result<(Segmentation, Vec<f32>), BoxError> {
        let network = Arc::clone(&self.model(&|_| ())?.network);
        let (near, distant) = (pixels(picture, CELLS)?, pixels(picture, DISTANT_CELLS)?);
        on_one_thread(move |_| {
            let mut segmentation =
                regions::of_map(network.run(&near).view(), CHANNELS[0], CLUSTERS);
            let whole = &mut segmentation
                .regions
                .last_mut()
                .expect("the whole is a region")
                .vector;
            for (value, distant) in zip(&mut *whole, shrunk(&network.run(&distant), (1, 1))) {
                *value += DISTANT_PART * (distant - *value);
            }
            let logits = network.classify(whole).into_iter().collect();
            segmentation
                .regions
                .iter_mut()
                .for_each(|region| balance(&mut region.vector));
            Ok((segmentation, logits))
        })
    }
}

impl Describe for Mobilenet {
    fn prepare(&self, progress: &dyn Fn(Download)) -> Result<(), BoxError> {
        self.model(progress).map(drop)
    }

    fn segment(&self, picture: &Picture) -> Result<Segmentation, BoxError> {
        let projection = &self.model(&|_| ())?.projection;
        let (mut segmentation, logits) = self.unprojected(picture)?;
        for region in &mut segmentation.regions {
            region.vector = projection.apply(&region.vector);
            region.size *= 1.0 - CLASSES_SIZE;
        }
        segmentation.regions.push(Region {
            size: CLASSES_SIZE,
            ..Region::whole(classes(&logits))
        });
        Ok(segmentation)
    }
}

/// The picture as about this many whole cells, with its aspect as near as those allow.
fn pixels(picture: &Picture, cells: f32) -> Result<Map, PictureError> {
    let (width, height) = picture.dimensions();
    let side = |own: u32, other: u32| {
        (cells * own as f32 / other as f32)
            .sqrt()
            .round()
            .clamp(1.0, cells) as u32
            * CELL
    };
    let image = picture.resized(side(width, height), side(height, width))?;
    Ok(normalised(&image, IMAGENET_MEAN, IMAGENET_STD))
}

/// The classes' probabilities in [`DIMENSIONS`]. Each class points to a corner of a cube, chosen by
/// a hash of its number, which about keeps the angle between any two mixtures.
fn classes(logits: &[f32]) -> Vec<f32> {
    let greatest = logits.iter().copied().fold(f32::MIN, f32::max);
    let mut vector = vec![0.0; DIMENSIONS];
    for (class, logit) in zip(0u16.., logits) {
        let weight = ((logit - greatest) / TEMPERATURE).exp();
        let corner = xxh3_128(&class.to_le_bytes()).to_le_bytes();
        for (values, byte) in zip(vector.as_chunks_mut::<8>().0, corner) {
            for (bit, value) in values.iter_mut().enumerate() {
                *value += weight * (f32::from(byte >> bit & 1) - 0.5);
            }
        }
    }
    vector
}

/// Takes square roots, so that no few channels rule, and gives each map's part a fixed length.
fn balance(mut features: &mut [f32]) {
    for (channels, (offset, length)) in CHANNELS.into_iter().zip(SCALING) {
        let part;
        (part, features) = features.split_at_mut(channels);
        part.iter_mut()
            .for_each(|value| *value = (*value + offset).max(0.0));
        let total = part.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        part.iter_mut()
            .for_each(|value| *value = length * (*value / total).sqrt());
    }
}
