//! The sections of a field's inverted file, which a flush or a merge derives from its records.

use std::ops::Range;

use tantivy::directory::OwnedBytes;
use tantivy::schema::Field;

use super::file::FileWriter;
use super::images::SegmentImages;
use super::section::{self, Tag};
use crate::ivf::trial::{self, QUANTILES};
use crate::ivf::{self, BLOCK, Centroids, Images, Partition};

/// One row: the mean point, as `f32`s.
const MEAN: Tag = *b"mean";
/// Each cell's centroid.
const CENTROIDS: Tag = *b"cent";
/// The codes of the centroids, in blocks.
const CENTROID_BLOCKS: Tag = *b"cbit";
/// Where each cell ends among the members, as a `u32`.
const ENDS: Tag = *b"ends";
/// The number of each image as a `u32`, cell after cell.
const MEMBERS: Tag = *b"memb";
/// The codes of the members, in blocks.
const BLOCKS: Tag = *b"bits";
/// Four rows of quantiles, as `u32`s. Only images of several regions have them.
const TRIAL: Tag = *b"tria";

pub(super) fn write(file: &mut FileWriter, field: Field, images: &Images) -> tantivy::Result<()> {
    let partition = Partition::new(images);
    let trial = (images.kind.metric.max_regions() > 1).then(|| trial::measure(&partition));
    let (dimensions, cells) = (partition.mean.len(), partition.ends.len() as u32);
    let images = partition.members.len() as u32;
    let mean = Vec::from_iter(partition.mean.iter().map(|value| value.to_bits()));
    for (tag, rows, words) in [
        (MEAN, 1, &mean),
        (ENDS, cells, &partition.ends),
        (MEMBERS, images, &partition.members),
    ]
    .into_iter()
    .chain(trial.iter().map(|quantiles| (TRIAL, 4, quantiles)))
    {
        file.section(
            (field, tag),
            (rows, 4 * words.len() / rows as usize),
            |out| Ok((words.iter()).try_for_each(|word| out.put(&word.to_le_bytes()))?),
        )?;
    }
    let shape = (cells, Centroids::row_len(dimensions));
    file.section((field, CENTROIDS), shape, |out| {
        Ok(out.put(&partition.centroids.rows)?)
    })?;
    let shape = (cells.div_ceil(BLOCK as u32), ivf::block_len(dimensions));
    file.section((field, CENTROID_BLOCKS), shape, |out| {
        Ok(out.put(&partition.centroid_blocks())?)
    })?;
    let shape = (images.div_ceil(BLOCK as u32), ivf::block_len(dimensions));
    file.section((field, BLOCKS), shape, |out| {
        Ok((partition.blocks()).try_for_each(|blocks| out.put(&blocks))?)
    })
}

pub(crate) struct InvertedFile {
    mean: OwnedBytes,
    pub centroids: Centroids<OwnedBytes>,
    pub centroid_blocks: OwnedBytes,
    ends: OwnedBytes,
    members: OwnedBytes,
    blocks: OwnedBytes,
    trial: Option<OwnedBytes>,
}

impl InvertedFile {
    /// A small segment has none, and nor has one of format 1.
    pub fn open(images: &SegmentImages) -> tantivy::Result<Option<Self>> {
        let Some(cells) = images.find(ENDS).map(|ends| ends.rows) else {
            return Ok(None);
        };
        let (count, dimensions) = (images.len() as usize, ivf::dimensions(images.metric()));
        let read = |tag, rows, len| tantivy::Result::Ok(images.section(tag, rows, len)?.read()?);
        Ok(Some(Self {
            mean: read(MEAN, 1, 4 * dimensions)?,
            centroids: Centroids {
                rows: read(CENTROIDS, cells, Centroids::row_len(dimensions))?,
                dimensions,
            },
            centroid_blocks: read(
                CENTROID_BLOCKS,
                cells.div_ceil(BLOCK),
                ivf::block_len(dimensions),
            )?,
            ends: read(ENDS, cells, 4)?,
            members: read(MEMBERS, count, 4)?,
            blocks: read(BLOCKS, count.div_ceil(BLOCK), ivf::block_len(dimensions))?,
            trial: (images.find(TRIAL).map(|_| read(TRIAL, 4, 4 * QUANTILES))).transpose()?,
        }))
    }

    /// `point`, seen from the origin of the centroids.
    pub fn centred(&self, point: &[f32]) -> Vec<f32> {
        let means = self
            .mean
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(f32::from_le_bytes);
        (point.iter().zip(means).map(|(value, mean)| value - mean)).collect()
    }

    /// The width and the depth that each reached the share `recall` of the hits in the segment's own
    /// trial, with whole images or with parts of them.
    pub fn needed_in_trial(&self, is_part: bool, recall: f32) -> [u32; 2] {
        let step = ((recall * QUANTILES as f32).ceil() as usize).clamp(1, QUANTILES) - 1;
        let at = |row: usize| 4 * ((2 * usize::from(is_part) + row) * QUANTILES + step);
        (self.trial.as_ref()).map_or([0; 2], |trial| {
            [0, 1].map(|row| section::word(trial, at(row)))
        })
    }

    /// The places of a cell's images among all members. There are none if the file is damaged.
    pub fn places(&self, cell: usize) -> Option<Range<usize>> {
        let end_of = |cell| section::word(&self.ends, 4 * cell) as usize;
        let (start, end) = (cell.checked_sub(1).map_or(0, end_of), end_of(cell));
        (start < end && end <= self.members.len() / 4).then_some(start..end)
    }

    /// The images at some places. If the file is damaged, they may be out of range.
    #[inline]
    pub fn members(&self, places: Range<usize>) -> impl Iterator<Item = u32> {
        let words = self.members.as_chunks().0[places].iter();
        words.copied().map(u32::from_le_bytes)
    }

    #[inline]
    pub fn member(&self, place: usize) -> u32 {
        section::word(&self.members, 4 * place)
    }

    /// The blocks that hold the codes at some places.
    pub fn blocks(&self, places: &Range<usize>) -> &[u8] {
        let len = ivf::block_len(self.centroids.dimensions);
        &self.blocks[places.start / BLOCK * len..places.end.div_ceil(BLOCK) * len]
    }
}
