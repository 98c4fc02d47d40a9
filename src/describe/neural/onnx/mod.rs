//! Any image model in an ONNX file.

mod cubic;
mod graph;
mod output;
mod preprocessor;
mod session;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};

use self::graph::Graph;
use self::preprocessor::Preprocessor;
use self::session::{DEFAULT_SIZE, LONGEST_SIDE, Session};
use super::input::normalised;
use super::runtime::Lazy;
use super::{ModelError, file, regions};
use crate::describe::{
    BoxError, Describe, Descriptor, DescriptorError, Download, Segmentation, Settings, decimal,
};
use crate::picture::Picture;
use crate::signature::{Metric, SignatureError};

/// A `mean` or `std` that is left open.
const OPEN: [f32; 3] = [f32::NAN; 3];

/// The settings of `onnx`. Those that are left open are read from the model, and from a
/// `preprocessor_config.json` beside it, when the descriptor is made. An index records them all.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct OnnxSettings {
    /// The model's file. Moving it does not make another descriptor.
    pub model: PathBuf,
    /// The width and height that a picture is stretched to. The default is the size that the model
    /// demands, or else the preprocessor's, or else 224. In JSON, one number is a square.
    #[serde(default, deserialize_with = "sides")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<Size>"))]
    pub size: Option<[u32; 2]>,
    /// What is subtracted from red, green and blue, on a scale of 0 to 1. The default is the
    /// preprocessor's, or else ImageNet's. In Rust, NaN asks for the default.
    #[serde(default = "open", skip_serializing_if = "is_open", with = "decimal")]
    #[cfg_attr(feature = "schema", schemars(with = "[decimal::Decimal; 3]"))]
    pub mean: [f32; 3],
    /// What they are then divided by, with the same defaults.
    #[serde(default = "open", skip_serializing_if = "is_open", with = "decimal")]
    #[cfg_attr(feature = "schema", schemars(with = "[decimal::Decimal; 3]"))]
    pub std: [f32; 3],
    /// The name of the output to use. The default is the first.
    pub output: Option<String>,
    /// The most regions, the whole picture among them: 1 to 64. The default is 5, and a model that
    /// gives one embedding always has 1.
    pub regions: Option<usize>,
    /// The length of the output's vectors.
    dimensions: Option<usize>,
    /// The SHA-256 of the model's file, followed by its files of external data in order of name.
    sha256: Option<String>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(
    untagged,
    expecting = "`size` must be a number of pixels, or [width, height]"
)]
enum Size {
    Square(u32),
    Sides([u32; 2]),
}

fn sides<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<[u32; 2]>, D::Error> {
    Ok(Option::deserialize(deserializer)?.map(|size| match size {
        Size::Square(side) => [side; 2],
        Size::Sides(sides) => sides,
    }))
}

fn open() -> [f32; 3] {
    OPEN
}

fn is_open(values: &[f32; 3]) -> bool {
    values.iter().all(|value| value.is_nan())
}

impl OnnxSettings {
    /// The default settings for the model in this file.
    pub fn new(model: impl Into<PathBuf>) -> Self {
        Self {
            model: model.into(),
            size: None,
            mean: OPEN,
            std: OPEN,
            output: None,
            regions: None,
            dimensions: None,
            sha256: None,
        }
    }

    fn check(&self) -> Result<(), DescriptorError> {
        let mut sides = self.size.into_iter().flatten();
        let (name, expected) = if !sides.all(|side| (1..=LONGEST_SIDE).contains(&side)) {
            ("size", "from 1 to 2048 pixels a side")
        } else if !self.mean.iter().all(|mean| (0.0..=1.0).contains(mean)) {
            (
                "mean",
                "three numbers from 0 to 1; divide by 255 any that are on that scale",
            )
        } else if !self.std.iter().all(|std| (1e-3..=1.0).contains(std)) {
            (
                "std",
                "three numbers from 0.001 to 1; divide by 255 any that are on that scale",
            )
        } else if self
            .regions
            .is_some_and(|count| !(1..=Metric::MAX_REGIONS).contains(&count))
        {
            ("regions", "from 1 to 64")
        } else {
            return Ok(());
        };
        Err(DescriptorError::Setting { name, expected })
    }

    /// Fills in an open normalisation, and gives the size for a model that demands none. Settings
    /// that an index recorded leave nothing open, so the file never changes their signatures.
    fn consult_preprocessor(&mut self) -> Result<[u32; 2], ModelError> {
        let is_any_open = is_open(&self.mean) || is_open(&self.std);
        if !is_any_open && self.size.is_some() {
            return Ok(DEFAULT_SIZE);
        }
        let preprocessor = Preprocessor::of(&self.model)?;
        if is_any_open {
            let [mean, std] = preprocessor.normalisation()?;
            self.mean = if is_open(&self.mean) { mean } else { self.mean };
            self.std = if is_open(&self.std) { std } else { self.std };
        }
        let is_usable = |size: &[u32; 2]| size.iter().all(|side| (1..=LONGEST_SIDE).contains(side));
        Ok(preprocessor
            .size()
            .filter(is_usable)
            .unwrap_or(DEFAULT_SIZE))
    }

