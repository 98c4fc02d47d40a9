//! What an [`ImageQuery`](super::ImageQuery) was made from, as plain data.

use serde::{Deserialize, Serialize};

use super::Fusion;
use crate::signature::{Kind, Region, Signature};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Question {
    pub example: Option<Given>,
    pub liked: Vec<Signature>,
    pub unliked: Vec<Signature>,
    pub only_regions: Option<Vec<usize>>,
    pub weights: Option<Vec<f32>>,
    pub fusion: Option<Fusion>,
}

/// The form in which the example was given.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Given {
    Signature(Signature),
    Regions { kind: Kind, regions: Vec<Region> },
}

impl Question {
    /// The kind of every image that it names.
    pub fn kinds(&self) -> impl Iterator<Item = Kind> {
        let example = self.example.iter().map(|example| match example {
            Given::Signature(signature) => *signature.kind(),
            Given::Regions { kind, .. } => kind.regions_only(),
        });
        let marks = self.liked.iter().chain(&self.unliked);
        example.chain(marks.map(|mark| *mark.kind()))
    }

    /// The example, if it is a signature, and the liked images.
    pub fn wanted(&self) -> impl Iterator<Item = &Signature> {
        let example = match &self.example {
            Some(Given::Signature(signature)) => Some(signature),
            _ => None,
        };
        example.into_iter().chain(&self.liked)
    }
}
