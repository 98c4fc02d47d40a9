//! A few bytes that change little between copies, by which likely copies are found.

use std::f32::consts::FRAC_1_SQRT_2;

use xxhash_rust::xxh3::xxh3_64;

use super::compare::over_brightness;
use super::overlay::dot;
use crate::signature::record::Vectors;
use crate::signature::thumbnail::{CHROMA, LUMA, Thumbnail};
use crate::vision::cosines::{Axis, add_scaled, draw};
use crate::vision::vectorized;

const LEN: usize = 64;

/// The side at which edges are counted, and the bands from top to bottom that they are counted in.
const SIDE: usize = 32;
const BANDS: usize = 3;

/// Directions, an eighth of a turn apart, and what a mirror makes of each.
const DIRECTIONS: usize = 8;
const MIRRORED: [usize; DIRECTIONS] = [4, 3, 2, 1, 0, 7, 6, 5];

/// The value of 1 in a key's bytes. It is the weight of edges against colours.
const EDGE_UNIT: f32 = 500.0;
const COLOR_UNIT: f32 = 150.0;

#[derive(Clone, Copy)]
pub(crate) struct Key([u8; LEN]);

impl Key {
    /// The sum of the bytes' differences, which CPUs have an instruction for.
    #[inline(always)]
    pub fn distance(&self, other: &Self) -> u32 {
        let difference =
            |(&one, &other): (&u8, &u8)| (i32::from(one) - i32::from(other)).unsigned_abs();
        self.0.iter().zip(&other.0).map(difference).sum()
    }

    /// The edges of a thumbnail by direction and rough place, as in SIFT, and its colours. A crop moves
    /// them little, and the two halves enter by their sum and their distance, which a mirror keeps.
    pub fn of_thumbnail(row: &[u8]) -> Self {
        let (edges, colors) = vectorized!({
            let thumbnail = Thumbnail::read(row);
            (edges(&thumbnail), colors(&thumbnail))
        });
        let edges = edges.iter().flat_map(|[left, right]| {
            (0..DIRECTIONS).flat_map(|direction| {
                let (left, right) = (left[direction], right[MIRRORED[direction]]);
                [(left + right) / 2.0, (left - right).abs() / 2.0]
            })
        });
        let colors = colors
            .as_flattened()
            .iter()
            .map(|color| 128.0 + COLOR_UNIT * color);
        Self::new(edges.map(|edge| EDGE_UNIT * edge).chain(colors))
    }

    /// The direction of the mean region. Long vectors are folded, each dimension with its own sign.
    pub fn of_regions(regions: &Vectors) -> Self {
        let mut folded = [0.0; LEN];
        for dimension in 0..regions.dimensions {
            let sized = regions.iter().zip(&regions.sizes);
            let mean: f32 = sized.map(|(vector, size)| vector[dimension] * size).sum();
            let is_negated = xxh3_64(&(dimension as u32).to_le_bytes()) & 1 == 1;
            folded[dimension % LEN] += if is_negated { -mean } else { mean };
        }
        let length = folded.iter().map(|value| value * value).sum::<f32>().sqrt();
        let unit = 30.0 * (regions.dimensions.min(LEN) as f32).sqrt() / length;
        Self::new(folded.into_iter().map(|value| 128.0 + unit * value))
    }

    fn new(values: impl Iterator<Item = f32>) -> Self {
        let mut bytes = [0; LEN];
        bytes
            .iter_mut()
            .zip(values)
            .for_each(|(byte, value)| *byte = value as u8);
        Self(bytes)
    }
}

/// For each band, half and direction, the square root of its share of all edges.
#[inline(always)]
fn edges(thumbnail: &Thumbnail) -> [[[f32; DIRECTIONS]; 2]; BANDS] {
    let axis = Axis::<LUMA, SIDE>::new(0.0, 1.0, 1.0);
    let luma = draw(&thumbnail.luma, &axis, &axis);
    let mut columns = [[[0.0; SIDE]; DIRECTIONS]; BANDS];
    for y in 0..SIDE - 1 {
        let (mut rising, mut falling) = ([0.0; SIDE], [0.0; SIDE]);
        for x in 0..SIDE - 1 {
            falling[x] = luma[y + 1][x + 1] - luma[y][x];
            rising[x] = luma[y][x + 1] - luma[y + 1][x];
        }
        let mut strengths = [[0.0; SIDE]; DIRECTIONS];
        for x in 0..SIDE {
            let (falling, rising) = (falling[x], rising[x]);
            let length = (falling * falling + rising * rising).sqrt();
            // Strong edges count by their square root, and each only near its own direction.
            let weight = 1.0 / (length + 0.003).sqrt();
            let along = [
                (falling + rising) * FRAC_1_SQRT_2,
                falling,
                (falling - rising) * FRAC_1_SQRT_2,
                -rising,
            ];
            for (direction, along) in along.into_iter().enumerate() {
                strengths[direction][x] = weight * (along - 0.6 * length).max(0.0);
                strengths[direction + 4][x] = weight * (-along - 0.6 * length).max(0.0);
            }
        }
        for (band, columns) in columns.iter_mut().enumerate() {
            let share = share(y, band, BANDS);
            for (columns, strengths) in columns.iter_mut().zip(&strengths) {
                add_scaled(columns, share, strengths);
            }
        }
    }
    let mut edges = [[[0.0; DIRECTIONS]; 2]; BANDS];
    for half in 0..2 {
        let shares: [f32; SIDE] = std::array::from_fn(|x| share(x, half, 2));
        for (edges, columns) in edges.iter_mut().zip(&columns) {
            for (edge, columns) in edges[half].iter_mut().zip(columns) {
                *edge = dot(columns, &shares);
            }
        }
    }
    let all = edges.as_flattened_mut().as_flattened_mut();
    let total = all.iter().sum::<f32>() + 1e-6;
    all.iter_mut()
        .for_each(|edge| *edge = (*edge / total).sqrt());
    edges
}

/// How much the edge after pixel `at` counts for one of several cells along a side. It is nothing at
/// the picture's borders, where a crop takes its toll.
#[inline(always)]
fn share(at: usize, cell: usize, cells: usize) -> f32 {
    let place = (at + 1) as f32 / SIDE as f32;
    let nearness = 1.0 - (place * cells as f32 - (cell as f32 + 0.5)).abs();
    nearness.max(0.0) * place * (1.0 - place)
}

/// For four bands, both chroma channels at the sides and in the middle.
#[inline(always)]
fn colors(thumbnail: &Thumbnail) -> [[f32; 4]; 4] {
    let axis = Axis::<CHROMA, 4>::new(0.05, 0.95, 1.5);
    let luma = draw(&thumbnail.luma, &axis, &axis);
    let mut colors = [[0.0; 4]; 4];
    for (channel, chroma) in thumbnail.chroma.iter().enumerate() {
        let chroma = draw(chroma, &axis, &axis);
        for (y, colors) in colors.iter_mut().enumerate() {
            for x in 0..4 {
                colors[2 * channel + x.min(3 - x)] +=
                    over_brightness(chroma[y][x], luma[y][x]) / 2.0;
            }
        }
    }
    colors
}
