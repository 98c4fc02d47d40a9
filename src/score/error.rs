use super::Source;
use crate::signature::SignatureError;

/// Why a query or a fuzzy measure was refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum QueryError {
    #[error("a query needs an example, a liked image or an unliked one")]
    NoExample,
    #[error("a query takes up to {max} examples, or liked and unliked images, not {0}", max = super::ImageQuery::MAX_MARKS)]
    TooManyMarks(usize),
    #[error("the example has {count} regions, counted from 0, so it has no region {region}")]
    NoSuchRegion { region: usize, count: usize },
    #[error("the weight of the words must lie between 0 and 1, not {0}")]
    TextWeight(f32),
    #[error("the least score must be a number")]
    LeastScore,
    #[error("the least score of a copy must lie between 0 and 1, not {0}")]
    LeastCopyScore(f32),
    #[error("a boost needs a `half` above 0 and a `weight` from 0 to 1, not {half} and {weight}")]
    Boost { half: f32, weight: f32 },
    #[error(
        "a search that collapses copies gives up to {0} hits, skipped ones included; use `top`"
    )]
    TooManyToCollapse(usize),
    #[error(
        "the image field stores no homogram, colour or energy, so it cannot be searched with fusion"
    )]
    NoFusion,
    #[error("the recall must be above 0 and at most 1, not {0}")]
    Recall(f32),
    #[error("there is no source `{0}`; choose among regions, homogram, color and energy")]
    UnknownSource(String),
    #[error("`{0}` is not of the form color=0.3")]
    Malformed(String),
    #[error("`{}` is given twice", names(.0))]
    Repeated(Vec<Source>),
    #[error("the measure of `{}` must lie between 0 and 1, not {value}", names(.subset))]
    OutOfRange { subset: Vec<Source>, value: f32 },
    #[error("a fuzzy measure needs a source whose measure is above 0")]
    NoSource,
    #[error("the table has no measure for `{}`; it needs every subset of its sources", names(.0))]
    MissingSubset(Vec<Source>),
    #[error("the measure of all sources together, `{}`, must be 1, not {value}", names(.subset))]
    NotNormal { subset: Vec<Source>, value: f32 },
    #[error(
        "the measure is not monotone: `{}` has {smaller_value}, but `{}`, which contains it, has \
         only {larger_value}", names(.smaller), names(.larger)
    )]
    NotMonotone {
        smaller: Vec<Source>,
        smaller_value: f32,
        larger: Vec<Source>,
        larger_value: f32,
    },
    #[error(transparent)]
    Signature(#[from] SignatureError),
}

pub(super) fn names(sources: &[Source]) -> String {
    sources
        .iter()
        .map(Source::to_string)
        .collect::<Vec<_>>()
        .join("+")
}
