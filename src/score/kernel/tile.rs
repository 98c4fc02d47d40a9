//! Up to eight regions of an example, rounded and laid out for a back end.

use super::{Dot, ROWS};
use crate::score::plain::Target;
use crate::signature::record::{BIAS, STEP, padded};
use crate::signature::{Metric, Significance};
use crate::vision::round;

/// The error that `f32` can leave in a distance found from squares, over the example's length.
const CANCELLATION: f32 = 1.2e-3;

/// A value for each row, twice: once for each of the two images in a register.
pub(super) type Lanes<T> = [T; 2 * ROWS];

/// The codes of every row for one step of dimensions.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(super) struct Step(pub [i8; ROWS * STEP]);

/// The rounded rows of one group of dimensions.
pub(super) struct Codes {
    pub steps: Vec<Step>,
    /// In place of those, the codes of a single long row.
    pub long: Vec<i16>,
    /// What the bias of the stored codes adds to each dot product.
    pub excess: Lanes<i32>,
}

pub(super) struct TileGroup {
    pub codes: Codes,
    /// The bytes of an image's codes.
    pub width: usize,
    pub weight: f32,
    pub scale: Lanes<f32>,
    /// The squared length of each rounded row.
    pub square: Lanes<f32>,
}

/// Rows past the last region have weight 0.
pub(super) struct Tile {
    pub groups: Vec<TileGroup>,
    pub weight: Lanes<f32>,
    /// The most by which a row's distances can be off.
    pub slack: Lanes<f32>,
    /// One over each region's share, if λ looks at both shares.
    pub inverse_share: Option<Lanes<f32>>,
}

impl Tile {
    pub fn new(dot: impl Dot, example: &Target, regions: &[usize], metric: &Metric) -> Self {
        let lanes = |value: &dyn Fn(usize) -> f32, unused: f32| {
            std::array::from_fn(|lane| {
                regions
                    .get(lane % ROWS)
                    .map_or(unused, |&region| value(region))
            })
        };
        let mut slack = [0.0; 2 * ROWS];
        let groups = metric.groups().map(|group| {
            let vectors = regions
                .iter()
                .map(|&region| &example.vectors.get(region)[group.range.clone()]);
            TileGroup::new(
                dot,
                vectors,
                padded(group.range.len()),
                group.weight,
                &mut slack,
            )
        });
        let groups = groups.collect();
        let total = example.total_weight();
        Self {
            groups,
            weight: lanes(&|region| example.weights[region] / total, 0.0),
            slack,
            inverse_share: (metric.significance() == Significance::BothShares)
                .then(|| lanes(&|region| example.vectors.sizes[region].recip(), 1.0)),
        }
    }
}

impl TileGroup {
    /// Rounds `vectors`, and adds what that costs to `slack`.
    fn new<'a>(
        dot: impl Dot,
        vectors: impl Iterator<Item = &'a [f32]>,
        width: usize,
        weight: f32,
        slack: &mut Lanes<f32>,
    ) -> Self {
        let codes = Codes {
            steps: vec![Step([0; _]); width / STEP],
            long: Vec::new(),
            excess: [0; _],
        };
        let mut group = Self {
            codes,
            width,
            weight,
            scale: [0.0; _],
            square: [0.0; _],
        };
        for (row, vector) in vectors.enumerate() {
            let scale = dot.scale(vector).max(f32::MIN_POSITIVE);
            let (mut sum, mut square, mut error) = (0, 0, 0.0);
            for (dimension, &value) in vector.iter().enumerate() {
                let code = round(value / scale) as i16;
                dot.put(&mut group.codes, row, dimension, code);
                sum += i32::from(code);
                square += i64::from(code).pow(2);
                error += (value - f32::from(code) * scale).powi(2);
            }
            let square = square as f32 * scale * scale;
            // Below 1e-18, squares underflow.
            let off = error.sqrt() + CANCELLATION * square.sqrt() + 1e-18;
            for lane in [row, row + ROWS] {
                group.codes.excess[lane] = sum * BIAS;
                group.scale[lane] = scale;
                group.square[lane] = square;
                slack[lane] += weight * off;
            }
        }
        group
    }
}
