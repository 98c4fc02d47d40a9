//! The images that go into a new segment, by their new numbers.

use super::point;
use crate::score::pruner::Columns;
use crate::signature::record::Vectors;
use crate::signature::{Kind, Part};
use crate::vision::vectorized;

pub(crate) struct Images {
    pub kind: Kind,
    /// The records and places of each old segment, and the numbers there of the images that are kept.
    pub sources: Vec<(Box<dyn Columns>, Vec<u32>)>,
}

impl Images {
    pub fn len(&self) -> u32 {
        self.sources.iter().map(|(_, kept)| kept.len() as u32).sum()
    }

    pub fn regions(&self, image: u32) -> Vectors {
        let (mut regions, mut rest) = (Vectors::default(), image as usize);
        for (columns, kept) in &self.sources {
            if let Some(&old) = kept.get(rest) {
                let row = |part| {
                    let (rows, len) = columns.column(part);
                    &rows[old as usize * len..][..len]
                };
                vectorized!(regions.read(&self.kind.metric, row(Part::Record), row(Part::Places)));
                break;
            }
            rest -= kept.len();
        }
        regions
    }

    pub fn point(&self, image: u32) -> Vec<f32> {
        point::of_image(&self.kind.metric, &self.regions(image))
    }

    /// At most `count` images, one from each equal stretch. The place within a stretch varies, so that
    /// no pattern in their order is followed.
    pub fn sample(&self, count: usize) -> impl Iterator<Item = u32> + use<> {
        let images = u64::from(self.len());
        let count = images.min(count as u64);
        (0..count).map(move |at| {
            let (start, end) = (at * images / count, (at + 1) * images / count);
            (start + xxhash_rust::xxh3::xxh3_64(&at.to_le_bytes()) % (end - start)) as u32
        })
    }
}