    fn is_complete(&self) -> bool {
        self.size.is_some()
            && self.output.is_some()
            && self.regions.is_some()
            && self.dimensions.is_some()
            && self.sha256.is_some()
    }

    /// Loads the model, which must have the recorded hash if there is one. Also gives its hash.
    fn load(&self, usual_size: [u32; 2]) -> Result<(Session, String), ModelError> {
        let (sha256, graph) = match &self.sha256 {
            None => Graph::read(&self.model)?,
            Some(sha256) => {
                let name = Path::new(self.model.file_name().unwrap_or_default());
                let graph = file::find(name, Some(&self.model), sha256, Graph::read)?;
                (
                    sha256.clone(),
                    graph.ok_or_else(|| ModelError::Missing(self.model.clone()))?,
                )
            }
        };
        let session = Session::new(graph, self.size, usual_size, self.output.as_deref());
        Ok((session.map_err(|cause| self.unusable(cause))?, sha256))
    }

    /// Fills in what was left open, by running the model once.
    fn complete(&mut self, usual_size: [u32; 2]) -> Result<Session, ModelError> {
        let (session, sha256) = self.load(usual_size)?;
        let features = session
            .run(session.blank())
            .map_err(|cause| self.unusable(cause))?;
        if features.stray_value().is_some() {
            let cause = format!(
                "its output `{}` holds values that are not finite numbers",
                session.output()
            );
            return Err(self.unusable(cause.into()));
        }
        self.size = Some(session.size());
        self.output = Some(session.output().to_owned());
        self.regions = Some(features.most_regions().min(self.regions.unwrap_or(5)));
        self.dimensions = Some(features.dimensions());
        self.sha256 = Some(sha256);
        Ok(session)
    }

    fn unusable(&self, cause: BoxError) -> ModelError {
        ModelError::Unusable {
            path: self.model.clone(),
            cause,
        }
    }

    fn code(&self, session: Option<Session>) -> Arc<dyn Describe> {
        Arc::new(Onnx {
            settings: self.clone(),
            session: Lazy::new(session),
        })
    }
}

impl Settings for OnnxSettings {
    const NAME: &'static str = "onnx";
    const VERSION: u32 = 1;
    const HINTS: &'static [&'static str] = &["model"];

    fn build(&self) -> Result<(Metric, Option<Arc<dyn Describe>>), DescriptorError> {
        let [dimensions, count] = [self.dimensions, self.regions].map(Option::unwrap_or_default);
        Ok((regions::metric(dimensions, count)?, Some(self.code(None))))
    }

    fn into_descriptor(mut self) -> Result<Descriptor, DescriptorError> {
        self.model = file::absolute(&self.model)?;
        let usual_size = self.consult_preprocessor()?;
        self.check()?;
        let session = (!self.is_complete())
            .then(|| self.complete(usual_size))
            .transpose()?;
        Ok(Descriptor::from_settings(&self)?.with_code(self.code(session)))
    }
}

/// Reads the model, unless the settings are those that an index recorded.
impl TryFrom<OnnxSettings> for Descriptor {
    type Error = DescriptorError;

    fn try_from(settings: OnnxSettings) -> Result<Self, DescriptorError> {
        settings.into_descriptor()
    }
}

struct Onnx {
    settings: OnnxSettings,
    session: Lazy<Session>,
}

impl Onnx {
    fn session(&self) -> Result<&Session, ModelError> {
        self.session.get(|| Ok(self.settings.load(DEFAULT_SIZE)?.0))
    }
}

impl Describe for Onnx {
    fn prepare(&self, _: &dyn Fn(Download)) -> Result<(), BoxError> {
        self.session()?;
        Ok(())
    }

    fn segment(&self, picture: &Picture) -> Result<Segmentation, BoxError> {
        let (session, settings) = (self.session()?, &self.settings);
        let [width, height] = session.size();
        let pixels = normalised(
            &*picture.resized(width, height)?,
            settings.mean,
            settings.std,
        );
        let features = session
            .run(pixels)
            .map_err(|cause| settings.unusable(cause))?;
        // The model has run well before, so the picture is at fault, and others may still do.
        if let Some(value) = features.stray_value() {
            return Err(DescriptorError::from(SignatureError::Value { region: 0, value }).into());
        }
        Ok(features.into_regions(settings.regions.unwrap_or(1)))
    }
}
