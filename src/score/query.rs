use std::fmt;
use std::sync::Arc;

use fearless_simd::dispatch;
use serde::{Deserialize, Serialize};

use super::feedback::{self, Balance};
use super::global::{self, GlobalTarget};
use super::kernel::Backend;
use super::plain::{self, Target};
use super::question::{Given, Question};
use super::{Fusion, QueryError, Rank, Source};
use crate::describe::Descriptor;
use crate::signature::record::{RecordLayout, Vectors};
use crate::signature::{Kind, Metric, Part, Region, Signature, SignatureError};

/// What to look for. It is cheap to clone.
///
/// A score lies between 0 and 1 and depends only on the query and the image. With `serde`, a query is
/// the signatures and settings that it was made from.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "Question", try_from = "Question")]
pub struct ImageQuery {
    question: Arc<Question>,
    /// The kind of signature that it can score.
    needs: Kind,
    pub(super) wanted: Option<Arc<Target>>,
    pub(super) unwanted: Arc<[Target]>,
    pub(super) fused: Option<Arc<Fused>>,
    pub(super) metric: Metric,
    pub(super) backend: Backend,
}

pub(super) struct Fused {
    pub fusion: Fusion,
    pub wanted: Vec<GlobalTarget>,
    pub unwanted: Vec<GlobalTarget>,
}

impl ImageQuery {
    /// The most liked and unliked images that one query takes, together.
    pub const MAX_MARKS: usize = 256;

    /// Looks for images like `example`.
    pub fn new(example: &Signature) -> Self {
        Self::with_feedback(Some(example), &[], &[]).expect("one example agrees with itself")
    }

    /// Looks for regions that were computed elsewhere, such as the embedding of a text. They are
    /// not rounded, so this is a little more exact than making a signature of them.
    pub fn from_regions(descriptor: &Descriptor, regions: &[Region]) -> Result<Self, QueryError> {
        Self::of_kind(*descriptor.kind(), regions)
    }

    pub(crate) fn of_kind(kind: Kind, regions: &[Region]) -> Result<Self, QueryError> {
        let example = Given::Regions {
            kind,
            regions: regions.to_vec(),
        };
        Self::try_from(Question {
            example: Some(example),
            ..Question::default()
        })
    }

    /// Looks for images like `example` and the `liked` ones, and unlike the `unliked` ones. Any one
    /// of the three is enough.
    pub fn with_feedback(
        example: Option<&Signature>,
        liked: &[Signature],
        unliked: &[Signature],
    ) -> Result<Self, QueryError> {
        Self::try_from(Question {
            example: example.cloned().map(Given::Signature),
            liked: liked.to_vec(),
            unliked: unliked.to_vec(),
            ..Question::default()
        })
    }

    /// Looks only for some regions of the example, by their index in [`Signature::regions`].
    pub fn only_regions(self, regions: &[usize]) -> Result<Self, QueryError> {
        self.changed(|question| question.only_regions = Some(regions.to_vec()))
    }

    /// Replaces the weight of each group of the metric. For `classic` these are the thesis's `w_c`
    /// for colour and shape and `w_t` for texture; other descriptors have one.
    pub fn with_weights(self, weights: &[f32]) -> Result<Self, QueryError> {
        self.changed(|question| question.weights = Some(weights.to_vec()))
    }

    /// Fuses the region score with those of the global features.
    pub fn fused(self, fusion: Fusion) -> Result<Self, QueryError> {
        self.changed(|question| question.fusion = Some(fusion))
    }

    fn changed(self, change: impl FnOnce(&mut Question)) -> Result<Self, QueryError> {
        let (backend, mut question) = (self.backend, Question::from(self));
        change(&mut question);
        Ok(Self {
            backend,
            ..question.try_into()?
        })
    }

    /// Uses one back end of the kernel instead of the best. For tests and benchmarks.
    #[cfg(feature = "unstable")]
    #[must_use]
    pub fn on_backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// The score of `image`.
    pub fn score(&self, image: &Signature) -> Result<f32, SignatureError> {
        Ok(self.sort_key(image)?.0)
    }

    /// The score of `image`, and the number by which a search orders equal scores: the Choquet
    /// integral for a Sugeno fusion, minus the distance for a plain score above 0.99, and
    /// otherwise 0.
    pub fn sort_key(&self, image: &Signature) -> Result<(f32, f32), SignatureError> {
        self.needs().admits(image.kind())?;
        let rank = self.rank(|part| image.row(part), &mut Vectors::default());
        Ok((rank.score, rank.tie))
    }

    pub(crate) fn needs(&self) -> &Kind {
        &self.needs
    }

    /// The regions that it looks for and the weight of each, if its score rises with their likeness.
    pub(crate) fn sought_regions(&self) -> Option<(&Vectors, &[f32])> {
        let counts = |fused: &Arc<Fused>| {
            fused
                .fusion
                .measure
                .sources()
                .any(|one| one == Source::Regions)
        };
        let example = self
            .wanted
            .as_ref()
            .filter(|_| self.fused.as_ref().is_none_or(counts))?;
        Some((&example.vectors, &example.weights))
    }

    /// The parts of a signature that its score is made from.
    pub(crate) fn parts(&self) -> impl Iterator<Item = Part> {
        let sources = self
            .fused
            .iter()
            .flat_map(|fused| fused.fusion.measure.sources());
        sources.map(global::part).chain([Part::Record])
    }

    pub(super) fn balance(&self) -> Balance {
        Balance::new(self.wanted.is_some(), !self.unwanted.is_empty())
    }

