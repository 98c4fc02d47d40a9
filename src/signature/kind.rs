//! What the signatures of one descriptor have in common, and the parts that they are made of.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::record::{RecordLayout, float};
use super::{Metric, SignatureError, Significance, global, region, thumbnail};

const COSINE: u8 = 1;
const BOTH_SHARES: u8 = 2;
const GLOBAL_FEATURES: u8 = 4;
const THUMBNAIL: u8 = 8;
/// The three highest bits of the flags count the views.
const VIEWS: u8 = 32;

/// The parts of a signature. An index stores each apart, so that a search reads only what it uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Record,
    Places,
    Energy,
    Homogram,
    Color,
    Thumbnail,
}

impl Part {
    pub const ALL: [Self; 6] = [
        Self::Record,
        Self::Places,
        Self::Energy,
        Self::Homogram,
        Self::Color,
        Self::Thumbnail,
    ];
}

/// All that it takes to store and compare a descriptor's signatures. With `serde` it is its bytes in
/// base64.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Kind {
    /// A hash of the descriptor's name, version and settings.
    pub fingerprint: u64,
    pub metric: Metric,
    pub has_global_features: bool,
    pub has_thumbnail: bool,
}

impl Kind {
    /// The length of its bytes.
    pub const LEN: usize = 22;

    /// It is 0 for a part that the signatures lack.
    pub fn row_len(&self, part: Part) -> usize {
        match part {
            Part::Record => RecordLayout::of(&self.metric).len,
            Part::Places => self.metric.max_regions() * region::PLACE_LEN,
            Part::Thumbnail => usize::from(self.has_thumbnail) * thumbnail::LEN,
            _ if !self.has_global_features => 0,
            Part::Energy => global::ENERGY_LEN,
            Part::Homogram => global::HOMOGRAM_LEN,
            Part::Color => global::COLOR_LEN,
        }
    }

    pub(super) fn range(&self, part: Part) -> Range<usize> {
        let earlier = &Part::ALL[..part as usize];
        let start = earlier.iter().map(|&earlier| self.row_len(earlier)).sum();
        start..start + self.row_len(part)
    }

    pub(super) fn rows_len(&self) -> usize {
        Part::ALL.map(|part| self.row_len(part)).iter().sum()
    }

    pub fn regions_only(&self) -> Self {
        Self {
            has_global_features: false,
            has_thumbnail: false,
            ..*self
        }
    }

    /// Checks that signatures of kind `other` have all that this kind has, with the same meaning.
    pub fn admits(&self, other: &Self) -> Result<(), SignatureError> {
        if (self.fingerprint, self.metric) != (other.fingerprint, other.metric) {
            Err(SignatureError::OtherDescriptor)
        } else if self.has_global_features && !other.has_global_features {
            Err(SignatureError::NoGlobalFeatures)
        } else if self.has_thumbnail && !other.has_thumbnail {
            Err(SignatureError::NoThumbnail)
        } else {
            Ok(())
        }
    }

    pub fn to_bytes(self) -> Vec<u8> {
        let metric = &self.metric;
        let flags = u8::from(metric.is_cosine) * COSINE
            + u8::from(metric.significance == Significance::BothShares) * BOTH_SHARES
            + u8::from(self.has_global_features) * GLOBAL_FEATURES
            + u8::from(self.has_thumbnail) * THUMBNAIL
            + metric.views * VIEWS;
        let mut bytes = Vec::with_capacity(Self::LEN);
        bytes.extend(self.fingerprint.to_le_bytes());
        bytes.extend([flags, metric.max_regions]);
        bytes.extend(metric.lengths.into_iter().flat_map(u16::to_le_bytes));
        bytes.extend(metric.weights.into_iter().flat_map(f32::to_le_bytes));
        bytes
    }

    pub fn read(bytes: &[u8]) -> Option<Self> {
        let bytes: &[u8; Self::LEN] = bytes.try_into().ok()?;
        let [flags, max_regions] = [bytes[8], bytes[9]];
        let length = |at: usize| usize::from(u16::from_le_bytes([bytes[at], bytes[at + 1]]));
        let groups = [
            (length(10), float(bytes, 14)),
            (length(12), float(bytes, 18)),
        ];
        let is_cosine = flags & COSINE != 0;
        let count = if is_cosine || groups[1].0 == 0 { 1 } else { 2 };
        let significance = match flags & BOTH_SHARES {
            0 => Significance::ExampleShare,
            _ => Significance::BothShares,
        };
        let metric = Metric::new(is_cosine, &groups[..count]).ok()?;
        Some(Self {
            fingerprint: u64::from_le_bytes(*bytes.first_chunk()?),
            metric: metric
                .with_max_regions(max_regions.into())
                .ok()?
                .with_significance(significance)
                .with_views(flags / VIEWS),
            has_global_features: flags & GLOBAL_FEATURES != 0,
            has_thumbnail: flags & THUMBNAIL != 0,
        })
    }

    /// Reads a kind of format 1, where one flag stands for the thumbnail too. It also gives the
    /// length of the binary code, which that format keeps after the record.
    pub fn read_format_1(bytes: &[u8]) -> Option<(Self, usize)> {
        let mut kind = Self::read(bytes)?;
        kind.has_thumbnail = kind.has_global_features;
        let bits = kind.metric.dimensions() * (1 + kind.metric.views());
        let code_len = usize::from(kind.metric.is_cosine) * bits.div_ceil(128) * 16;
        Some((kind, code_len))
    }
}

impl From<Kind> for String {
    fn from(kind: Kind) -> Self {
        BASE64_STANDARD.encode(kind.to_bytes())
    }
}

impl TryFrom<String> for Kind {
    type Error = SignatureError;

    fn try_from(text: String) -> Result<Self, SignatureError> {
        let bytes = BASE64_STANDARD.decode(text).unwrap_or_default();
        Self::read(&bytes).ok_or(SignatureError::Malformed)
    }
}
