//! `preprocessor_config.json`, in which a model from the Hugging Face hub says how to prepare its pictures.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::describe::BoxError;
use crate::describe::neural::input::{IMAGENET_MEAN, IMAGENET_STD};
use crate::describe::neural::{error::ModelError, file};

const NAME: &str = "preprocessor_config.json";

/// The keys of an image processor in the `transformers` library. Without a file, all are absent.
#[derive(Default, Deserialize)]
pub(super) struct Preprocessor {
    #[serde(skip)]
    path: PathBuf,
    do_rescale: Option<bool>,
    rescale_factor: Option<f32>,
    do_normalize: Option<bool>,
    image_mean: Option<Channels>,
    image_std: Option<Channels>,
    do_center_crop: Option<bool>,
    crop_size: Option<Size>,
    size: Option<Size>,
    /// MobileViT's.
    do_flip_channel_order: Option<bool>,
    /// EfficientNet's.
    rescale_offset: Option<bool>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(
    untagged,
    expecting = "a mean or deviation must be one number or three"
)]
enum Channels {
    All(f32),
    Each([f32; 3]),
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Size {
    Square(u32),
    Sides { width: u32, height: u32 },
    Shortest { shortest_edge: u32 },
    Other(serde::de::IgnoredAny),
}

impl Preprocessor {
    /// Reads the file beside `model`. The hub keeps exports in a folder `onnx`, and the file above it.
    pub fn of(model: &Path) -> Result<Self, ModelError> {
        let folder = model.parent().filter(|folder| folder.ends_with("onnx"));
        let mut paths = [model]
            .into_iter()
            .chain(folder)
            .map(|it| it.with_file_name(NAME));
        let Some(path) = paths.find(|path| path.exists()) else {
            return Ok(Self::default());
        };
        let bytes = file::read(&path)?;
        match serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)) {
            Ok(read) => Ok(Self { path, ..read }),
            Err(cause) => Err(ModelError::Unusable {
                path,
                cause: cause.into(),
            }),
        }
    }

    /// The width and height of the pictures that the model was given.
    pub fn size(&self) -> Option<[u32; 2]> {
        let crop = self
            .crop_size
            .as_ref()
            .filter(|_| self.do_center_crop != Some(false));
        match *crop.or(self.size.as_ref())? {
            Size::Square(side)
            | Size::Shortest {
                shortest_edge: side,
            } => Some([side; 2]),
            Size::Sides { width, height } => Some([width, height]),
            Size::Other(_) => None,
        }
    }

    /// The mean and the deviation, for values from 0 to 1.
    pub fn normalisation(&self) -> Result<[[f32; 3]; 2], ModelError> {
        if self.do_flip_channel_order == Some(true) || self.rescale_offset == Some(true) {
            let cause = "it asks for `do_flip_channel_order` or `rescale_offset`; export the model \
                         with that step inside, and give `mean` and `std` in the settings";
            return Err(ModelError::Unusable {
                path: self.path.clone(),
                cause: BoxError::from(cause),
            });
        }
        let each = |channels, absent| match channels {
            Some(Channels::All(value)) => [value; 3],
            Some(Channels::Each(values)) => values,
            None => absent,
        };
        let stated = match self.do_normalize {
            Some(false) => [[0.0; 3], [1.0; 3]],
            _ => [
                each(self.image_mean, IMAGENET_MEAN),
                each(self.image_std, IMAGENET_STD),
            ],
        };
        // What a byte of 255 has become when it is normalised.
        let white = match self.do_rescale {
            Some(false) => 255.0,
            _ => self.rescale_factor.map_or(1.0, |factor| 255.0 * factor),
        };
        let white = if (white - 1.0).abs() < 1e-4 {
            1.0
        } else {
            white
        };
        Ok(stated.map(|values| values.map(|value| value / white)))
    }
}
