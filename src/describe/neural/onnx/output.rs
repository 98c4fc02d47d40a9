//! What a model's output is, judged by its shape.

use ndarray::{Array3, ArrayD, Axis, s};

use crate::describe::Segmentation;
use crate::describe::neural::regions;
use crate::signature::Metric;

/// The most tokens, such as the class token and registers, that may come before the patches.
const MOST_EXTRA_TOKENS: usize = 8;

/// A map by row, column and channel. One embedding is a map of one cell.
pub(super) struct Features {
    map: Array3<f32>,
    /// A transformer's own vector for the whole picture.
    class_token: Option<Vec<f32>>,
}

impl Features {
    /// Reads the output for a picture of this width and height. An error follows the output's name.
    pub fn of(values: ArrayD<f32>, size: [u32; 2]) -> Result<Self, String> {
        let shape = values.shape().to_vec();
        let is_usable = |features: &Self| {
            !features.map.is_empty() && features.dimensions() <= Metric::MAX_DIMENSIONS
        };
        Self::by_shape(values, size.map(|side| side as usize)).filter(is_usable).ok_or_else(|| {
            format!(
                "has the shape {shape:?}, which is not an embedding, patch tokens or a feature map \
                 of up to {} channels; name another with the setting `output`",
                Metric::MAX_DIMENSIONS
            )
        })
    }

    fn by_shape(values: ArrayD<f32>, [width, height]: [usize; 2]) -> Option<Self> {
        // Each side of a map may have been rounded by a cell.
        let has_aspect = |rows: usize, columns: usize| {
            (columns * height).abs_diff(rows * width) <= width + height
        };
        let mut class_token = None;
        let map = match *values.shape() {
            [channels]
            | [1, channels]
            | [1, 1, channels]
            | [1, channels, 1, 1]
            | [1, 1, 1, channels] => values.into_shape_with_order((1, 1, channels)).ok()?,
            [1, count, channels] => {
                let (rows, columns) = patch_grid(count, width, height)?;
                let tokens = values.into_shape_with_order((count, channels)).ok()?;
                let extra = count - rows * columns;
                class_token = (extra > 0).then(|| tokens.index_axis(Axis(0), 0).to_vec());
                tokens
                    .slice_move(s![extra.., ..])
                    .into_shape_with_order((rows, columns, channels))
                    .ok()?
            }
            [1, channels, rows, columns] if has_aspect(rows, columns) => values
                .into_shape_with_order((channels, rows, columns))
                .ok()?
                .permuted_axes([1, 2, 0]),
            [1, rows, columns, channels] if has_aspect(rows, columns) => values
                .into_shape_with_order((rows, columns, channels))
                .ok()?,
            _ => return None,
        };
        Some(Self { map, class_token })
    }

    /// The first value that is infinite or NaN.
    pub fn stray_value(&self) -> Option<f32> {
        let mut values = self.map.iter().chain(self.class_token.iter().flatten());
        values.find(|value| !value.is_finite()).copied()
    }

    pub fn dimensions(&self) -> usize {
        self.map.dim().2
    }

    /// Each cell could be a region, and the whole picture is one.
    pub fn most_regions(&self) -> usize {
        match self.map.dim() {
            (1, 1, _) => 1,
            (rows, columns, _) => rows * columns + 1,
        }
    }

    /// Up to `count` regions, the last of them the whole picture.
    pub fn into_regions(self, count: usize) -> Segmentation {
        let mut segmentation = regions::of_map(self.map.view(), self.dimensions(), count - 1);
        if let Some((whole, token)) = segmentation.regions.last_mut().zip(self.class_token) {
            whole.vector = token;
        }
        segmentation
    }
}

/// The rows and columns of the finest grid of square patches that nearly uses up the tokens.
fn patch_grid(tokens: usize, width: usize, height: usize) -> Option<(usize, usize)> {
    let mut grids = (1..=width.min(height)).map(|patch| (height / patch, width / patch));
    grids.find(|(rows, columns)| {
        tokens
            .checked_sub(rows * columns)
            .is_some_and(|extra| extra <= MOST_EXTRA_TOKENS)
    })
}
