//! The images that a query matched, as items to group.

use std::cmp::Reverse;
use std::collections::HashMap;

use rayon::prelude::*;
use tantivy::{DocAddress, DocId, Score, SegmentOrdinal};
use xxhash_rust::xxh3::xxh3_128;

use crate::duplicates::compare;
use crate::duplicates::groups::{Groups, Items};
use crate::duplicates::key::Key;
use crate::score::ImageQuery;
use crate::search::hit::Hit;
use crate::signature::{Part, Signature, thumbnail};
use crate::store::{PartColumns, SegmentImages};

/// The documents of one segment that the query matched.
pub struct Matched {
    pub(super) ordinal: SegmentOrdinal,
    pub(super) images: SegmentImages,
    pub(super) thumbnails: PartColumns,
    pub(super) docs: Vec<DocId>,
}

struct Image<'a> {
    /// A hash of all that is compared.
    hash: u128,
    segment: &'a Matched,
    doc: DocId,
    /// Its number in the segment, and in the document.
    number: u32,
    place: u32,
}

/// Images that are stored alike are one item, so thousands of them cost no more than one. Items are
/// in the order of their hashes, which makes the groups independent of the segments.
pub(super) struct Gathered<'a> {
    images: Vec<Image<'a>>,
    /// Where each item's images start, then their number.
    starts: Vec<usize>,
    has_thumbnails: bool,
}

impl<'a> Gathered<'a> {
    pub fn new(segments: &'a [Matched], has_thumbnails: bool) -> tantivy::Result<Self> {
        let mut images = Vec::new();
        for segment in segments {
            for &doc in &segment.docs {
                let numbers = segment.images.of(doc)?.zip(0..);
                images.extend(numbers.map(|(number, place)| Image {
                    hash: 0,
                    segment,
                    doc,
                    number,
                    place,
                }));
            }
        }
        images.par_iter_mut().try_for_each(|image| {
            image.hash = image.checked_hash(has_thumbnails)?;
            tantivy::Result::Ok(())
        })?;
        images.par_sort_unstable_by_key(|image| image.hash);
        let is_start = |&at: &usize| at == 0 || images[at].hash != images[at - 1].hash;
        let starts = (0..images.len())
            .filter(is_start)
            .chain([images.len()])
            .collect();
        Ok(Self {
            images,
            starts,
            has_thumbnails,
        })
    }

    pub fn groups(&self, min_score: Score) -> Vec<Vec<Hit>> {
        let count = self.starts.len() as u32 - 1;
        let groups = Groups::find(self, count, min_score);
        let mut hits: HashMap<u32, Vec<Hit>> = HashMap::new();
        for item in 0..count {
            let (twins, (leader, score)) = (self.twins(item), groups.of(item));
            let own_score = (twins.len() > 1).then(|| self.score([item; 2], min_score));
            if let Some(score) = own_score.filter(|&own| own >= min_score).or(score) {
                hits.entry(leader)
                    .or_default()
                    .extend(twins.iter().map(|image| Hit {
                        address: DocAddress::new(image.segment.ordinal, image.doc),
                        score,
                        image: image.place as usize,
                        example: 0,
                    }));
            }
        }
        let mut groups = Vec::from_iter(hits.into_values());
        for group in &mut groups {
            group.sort_unstable_by_key(|hit| (hit.address, hit.image));
        }
        groups
            .sort_unstable_by_key(|group| (Reverse(group.len()), group[0].address, group[0].image));
        groups
    }

    fn twins(&self, item: u32) -> &[Image<'a>] {
        &self.images[self.starts[item as usize]..self.starts[item as usize + 1]]
    }
}

impl Image<'_> {
    fn checked_hash(&self, has_thumbnail: bool) -> tantivy::Result<u128> {
        if !has_thumbnail {
            Ok(xxh3_128(&self.signature()?.to_bytes()))
        } else if thumbnail::is_sound(self.thumbnail()) {
            Ok(xxh3_128(self.thumbnail()))
        } else {
            Err(self.segment.images.damage("a thumbnail is not valid"))
        }
    }

    fn signature(&self) -> tantivy::Result<Signature> {
        self.segment.images.signature(self.number)
    }

    fn thumbnail(&self) -> &[u8] {
        self.segment.thumbnails.row(Part::Thumbnail, self.number)
    }
}

/// [`Gathered::new`] has checked every signature that is read here.
impl Items for Gathered<'_> {
    fn key(&self, item: u32) -> Key {
        let image = &self.twins(item)[0];
        if self.has_thumbnails {
            return Key::of_thumbnail(image.thumbnail());
        }
        Key::of_regions(
            &image
                .signature()
                .map(|signature| signature.vectors())
                .unwrap_or_default(),
        )
    }

    fn score(&self, pair: [u32; 2], min_score: f32) -> f32 {
        let [one, other] = pair.map(|item| &self.twins(item)[0]);
        if self.has_thumbnails {
            return compare::score(one.thumbnail(), other.thumbnail(), min_score);
        }
        let (Ok(one), Ok(other)) = (one.signature(), other.signature()) else {
            return 0.0;
        };
        let score = |example, image| ImageQuery::new(example).score(image).unwrap_or(0.0);
        score(&one, &other).min(score(&other, &one))
    }
}
