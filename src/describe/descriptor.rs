use std::fmt;
use std::hint::black_box;
use std::sync::{Arc, Once};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::classic::ClassicSettings;
use super::own::OwnSettings;
use super::settings::Recipe;
use super::standard::StandardSettings;
use super::{Describe, DescriptorError, Download, Segmentation, Settings, WORKING_AREA, global};
use crate::picture::Picture;
use crate::signature::{Kind, Metric, Region, Signature, SignatureError};

/// A recipe that turns pictures into signatures. It is cheap to clone.
///
/// Two descriptors are equal when they make the same signatures. With `serde`, a descriptor is an
/// object such as `{"name": "classic"}` plus any settings; `schema/descriptor.json` lists them.
#[derive(Clone)]
pub struct Descriptor {
    recipe: Arc<Recipe>,
    kind: Kind,
    code: Option<Arc<dyn Describe>>,
}

impl Descriptor {
    /// The default: rich region vectors under a learned projection, with no model file.
    pub fn standard() -> Self {
        Self::from_settings(&StandardSettings::default()).expect("the default settings are valid")
    }

    /// The method of Chuang's thesis: wavelet energy and morphology.
    pub fn classic() -> Self {
        Self::from_settings(&ClassicSettings::default()).expect("the default settings are valid")
    }

    /// For vectors that are computed elsewhere and given to [`Self::signature`].
    ///
    /// `model` names what computes them. Change it whenever the vectors change their meaning: it is
    /// what keeps old and new ones from being compared.
    pub fn vectors(model: &str, metric: Metric) -> Self {
        Self::from_settings(&OwnSettings::new(model, &metric))
            .expect("a metric is valid")
            .without_global_features()
    }

    /// A descriptor of the application's own. `model` is as in [`Self::vectors`].
    pub fn custom(model: &str, metric: Metric, code: impl Describe) -> Self {
        let mut descriptor = Self::vectors(model, metric);
        descriptor.kind.has_global_features = true;
        descriptor.with_code(Arc::new(code))
    }

    pub(crate) fn from_settings<S: Settings>(settings: &S) -> Result<Self, DescriptorError> {
        let (metric, code) = settings.build()?;
        let recipe = Recipe::of(settings)?;
        let kind = Kind {
            fingerprint: recipe.fingerprint(S::HINTS),
            metric,
            has_global_features: true,
        };
        Ok(Self {
            recipe: Arc::new(recipe),
            kind,
            code,
        })
    }

    /// Replaces the code by some that gives the same regions, such as a model that is loaded.
    pub(crate) fn with_code(self, code: Arc<dyn Describe>) -> Self {
        Self {
            code: Some(code),
            ..self
        }
    }

    /// Leaves out the homogram, colour, energy and thumbnail. That saves 880 bytes an image and some
    /// time, rules out fusion, and leaves duplicates to be judged by their regions.
    #[must_use]
    pub fn without_global_features(mut self) -> Self {
        self.kind.has_global_features = false;
        self
    }

    /// Loads the descriptor's model, if it has one, and reports any download to `progress`.
    /// Otherwise the first picture that is described does so in silence.
    pub fn prepare(&self, progress: &dyn Fn(Download)) -> Result<(), DescriptorError> {
        Ok(self
            .code
            .iter()
            .try_for_each(|code| code.prepare(progress))?)
    }

    /// The signature of `picture`. It is the same on every run, and takes one thread.
    pub fn describe(&self, picture: &Picture) -> Result<Signature, DescriptorError> {
        keep_freed_planes();
        let regions = self.segment(picture)?.regions;
        let global = if self.kind.has_global_features {
            Some(global::features(
                &*picture.at_area(WORKING_AREA)?,
                picture.dimensions(),
            ))
        } else {
            None
        };
        Ok(Signature::new(
            self.kind.fingerprint,
            self.kind.metric,
            &regions,
            global.as_ref(),
        )?)
    }

    /// The regions of `picture`, before rounding and with a map of them.
    pub fn segment(&self, picture: &Picture) -> Result<Segmentation, DescriptorError> {
        let code = self
            .code
            .as_ref()
            .ok_or_else(|| DescriptorError::NoCode(self.to_string()))?;
        Ok(code.segment(picture)?)
    }

    /// A signature of regions that were computed elsewhere. It has no global features.
    pub fn signature(&self, regions: &[Region]) -> Result<Signature, SignatureError> {
        Signature::new(self.kind.fingerprint, self.kind.metric, regions, None)
    }

    /// `standard`, `classic`, `mobilenet`, `onnx`, or `own` for an application's.
    pub fn name(&self) -> &str {
        &self.recipe.name
    }

    /// How its regions are compared.
    pub fn metric(&self) -> &Metric {
        &self.kind.metric
    }

    /// Whether its signatures have the homogram, colour and energy that fusion needs.
    pub fn has_global_features(&self) -> bool {
        self.kind.has_global_features
    }

    pub(crate) fn kind(&self) -> &Kind {
        &self.kind
    }
}

/// Lets the planes of one picture reuse the memory of the last one's.
///
/// glibc returns freed memory to the system beyond twice the largest block that it has seen freed
/// (see `M_MMAP_THRESHOLD` in `mallopt(3)`), and faulting it in again takes a fifth of the time of
/// describing. This block is never touched, so it costs nothing on any allocator.
fn keep_freed_planes() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| drop(black_box(Vec::<u8>::with_capacity(4 << 20))));
}

impl Default for Descriptor {
    fn default() -> Self {
        Self::standard()
    }
}

impl PartialEq for Descriptor {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

impl fmt::Display for Descriptor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = |key| self.recipe.settings.get(key)?.as_str();
        let (name, version) = (self.name(), self.recipe.version.unwrap_or_default());
        match (text("model"), text("sha256")) {
            (Some(model), Some(hash)) => write!(f, "{name} v{version} ({model}, {hash:.8})"),
            (Some(model), None) => f.write_str(model),
            (None, _) => write!(f, "{name} v{version}"),
        }
    }
}

impl fmt::Debug for Descriptor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Descriptor({self}, {:016x})", self.kind.fingerprint)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "an object with a descriptor's `name` and settings")]
struct Stored {
    #[serde(flatten)]
    recipe: Recipe,
    global_features: Option<bool>,
}

impl Serialize for Descriptor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = Stored {
            recipe: Recipe::clone(&self.recipe),
            global_features: Some(self.kind.has_global_features),
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Descriptor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Stored::deserialize(deserializer)?;
        let mut descriptor = stored.recipe.build().map_err(de::Error::custom)?;
        descriptor.kind.has_global_features = stored.global_features.unwrap_or(true);
        Ok(descriptor)
    }
}
