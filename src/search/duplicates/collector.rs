use tantivy::collector::{Collector, SegmentCollector};
use tantivy::{DocId, Score, SegmentOrdinal, SegmentReader};

use super::gathered::{Gathered, Matched};
use crate::score::QueryError;
use crate::search::hit::Hit;
use crate::signature::Part;
use crate::store::ImageField;

/// Collects groups of copies of one picture, among the images of the documents that a query matches.
///
/// Copies may be resized, recompressed, brightened, mirrored or lightly cropped. They are told from
/// look-alikes by a [thumbnail](crate::Descriptor::with_thumbnail), so every descriptor gives the same
/// groups. In a field without thumbnails, a pair's score is the lower of its two region scores, and
/// [`min_score`](Self::min_score) should be chosen to suit the metric.
///
/// A thumbnail is too small to show writing, so two memes on one photo come out as copies. Pass each
/// group to [`duplicates::confirm`](crate::duplicates::confirm), which looks at the pictures
/// themselves, before anything is deleted.
///
/// Larger groups come first, and a group's hits are in the order of their addresses. A hit's score is
/// that of its best match in the group. The work runs on rayon's current pool.
///
/// ```
/// use tantivy::query::AllQuery;
/// use tantivy::schema::Schema;
/// use tantivy::{Index, IndexWriter, doc};
/// use tantivy_likeness::{Descriptor, ImageField, Picture, store};
///
/// let mut schema = Schema::builder();
/// let photo = ImageField::add(&mut schema, "photo", Descriptor::standard());
/// let index = store::create_in_ram(Index::builder().schema(schema.build()))?;
///
/// let noise = |seed| {
///     let mut random = fastrand::Rng::with_seed(seed);
///     Picture::from_rgb(20, 20, (0..20 * 20 * 3).map(|_| random.u8(..)).collect())
/// };
/// let mut writer: IndexWriter = index.writer_with_num_threads(1, 50_000_000)?;
/// for picture in [noise(1)?, noise(2)?, noise(1)?.crop(1, 0, 19, 19)?] {
///     let mut document = doc!();
///     photo.put(&mut document, &photo.describe(&picture)?)?;
///     writer.add_document(document)?;
/// }
/// writer.commit()?;
///
/// let groups = index.reader()?.searcher().search(&AllQuery, &photo.duplicates())?;
/// assert_eq!(Vec::from_iter(groups.concat().iter().map(|hit| hit.address.doc_id)), [0, 2]);
/// # Ok::<(), tantivy_likeness::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Duplicates {
    field: ImageField,
    min_score: Score,
}

impl ImageField {
    /// A collector of the groups of copies in this field.
    pub fn duplicates(&self) -> Duplicates {
        Duplicates {
            field: self.clone(),
            min_score: Duplicates::DEFAULT_MIN_SCORE,
        }
    }
}

impl Duplicates {
    /// Ordinary copies score more than this, and different shots of one thing less.
    pub const DEFAULT_MIN_SCORE: Score = crate::duplicates::COPY_SCORE;

    /// Sets the least score of a copy, from 0 to 1. A lower one also groups bursts of shots, and from
    /// 0.8 down, blank pages.
    pub fn min_score(self, min_score: Score) -> Self {
        Self { min_score, ..self }
    }

    /// Checks a least score now, for an error that is a value and not a message.
    pub fn check(min_score: Score) -> Result<(), QueryError> {
        let is_usable = (0.0..=1.0).contains(&min_score);
        is_usable
            .then_some(())
            .ok_or(QueryError::LeastCopyScore(min_score))
    }
}

impl Collector for Duplicates {
    type Fruit = Vec<Vec<Hit>>;
    type Child = Matched;

    fn for_segment(
        &self,
        ordinal: SegmentOrdinal,
        segment: &SegmentReader,
    ) -> tantivy::Result<Matched> {
        let images = self.field.images(segment)?;
        Ok(Matched {
            ordinal,
            thumbnails: images.columns([Part::Thumbnail])?,
            images,
            docs: Vec::new(),
        })
    }

    fn requires_scoring(&self) -> bool {
        false
    }

    fn merge_fruits(&self, segments: Vec<Matched>) -> tantivy::Result<Vec<Vec<Hit>>> {
        Self::check(self.min_score)?;
        let has_thumbnails = self.field.descriptor().kind().has_thumbnail;
        Ok(Gathered::new(&segments, has_thumbnails)?.groups(self.min_score))
    }
}

impl SegmentCollector for Matched {
    type Fruit = Self;

    fn collect(&mut self, doc: DocId, _: Score) {
        self.docs.push(doc);
    }

    fn harvest(self) -> Self {
        self
    }
}
