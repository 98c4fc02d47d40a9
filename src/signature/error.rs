use super::Metric;

/// Why a metric or a signature was refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum SignatureError {
    #[error("a metric takes 1 to {max} dimensions, not {0}", max = Metric::MAX_DIMENSIONS)]
    Dimensions(usize),
    #[error("a metric takes 1 to {max} regions an image, not {0}", max = Metric::MAX_REGIONS)]
    MaxRegions(usize),
    #[error("a distance's weight must be 0 or lie between 1e-12 and 1e12, not {0}")]
    Weight(f32),
    #[error("at least one of a metric's weights must be above 0")]
    NoWeight,
    #[error("the metric takes one weight for each of its {groups} groups, not {found}")]
    WeightCount { groups: usize, found: usize },
    #[error("a signature needs at least one region")]
    NoRegions,
    #[error("{found} regions are more than the metric's {max}; see `Metric::with_max_regions`")]
    TooManyRegions { found: usize, max: usize },
    #[error("region {region} has {found} dimensions, but the metric has {expected}")]
    Length {
        region: usize,
        found: usize,
        expected: usize,
    },
    #[error("region {region} holds {value}; values must be numbers between -1e12 and 1e12")]
    Value { region: usize, value: f32 },
    #[error("region {region} is all zeros, which has no direction for a cosine")]
    ZeroVector { region: usize },
    #[error("region {region} has size {size}; a size must be a number above 0")]
    Size { region: usize, size: f32 },
    #[error("region {region} has a box outside the picture; give fractions between 0 and 1")]
    Bounds { region: usize },
    #[error("these bytes are not a signature, or are damaged")]
    Malformed,
    #[error("the signature has format version {0}; upgrade tantivy-likeness to read it")]
    NewerVersion(u8),
    #[error(
        "the signature comes from another descriptor or other settings; describe the picture \
         again with the descriptor that it is compared with (`ImageField::describe`)"
    )]
    OtherDescriptor,
    #[error(
        "the signature has no homogram, colour or energy; describe the picture again with a \
         descriptor that keeps its global features"
    )]
    NoGlobalFeatures,
    #[error(
        "the signature has no thumbnail; describe the picture again with a descriptor that keeps one"
    )]
    NoThumbnail,
}