    /// Ranks the image whose parts `row` gives. `vectors` is space to work in.
    pub(crate) fn rank<'a>(&self, row: impl Fn(Part) -> &'a [u8], vectors: &mut Vectors) -> Rank {
        let mut score = |source| self.source_score(source, row(global::part(source)), vectors);
        let Some(fused) = &self.fused else {
            let score = score(Source::Regions);
            // Close to 1, small distances round to the same score. A bare minus would
            // give −0, which sorts below 0.
            let close = self.wanted.as_ref().filter(|_| score > 0.99);
            let tie = close.map_or(0.0, |example| {
                0.0 - example.total_distance(&self.metric, vectors)
            });
            return Rank { score, tie };
        };
        let mut scores = [0.0; 4];
        for source in fused.fusion.measure.sources() {
            scores[source as usize] = score(source);
        }
        fused.fusion.rank(scores)
    }

    pub(super) fn source_score(&self, source: Source, row: &[u8], vectors: &mut Vectors) -> f32 {
        let (wanted, unwanted) = match &self.fused {
            Some(fused) if source != Source::Regions => {
                dispatch!(self.backend.level(), _simd => fused.likeness(source, row))
            }
            _ => dispatch!(self.backend.level(), _simd => self.region_likeness(row, vectors)),
        };
        self.balance().score(wanted, unwanted)
    }

    /// The likeness of a record to what is wanted, and its greatest to anything unwanted.
    #[inline(always)]
    pub(super) fn region_likeness(&self, record: &[u8], vectors: &mut Vectors) -> (f32, f32) {
        RecordLayout::of(&self.metric).read(record, vectors);
        let mut likeness = (0.0, 0.0f32);
        if let Some(example) = &self.wanted {
            likeness.0 = example.similarity(&self.metric, vectors);
        }
        for example in self.unwanted.iter() {
            likeness.1 = likeness.1.max(example.similarity(&self.metric, vectors));
        }
        likeness
    }
}

impl TryFrom<Question> for ImageQuery {
    type Error = QueryError;

    fn try_from(question: Question) -> Result<Self, QueryError> {
        let marks = question.liked.len() + question.unliked.len();
        if marks > Self::MAX_MARKS {
            return Err(QueryError::TooManyMarks(marks));
        }
        let first = question.kinds().next().ok_or(QueryError::NoExample)?;
        let sources = question
            .fusion
            .iter()
            .flat_map(|fusion| fusion.measure.sources());
        let needs = Kind {
            has_global_features: { sources }.any(|source| source != Source::Regions),
            ..first.regions_only()
        };
        question.kinds().try_for_each(|kind| needs.admits(&kind))?;
        let metric = match &question.weights {
            Some(weights) => needs.metric.with_weights(weights)?,
            None => needs.metric,
        };

        let mut liked = Vec::from_iter(question.liked.iter().map(Target::of));
        let unwanted: Arc<[_]> = question.unliked.iter().map(Target::of).collect();
        let mut example = match &question.example {
            Some(Given::Signature(signature)) => Some(Target::of(signature)),
            Some(Given::Regions { regions, .. }) => Some(Target::new(
                Vectors::from_regions(&metric, regions)?,
                regions.iter().map(|region| region.bounds).collect(),
            )),
            None => feedback::most_central(&needs.metric, &liked).map(|index| liked.remove(index)),
        };
        if let Some(regions) = &question.only_regions {
            keep_only(example.as_mut().ok_or(QueryError::NoExample)?, regions)?;
        }
        let refine = |example| feedback::refine(&metric, example, &liked, &unwanted).into();
        let is_needed = |_: &&Signature| needs.has_global_features;
        let fused = question.fusion.clone().map(|fusion| Fused {
            fusion,
            wanted: (question.wanted().filter(is_needed).map(GlobalTarget::of)).collect(),
            unwanted: (question
                .unliked
                .iter()
                .filter(is_needed)
                .map(GlobalTarget::of))
            .collect(),
        });
        Ok(Self {
            wanted: example.map(refine),
            unwanted,
            fused: fused.map(Arc::new),
            question: Arc::new(question),
            needs,
            metric,
            backend: Backend::best(),
        })
    }
}

impl From<ImageQuery> for Question {
    fn from(query: ImageQuery) -> Self {
        Arc::unwrap_or_clone(query.question)
    }
}

/// Gives every other region of `example` a weight of 0.
fn keep_only(example: &mut Target, regions: &[usize]) -> Result<(), QueryError> {
    let count = example.weights.len();
    if let Some(&region) = regions.iter().find(|&&region| region >= count) {
        return Err(QueryError::NoSuchRegion { region, count });
    } else if regions.is_empty() {
        return Err(SignatureError::NoRegions.into());
    }
    for region in (0..count).filter(|region| !regions.contains(region)) {
        example.weights[region] = 0.0;
    }
    Ok(())
}

impl Fused {
    /// The mean likeness of a row to the wanted images, and its greatest to an unwanted one.
    #[inline(always)]
    fn likeness(&self, source: Source, row: &[u8]) -> (f32, f32) {
        let mut likeness = (0.0, 0.0f32);
        for example in &self.wanted {
            likeness.0 += plain::decay(example.distance(source, row));
        }
        for example in &self.unwanted {
            likeness.1 = likeness.1.max(plain::decay(example.distance(source, row)));
        }
        (likeness.0 / self.wanted.len().max(1) as f32, likeness.1)
    }
}

impl From<&Signature> for ImageQuery {
    fn from(example: &Signature) -> Self {
        Self::new(example)
    }
}

impl From<&ImageQuery> for ImageQuery {
    fn from(query: &ImageQuery) -> Self {
        query.clone()
    }
}

impl fmt::Debug for ImageQuery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ImageQuery")
            .field("liked", &self.question.liked.len())
            .field("unliked", &self.unwanted.len())
            .field("fusion", &self.fused.as_ref().map(|fused| &fused.fusion))
            .finish_non_exhaustive()
    }
}
