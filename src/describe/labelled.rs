//! Regions that come from a map of labels.

use image::{GrayImage, Luma};
use ndarray::Array2;

use super::Segmentation;
use crate::signature::{Bounds, Region};

impl Region {
    /// A region in the box with these left, top, right and bottom edges.
    pub(super) fn within(vector: Vec<f32>, size: f32, [x, y, right, bottom]: [f32; 4]) -> Self {
        let bounds = Bounds {
            x,
            y,
            width: right - x,
            height: bottom - y,
        };
        Self {
            vector,
            size,
            bounds,
        }
    }
}

impl Segmentation {
    /// `regions` has an entry for each label: `None` where that label is dropped.
    pub(super) fn of_labels(
        regions: impl IntoIterator<Item = Option<Region>>,
        labels: &Array2<u8>,
    ) -> Self {
        let mut kept = Vec::new();
        let mut renumbered = [u8::MAX; 256];
        for (number, region) in renumbered.iter_mut().zip(regions) {
            if let Some(region) = region {
                *number = kept.len() as u8;
                kept.push(region);
            }
        }
        let cell = |x, y| Luma([renumbered[usize::from(labels[(y as usize, x as usize)])]]);
        Self {
            regions: kept,
            labels: Some(GrayImage::from_fn(
                labels.ncols() as u32,
                labels.nrows() as u32,
                cell,
            )),
        }
    }
}
