use std::fmt;
use std::sync::Arc;

use fearless_simd::{Simd, dispatch};

use super::feedback::{self, Balance};
use super::global::{self, GlobalExample};
use super::kernel::Backend;
use super::plain::{self, Example};
use super::{Fusion, QueryError, Rank, Source};
use crate::describe::Descriptor;
use crate::signature::record::{RecordLayout, Vectors};
use crate::signature::{Kind, Metric, Part, Region, Signature, SignatureError};

/// What to look for. It is cheap to clone.
///
/// A score lies between 0 and 1 and depends only on the query and the image.
#[derive(Clone)]
pub struct ImageQuery {
    question: Arc<Question>,
    pub(super) wanted: Option<Arc<Example>>,
    pub(super) unwanted: Arc<[Example]>,
    pub(super) fused: Option<Arc<Fused>>,
    pub(super) metric: Metric,
    pub(super) backend: Backend,
}

/// The images that a query was made from.
#[derive(Clone)]
struct Question {
    /// Without global features, which only fusion asks for.
    kind: Kind,
    example: Option<Example>,
    liked: Vec<Example>,
    /// The example, if it is a signature, and the liked images.
    wanted_signatures: Vec<Signature>,
    unliked_signatures: Vec<Signature>,
}

pub(super) struct Fused {
    pub fusion: Fusion,
    pub wanted: Vec<GlobalExample>,
    pub unwanted: Vec<GlobalExample>,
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
        let vectors = Vectors::from_regions(descriptor.metric(), regions)?;
        let example = Example::new(
            vectors,
            regions.iter().map(|region| region.bounds).collect(),
        );
        Ok(Self::asking(
            descriptor.kind(),
            Some(example),
            Vec::new(),
            &[],
            &[],
        ))
    }

    /// Looks for images like `example` and the `liked` ones, and unlike the `unliked` ones. Any one
    /// of the three is enough.
    pub fn with_feedback(
        example: Option<&Signature>,
        liked: &[Signature],
        unliked: &[Signature],
    ) -> Result<Self, QueryError> {
        let marks = liked.len() + unliked.len();
        if marks > Self::MAX_MARKS {
            return Err(QueryError::TooManyMarks(marks));
        }
        let mut all = example.into_iter().chain(liked).chain(unliked);
        let kind = all
            .next()
            .ok_or(QueryError::NoExample)?
            .kind()
            .regions_only();
        all.try_for_each(|other| kind.admits(other.kind()))?;

        let wanted: Vec<_> = example.into_iter().chain(liked).cloned().collect();
        let mut liked: Vec<_> = liked.iter().map(Example::of).collect();
        let example = example
            .map(Example::of)
            .or_else(|| Some(liked.remove(feedback::most_central(&kind.metric, &liked)?)));
        Ok(Self::asking(&kind, example, liked, &wanted, unliked))
    }

    fn asking(
        kind: &Kind,
        example: Option<Example>,
        liked: Vec<Example>,
        wanted: &[Signature],
        unliked: &[Signature],
    ) -> Self {
        let question = Question {
            kind: kind.regions_only(),
            example,
            liked,
            wanted_signatures: wanted.to_vec(),
            unliked_signatures: unliked.to_vec(),
        };
        let query = Self {
            question: Arc::new(question),
            wanted: None,
            unwanted: unliked.iter().map(Example::of).collect(),
            fused: None,
            metric: kind.metric,
            backend: Backend::best(),
        };
        query.refined()
    }

    /// Works out the regions to look for, after any change to the example or the metric.
    fn refined(mut self) -> Self {
        let Question { example, liked, .. } = &*self.question;
        let refine = |example| feedback::refine(&self.metric, example, liked, &self.unwanted);
        self.wanted = example.as_ref().map(refine).map(Arc::new);
        self
    }

    /// Looks only for some regions of the example, by their index in [`Signature::regions`].
    pub fn only_regions(mut self, regions: &[usize]) -> Result<Self, QueryError> {
        let example = Arc::make_mut(&mut self.question)
            .example
            .as_mut()
            .ok_or(QueryError::NoExample)?;
        let count = example.weights.len();
        if let Some(&region) = regions.iter().find(|&&region| region >= count) {
            return Err(QueryError::NoSuchRegion { region, count });
        } else if regions.is_empty() {
            return Err(SignatureError::NoRegions.into());
        }
        for (region, weight) in example.weights.iter_mut().enumerate() {
            *weight = if regions.contains(&region) {
                example.vectors.sizes[region]
            } else {
                0.0
            };
        }
        Ok(self.refined())
    }

    /// Replaces the weight of each group of the metric. For `classic` these are the thesis's `w_c`
    /// for colour and shape and `w_t` for texture; other descriptors have one.
    pub fn with_weights(mut self, weights: &[f32]) -> Result<Self, QueryError> {
        self.metric = self.metric.with_weights(weights)?;
        Ok(self.refined())
    }

    /// Fuses the region score with those of the global features.
    pub fn fused(mut self, fusion: Fusion) -> Result<Self, QueryError> {
        let Question {
            example,
            wanted_signatures,
            unliked_signatures,
            ..
        } = &*self.question;
        let mut fused = Fused {
            fusion,
            wanted: Vec::new(),
            unwanted: Vec::new(),
        };
        if fused.has_global_source() {
            let is_bare_example = example.is_some() && wanted_signatures.is_empty();
            if is_bare_example
                || !wanted_signatures
                    .iter()
                    .chain(unliked_signatures)
                    .all(Signature::has_global_features)
            {
                return Err(SignatureError::NoGlobalFeatures.into());
            }
            fused.wanted = wanted_signatures.iter().map(GlobalExample::of).collect();
            fused.unwanted = unliked_signatures.iter().map(GlobalExample::of).collect();
        }
        self.fused = Some(Arc::new(fused));
        Ok(self)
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

    /// The kind of signature that this query can score.
    pub(crate) fn needs(&self) -> Kind {
        let has_global_features = self
            .fused
            .as_ref()
            .is_some_and(|fused| fused.has_global_source());
        Kind {
            has_global_features,
            ..self.question.kind
        }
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
                dispatch!(self.backend.level(), simd => fused.likeness(simd, source, row))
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

impl Fused {
    fn has_global_source(&self) -> bool {
        self.fusion
            .measure
            .sources()
            .any(|source| source != Source::Regions)
    }

    /// The mean likeness of a row to the wanted images, and its greatest to an unwanted one.
    #[inline(always)]
    fn likeness<S: Simd>(&self, simd: S, source: Source, row: &[u8]) -> (f32, f32) {
        let mut likeness = (0.0, 0.0f32);
        for example in &self.wanted {
            likeness.0 += plain::decay(example.distance(simd, source, row));
        }
        for example in &self.unwanted {
            likeness.1 = likeness
                .1
                .max(plain::decay(example.distance(simd, source, row)));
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
