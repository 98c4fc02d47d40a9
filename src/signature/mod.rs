//! What do we keep of an image, and as which bytes?
//!
//! A [`Signature`] is a few [`Region`]s, each rounded to one byte a dimension, and optionally three
//! global features for fusion and a thumbnail for finding duplicates. It carries its [`Metric`] and a fingerprint of the descriptor that
//! made it, so it can be kept anywhere and is never compared with a signature of another kind.
//!
//! ```
//! use tantivy_likeness::{Descriptor, Metric, Region, Signature};
//!
//! let descriptor = Descriptor::vectors("my-model-v1", Metric::cosine(3, 1.0)?);
//! let signature = descriptor.signature(&[Region::whole(vec![0.6, 0.0, 0.8])])?;
//!
//! let bytes = signature.to_bytes();
//! assert_eq!(Signature::from_bytes(&bytes)?, signature);
//! # Ok::<(), tantivy_likeness::Error>(())
//! ```

mod bytes;
mod error;
pub(crate) mod global;
mod kind;
mod metric;
pub(crate) mod record;
mod region;
pub(crate) mod thumbnail;

use std::fmt;
use std::sync::Arc;

pub use self::error::SignatureError;
use self::global::GlobalFeatures;
pub(crate) use self::kind::{Kind, Part};
pub use self::metric::{Metric, Significance};
use self::record::{RecordLayout, Vectors};
pub use self::region::{Bounds, Region};
use self::thumbnail::Thumbnail;

/// What a descriptor keeps of one image. It is always valid, and cheap to clone.
#[derive(Clone, PartialEq)]
pub struct Signature {
    kind: Kind,
    /// The rows of the kind's [`Part`]s, one after another.
    rows: Arc<[u8]>,
}

impl Signature {
    /// Checks and rounds `regions`.
    pub(crate) fn new(
        fingerprint: u64,
        metric: Metric,
        regions: &[Region],
        global: Option<&GlobalFeatures>,
        thumbnail: Option<&Thumbnail>,
    ) -> Result<Self, SignatureError> {
        let vectors = Vectors::from_regions(&metric, regions)?;
        let kind = Kind {
            fingerprint,
            metric,
            has_global_features: global.is_some(),
            has_thumbnail: thumbnail.is_some(),
        };
        let mut rows = Vec::with_capacity(kind.rows_len());
        RecordLayout::of(&metric).write(&vectors, &mut rows);
        let bounds = regions.iter().map(|region| region.bounds);
        let places = vectors.sizes.iter().copied().zip(bounds);
        region::write_places(places, metric.max_regions(), &mut rows);
        if let Some(global) = global {
            global.write(&mut rows);
        }
        if let Some(thumbnail) = thumbnail {
            thumbnail.write(&mut rows);
        }
        let rows = rows.into();
        Ok(Self { kind, rows })
    }

    /// How this signature's regions are compared.
    pub fn metric(&self) -> &Metric {
        &self.kind.metric
    }

    /// Whether the homogram, colour and energy that fusion needs are present.
    pub fn has_global_features(&self) -> bool {
        self.kind.has_global_features
    }

    /// The regions as they are scored: after rounding, with sizes that add up to 1.
    pub fn regions(&self) -> Vec<Region> {
        let vectors = self.vectors();
        (vectors.iter().zip(self.places()))
            .map(|(vector, (size, bounds))| Region {
                vector: vector.to_vec(),
                size,
                bounds,
            })
            .collect()
    }

    pub(crate) fn kind(&self) -> &Kind {
        &self.kind
    }

    /// The size and box of each region.
    pub(crate) fn places(&self) -> impl Iterator<Item = (f32, Bounds)> {
        region::read_places(self.row(Part::Places))
    }

    pub(crate) fn vectors(&self) -> Vectors {
        let mut vectors = Vectors::default();
        vectors.read(
            self.metric(),
            self.row(Part::Record),
            self.row(Part::Places),
        );
        vectors
    }

    /// The bytes of one part; empty for one that is absent.
    pub(crate) fn row(&self, part: Part) -> &[u8] {
        &self.rows[self.kind.range(part)]
    }
}

impl fmt::Debug for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Signature")
            .field("kind", &self.kind)
            .field("regions", &self.places().count())
            .finish()
    }
}
