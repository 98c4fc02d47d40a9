//! A signature's versioned bytes: a header that gives its kind, then one row for each part.

use std::ops::Range;
use std::sync::Arc;

use super::record::{RecordLayout, float};
use super::{Metric, Signature, SignatureError, Significance, gist, global, region, thumbnail};

const MAGIC: &[u8; 3] = b"LKS";
const VERSION: u8 = 1;

const COSINE: u8 = 1;
const BOTH_SHARES: u8 = 2;
const GLOBAL_FEATURES: u8 = 4;
/// The flags' three highest bits count the views.
const VIEWS: u8 = 32;

/// The parts of a signature. An index stores each apart, so that a search reads only what it uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Record,
    Gist,
    Places,
    Energy,
    Homogram,
    Color,
    Thumbnail,
}

impl Part {
    pub const ALL: [Self; 7] = [
        Self::Record,
        Self::Gist,
        Self::Places,
        Self::Energy,
        Self::Homogram,
        Self::Color,
        Self::Thumbnail,
    ];
}

/// What the signatures of one descriptor have in common.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Kind {
    /// A hash of the descriptor's name, version and settings.
    pub fingerprint: u64,
    pub metric: Metric,
    pub has_global_features: bool,
}

impl Kind {
    /// The length of its bytes.
    pub const LEN: usize = 22;

    pub fn row_len(&self, part: Part) -> usize {
        match part {
            Part::Record => RecordLayout::of(&self.metric).len,
            Part::Gist => gist::len(&self.metric),
            Part::Places => self.metric.max_regions() * region::PLACE_LEN,
            _ if !self.has_global_features => 0,
            Part::Energy => global::ENERGY_LEN,
            Part::Homogram => global::HOMOGRAM_LEN,
            Part::Color => global::COLOR_LEN,
            Part::Thumbnail => thumbnail::LEN,
        }
    }

    pub(super) fn range(&self, part: Part) -> Range<usize> {
        let earlier = &Part::ALL[..part as usize];
        let start = earlier.iter().map(|&earlier| self.row_len(earlier)).sum();
        start..start + self.row_len(part)
    }

    pub(super) fn rows_len(&self) -> usize {
        self.range(Part::Thumbnail).end
    }

    pub fn regions_only(&self) -> Self {
        Self {
            has_global_features: false,
            ..*self
        }
    }

    /// Checks that signatures of kind `other` have all that this kind has, with the same meaning.
    pub fn admits(&self, other: &Self) -> Result<(), SignatureError> {
        if (self.fingerprint, self.metric) != (other.fingerprint, other.metric) {
            Err(SignatureError::OtherDescriptor)
        } else if self.has_global_features && !other.has_global_features {
            Err(SignatureError::NoGlobalFeatures)
        } else {
            Ok(())
        }
    }

    pub fn to_bytes(self) -> Vec<u8> {
        let metric = &self.metric;
        let flags = u8::from(metric.is_cosine) * COSINE
            + u8::from(metric.significance == Significance::BothShares) * BOTH_SHARES
            + u8::from(self.has_global_features) * GLOBAL_FEATURES
            + metric.views * VIEWS;
        let mut bytes = Vec::with_capacity(Self::LEN);
        bytes.extend(self.fingerprint.to_le_bytes());
        bytes.extend([flags, metric.max_regions]);
        bytes.extend(metric.lengths.into_iter().flat_map(u16::to_le_bytes));
        bytes.extend(metric.weights.into_iter().flat_map(f32::to_le_bytes));
        bytes
    }

    pub fn read(bytes: &[u8; Self::LEN]) -> Option<Self> {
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
        })
    }
}

impl Signature {
    /// The signature as bytes that every later release can read.
    pub fn to_bytes(&self) -> Vec<u8> {
        [MAGIC, &[VERSION][..], &self.kind.to_bytes(), &self.rows].concat()
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SignatureError> {
        let rest = match bytes.strip_prefix(MAGIC) {
            Some([VERSION, rest @ ..]) => rest,
            Some(&[version, ..]) if version > VERSION => {
                return Err(SignatureError::NewerVersion(version));
            }
            _ => return Err(SignatureError::Malformed),
        };
        let (header, rows) = rest.split_first_chunk().ok_or(SignatureError::Malformed)?;
        Self::from_rows(
            Kind::read(header).ok_or(SignatureError::Malformed)?,
            rows.into(),
        )
    }

    /// Checks the rows of all parts, given one after another.
    pub(crate) fn from_rows(kind: Kind, rows: Arc<[u8]>) -> Result<Self, SignatureError> {
        let is_whole = rows.len() == kind.rows_len();
        let signature = Self { kind, rows };
        (is_whole && signature.is_sound())
            .then_some(signature)
            .ok_or(SignatureError::Malformed)
    }

    fn is_sound(&self) -> bool {
        let is_sound_place =
            |(size, bounds): (f32, region::Bounds)| size >= 1e-12 && bounds.is_inside();
        let total: f32 = self.places().map(|(size, _)| size).sum();
        let layout = RecordLayout::of(self.metric());
        (total - 1.0).abs() < 1e-3
            && self.places().all(is_sound_place)
            && layout.is_sound(self.row(Part::Record), self.places().count())
            && (!self.has_global_features()
                || global::are_sound(self.row(Part::Energy), self.row(Part::Color))
                    && thumbnail::is_sound(self.row(Part::Thumbnail)))
    }
}
