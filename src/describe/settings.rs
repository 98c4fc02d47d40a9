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
    /// When the same picture and settings should give another signature, that is a new type with the
    /// next version. The old type stays in [`BUILT_IN`], for the indexes that were made with it.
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

/// The code of one version of a descriptor.
struct BuiltIn {
    name: &'static str,
    version: u32,
    build: fn(Value) -> Result<Descriptor, DescriptorError>,
}

impl BuiltIn {
    const fn of<S: Settings>() -> Self {
        Self {
            name: S::NAME,
            version: S::VERSION,
            build: |settings| S::deserialize(settings)?.into_descriptor(),
        }
    }
}

const BUILT_IN: &[BuiltIn] = &[
    BuiltIn::of::<standard::StandardSettings>(),
    BuiltIn::of::<classic::ClassicSettings>(),
    BuiltIn::of::<own::OwnSettings>(),
    #[cfg(feature = "neural")]
    BuiltIn::of::<super::neural::MobilenetSettings>(),
    #[cfg(feature = "neural")]
    BuiltIn::of::<super::neural::OnnxSettings>(),
];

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

    /// Finds the code by name and version.
    pub fn build(&self) -> Result<Descriptor, DescriptorError> {
        let named = || BUILT_IN.iter().filter(|known| known.name == self.name);
        let newest = named().map(|known| known.version).max();
        let name = self.name.clone();
        let Some(version) = newest.map(|newest| self.version.unwrap_or(newest)) else {
            return Err(match name.as_str() {
                "mobilenet" | "onnx" => DescriptorError::NeedsNeural(name),
                _ => DescriptorError::UnknownName(name),
            });
        };
        let found = named().find(|known| known.version == version);
        let found = found.ok_or(DescriptorError::UnknownVersion { name, version })?;
        (found.build)(Value::from_iter(self.settings.clone()))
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
