use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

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
        Self::from_settings(&OwnSettings::new(model, &metric))
            .expect("a metric is valid")
            .with_code(Arc::new(code))
    }

    pub(crate) fn from_settings<S: Settings>(settings: &S) -> Result<Self, DescriptorError> {
        let (metric, code) = settings.build()?;
        let recipe = Recipe::of(settings)?;
        let kind = Kind {
            fingerprint: recipe.fingerprint(S::HINTS),
            metric,
            has_global_features: true,
            has_thumbnail: true,
        };
        Ok(Self {
            recipe: Arc::new(recipe),
            kind,
            code,
        })
    }

    /// The descriptor that an index records. Given its `kind`, it needs no code until it is asked to
    /// describe a picture, so a build without that code can do everything else.
    pub(crate) fn stored(json: &Value, kind: Option<Kind>) -> Result<Self, DescriptorError> {
        let stored = Stored::deserialize(json)?;
        match (stored.build(), kind) {
            (built, None) => built,
            (Ok(built), Some(kind)) if built.kind == kind => Ok(built),
            (_, Some(kind)) => Ok(Self {
                recipe: Arc::new(stored.recipe),
                kind,
                code: None,
            }),
        }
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
        self.kind = self.kind.regions_only();
        self
    }

    /// Keeps or leaves out the thumbnail alone: the 656 bytes by which duplicates are found.
    #[must_use]
    pub fn with_thumbnail(mut self, is_kept: bool) -> Self {
        self.kind.has_thumbnail = is_kept;
        self
    }

    /// Makes signatures of `kind`, which must admit the descriptor's own.
    pub(crate) fn with_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    /// Loads the descriptor's model, if it has one, and reports any download to `progress`.
    /// Otherwise the first picture that is described does so in silence.
    pub fn prepare(&self, progress: &dyn Fn(Download)) -> Result<(), DescriptorError> {
        match &self.code {
            Some(code) => Ok(code.prepare(progress)?),
            None => self.recipe.build().map(drop),
        }
    }

    /// The signature of `picture`. It is the same on every run, and takes one thread.
    pub fn describe(&self, picture: &Picture) -> Result<Signature, DescriptorError> {
        let regions = self.segment(picture)?.regions;
        let Kind {
            fingerprint,
            metric,
            has_global_features,
            has_thumbnail,
        } = self.kind;
        let mut whole = (None, None);
        if has_global_features || has_thumbnail {
            let pixels = picture.at_area(WORKING_AREA)?;
            whole = Some(global::features(&pixels, picture.dimensions())).unzip();
        }
        Ok(Signature::new(
            fingerprint,
            metric,
            &regions,
            whole.0.as_ref().filter(|_| has_global_features),
            whole.1.as_ref().filter(|_| has_thumbnail),
        )?)
    }

    /// The regions of `picture`, before rounding and with a map of them.
    pub fn segment(&self, picture: &Picture) -> Result<Segmentation, DescriptorError> {
        let Some(code) = &self.code else {
            self.recipe.build()?;
            return Err(DescriptorError::NoCode(self.to_string()));
        };
        Ok(code.segment(picture)?)
    }

    /// A signature of regions that were computed elsewhere. It has no global features.
    pub fn signature(&self, regions: &[Region]) -> Result<Signature, SignatureError> {
        Signature::new(self.kind.fingerprint, self.kind.metric, regions, None, None)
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
    /// Absent when it is the same as `global_features`.
    #[serde(skip_serializing_if = "Option::is_none")]
    thumbnail: Option<bool>,
}

impl Stored {
    fn build(&self) -> Result<Descriptor, DescriptorError> {
        let mut descriptor = self.recipe.build()?;
        descriptor.kind.has_global_features = self.global_features.unwrap_or(true);
        descriptor.kind.has_thumbnail = self.thumbnail.or(self.global_features).unwrap_or(true);
        Ok(descriptor)
    }
}

impl Serialize for Descriptor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = Stored {
            recipe: Recipe::clone(&self.recipe),
            global_features: Some(self.kind.has_global_features),
            thumbnail: Some(self.kind.has_thumbnail)
                .filter(|&is_kept| is_kept != self.kind.has_global_features),
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Descriptor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Stored::deserialize(deserializer)?;
        stored.build().map_err(de::Error::custom)
    }
}
