//! Giving one picture the brightness and contrast of another.

use super::align::{Alignment, Overlap};
use super::plane::Plane;

/// About how many rows are looked at.
const ROWS: usize = 24;
/// Values this near to black or white may have been cut off, and say nothing of the curve.
const CLIPPED: f32 = 8.0;

/// The squared steps to its neighbours at which a sample counts half. At an edge it mixes two levels,
/// and so lies off the curve.
const SMOOTH: f32 = 100.0;
/// A page has its middle tones nowhere but at edges.
const LEAST_WEIGHT: f32 = 0.03;

/// One channel of one place in both pictures.
struct TonePair {
    levels: [f32; 2],
    weight: f32,
}

/// One parabola for red, green and blue alike, as exposure, contrast and gamma roughly are. A change
/// of hue is none of these, and so remains a difference.
pub(super) struct ToneCurve {
    /// The picture that it applies to. What is burnt out cannot be brought back, so this is the one
    /// that the curve fits better.
    pub picture: usize,
    pub levels: [u8; 256],
}

impl ToneCurve {
    /// The curve between two pictures' colour planes, unless their tones are the same already.
    #[inline(always)]
    pub fn fit(colors: &[[Plane; 3]; 2], alignment: &Alignment) -> Option<Self> {
        let mut samples = Vec::new();
        for (one, other) in colors[0].iter().zip(&colors[1]) {
            let mut common = Overlap::new([one, other], alignment, 1);
            let mut row = vec![0.0; common.xs.len()];
            for y in common.ys.clone().step_by(common.ys.len() / ROWS + 1) {
                common.row(y, &mut row);
                let [above, here, below] = [y - 1, y, y + 1].map(|y| one.row(y));
                samples.extend(common.xs.clone().zip(&row).map(|(x, &other)| {
                    let around = [above[x], below[x], here[x - 1], here[x + 1]];
                    let roughness: f32 = around.iter().map(|near| (near - here[x]).powi(2)).sum();
                    TonePair {
                        levels: [here[x], other],
                        weight: (1.0 / (1.0 + roughness / SMOOTH)).max(LEAST_WEIGHT),
                    }
                }));
            }
        }
        let misfit = |curve: &Self| -> f32 {
            let error = |TonePair { levels, weight }: &TonePair| {
                let level = curve.levels[usize::from((levels[curve.picture] + 0.5) as u8)];
                weight * (f32::from(level) - levels[1 - curve.picture]).abs()
            };
            samples.iter().map(error).sum()
        };
        let same = Self {
            picture: 0,
            levels: std::array::from_fn(|level| level as u8),
        };
        let curves = [0, 1].map(|picture| Self::parabola(&samples, picture));
        let (least, best) = (curves.map(|curve| (misfit(&curve), curve)).into_iter())
            .min_by(|one, other| one.0.total_cmp(&other.0))?;
        (least < 0.8 * misfit(&same)).then_some(best)
    }

    /// The most that it moves a level.
    pub fn strength(&self) -> f32 {
        let moves = (0..=u8::MAX)
            .zip(self.levels)
            .map(|(from, to)| from.abs_diff(to));
        moves.max().map_or(0.0, f32::from)
    }

    /// The least-squares fit of the change in level, by Cramer's rule.
    fn parabola(samples: &[TonePair], picture: usize) -> Self {
        let (mut counts, mut changes) = ([0.0f32; 256], [0.0f32; 256]);
        for TonePair { levels, weight } in samples {
            let (from, to) = (levels[picture], levels[1 - picture]);
            if (CLIPPED..255.0 - CLIPPED).contains(&to) {
                counts[usize::from((from + 0.5) as u8)] += weight;
                changes[usize::from((from + 0.5) as u8)] += weight * (to - from);
            }
        }
        let powers = |level: usize| {
            let x = level as f64 / 255.0;
            [1.0, x, x * x]
        };
        // The small diagonal keeps the curve straight where few levels are in use.
        let mut columns = [[1e-2, 0.0, 0.0], [0.0, 1e-2, 0.0], [0.0, 0.0, 1.0]];
        let mut sums = [0.0; 3];
        for level in 0..256 {
            let powers = powers(level);
            for row in 0..3 {
                sums[row] += powers[row] * f64::from(changes[level]);
                for column in 0..3 {
                    columns[column][row] += powers[row] * powers[column] * f64::from(counts[level]);
                }
            }
        }
        let [constant, slope, bend] = [0, 1, 2].map(|unknown| {
            let mut replaced = columns;
            replaced[unknown] = sums;
            determinant(replaced) / determinant(columns)
        });
        let mut highest = 0;
        let levels = std::array::from_fn(|level| {
            let [_, x, square] = powers(level);
            highest =
                highest.max((level as f64 + constant + slope * x + bend * square + 0.5) as u8);
            highest
        });
        Self { picture, levels }
    }
}

fn determinant([a, b, c]: [[f64; 3]; 3]) -> f64 {
    a[0] * (b[1] * c[2] - b[2] * c[1]) - a[1] * (b[0] * c[2] - b[2] * c[0])
        + a[2] * (b[0] * c[1] - b[1] * c[0])
}
