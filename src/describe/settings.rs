//! A descriptor as JSON: what an index stores, and what `--descriptor FILE.json` reads.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Describe, Descriptor, DescriptorError, classic, own, standard};
use crate::signature::Metric;

/// The settings of a built-in descriptor. They must hold all that affects a signature, and
/// serialise to integers and strings alone (see [`super::decimal`]).
pub(crate) trait Settings: Serialize + DeserializeOwned {
    const NAME: &'static str;
    /// Raised whenever the same picture and settings would give another signature.
    const VERSION: u32;
    /// Keys that say where something is found rather than what it is. They are stored, but two
    /// descriptors that differ only in them are the same.
    const HINTS: &'static [&'static str] = &[];

    /// Checks the settings. Every opening of an index runs this, so it must be quick.
    fn build(&self) -> Result<(Metric, Option<Arc<dyn Describe>>), DescriptorError>;

    /// The descriptor that these settings ask for. They may leave open what a model decides.
    fn into_descriptor(self) -> Result<Descriptor, DescriptorError> {
        Descriptor::from_settings(&self)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Recipe {
    pub name: String,
    /// Absent in a file that asks for the newest.
    pub version: Option<u32>,
    #[serde(flatten)]
    pub settings: BTreeMap<String, Value>,
}

impl Recipe {
    pub fn of<S: Settings>(settings: &S) -> Result<Self, DescriptorError> {
        Ok(Self {
            name: S::NAME.to_owned(),
            version: Some(S::VERSION),
            settings: serde_json::from_value(serde_json::to_value(settings)?)?,
        })
    }

    pub fn build(self) -> Result<Descriptor, DescriptorError> {
        match self.name.as_str() {
            standard::StandardSettings::NAME => self.build_as::<standard::StandardSettings>(),
            classic::ClassicSettings::NAME => self.build_as::<classic::ClassicSettings>(),
            own::OwnSettings::NAME => self.build_as::<own::OwnSettings>(),
            #[cfg(feature = "neural")]
            "mobilenet" => self.build_as::<super::neural::MobilenetSettings>(),
            #[cfg(feature = "neural")]
            "onnx" => self.build_as::<super::neural::OnnxSettings>(),
            #[cfg(not(feature = "neural"))]
            "mobilenet" | "onnx" => Err(DescriptorError::NeedsNeural(self.name)),
            _ => Err(DescriptorError::UnknownName(self.name)),
        }
    }

    fn build_as<S: Settings>(self) -> Result<Descriptor, DescriptorError> {
        if let Some(version) = self.version.filter(|&version| version != S::VERSION) {
            let name = self.name;
            return Err(DescriptorError::UnknownVersion { name, version });
        }
        S::deserialize(Value::from_iter(self.settings))?.into_descriptor()
    }

    /// XXH3 of the name, the version and each setting but the `hints`, in the order of the keys.
    pub fn fingerprint(&self, hints: &[&str]) -> u64 {
        let settings = self
            .settings
            .iter()
            .filter(|(key, _)| !hints.contains(&key.as_str()));
        let mut text = format!("{} {}", self.name, self.version.unwrap_or_default());
        text.extend(settings.map(|(key, value)| {
            let mut value = value.clone();
            value.sort_all_objects();
            format!(" {key}={value}")
        }));
        xxhash_rust::xxh3::xxh3_64(text.as_bytes())
    }
}
