//! Is one thumbnail a copy of another?
//!
//! Once they are laid over each other, two pictures are tested for several kinds of difference. Each
//! is measured in *tolerances*, of which an ordinary copy stays under one, and the worst decides.

use super::COPY_SCORE;
use super::overlay::{Overlay, dot, sum_pairs};
use crate::signature::thumbnail::{CHROMA, LUMA, Thumbnail};
use crate::vision::cosines::{Square, draw};
use crate::vision::vectorized;

/// One step of an 8-bit value.
const LEVEL: f32 = 1.0 / 255.0;

/// The side at which luma is compared, and the overlapping patches of 8 × 8 along it.
const SIDE: usize = 32;
const PATCHES: usize = 7;

/// Tolerances for 1 less the correlation: of the outlines at the first, blurred look and at the later
/// ones, and of all the grain.
const ROUGH_OUTLINE: f32 = 0.13;
const OUTLINE: f32 = 0.1;
const GRAIN: f32 = 0.2;
/// The tolerance for the grain's mismatch, patch by patch, and the same where brightening may have
/// burnt out highlights.
const PATCH_GRAIN: f32 = 0.065;
const CLIPPED_PATCH_GRAIN: f32 = 0.1;
/// The tolerance for the mean distance of the colours, over their brightness.
const COLOR: f32 = 0.1;

/// The mean gaps in luma below which a copy has kept its tones, and above which it was brightened.
const SAME_TONE: f32 = 1.5 * LEVEL;
const OTHER_TONE: f32 = 10.0 * LEVEL;

/// The grain that a coarse JPEG's blocks leave, times the picture's side: they average out in a large
/// picture. Errors below it do not count.
const BLOCKS: f32 = 70.0 * LEVEL;

/// A picture is blank if fewer than four patches have this much grain.
const FAINTEST_GRAIN: f32 = 0.35 * LEVEL;
/// Nothing shows that two blank pictures are copies, so they differ by at least this.
pub(super) const BLANK: f32 = 1.9;
/// The tolerance for the mean gap in luma between them.
const SHADE: f32 = 8.0 * LEVEL;

/// The score of two thumbnails, or of one against itself. Below `min_score`, it may be too high.
pub(crate) fn score(one: &[u8], other: &[u8], min_score: f32) -> f32 {
    let cost = 1.0 - COPY_SCORE;
    let limit = (1.0 - min_score) / cost;
    let difference = vectorized!({
        let thumbnails = [&Thumbnail::read(one), &Thumbnail::read(other)];
        // Blank pictures have no outline to lay over each other.
        let may_be_blank = one == other || limit >= BLANK;
        if may_be_blank
            && let Some(difference) = difference_if_blank(&Overlay::new(thumbnails, false))
        {
            difference
        } else if one == other {
            0.0
        } else {
            best_overlay(thumbnails, limit).0
        }
    });
    (1.0 - cost * difference).max(0.0)
}

/// The least difference of two thumbnails, and how they then lie. Above `limit`, both are rough.
#[inline(always)]
pub(super) fn best_overlay(thumbnails: [&Thumbnail; 2], limit: f32) -> (f32, Overlay<'_>) {
    let mut overlays =
        [false, true].map(|is_mirrored| (0.0, Overlay::new(thumbnails, is_mirrored)));
    for (misfit, overlay) in &mut overlays {
        *misfit = overlay.settle::<8, 16>();
    }
    if overlays[1].0 < overlays[0].0 {
        overlays.swap(0, 1);
    }
    // The outline of a page or a face fits either way round, so the worse fit may be the right one.
    let mut best = (f32::INFINITY, overlays[0].1);
    for (misfit, mut overlay) in overlays {
        let difference = difference_over(&mut overlay, misfit, limit.min(best.0));
        if difference < best.0 {
            best = (difference, overlay);
        }
    }
    best
}

/// The difference in shade and colour, if both pictures are blank.
#[inline(always)]
fn difference_if_blank(overlay: &Overlay) -> Option<f32> {
    let luma = overlay.luma::<LUMA, SIDE>();
    for grain in grain(&luma) {
        if !Patches::new(&[grain; 2]).is_blank() {
            return None;
        }
    }
    Some(
        BLANK
            .max(mean_gap(&luma) / SHADE)
            .max(color_distance(overlay) / COLOR),
    )
}

/// The worst difference, or the first that is found to exceed `limit`.
#[inline(always)]
fn difference_over(overlay: &mut Overlay, rough_misfit: f32, limit: f32) -> f32 {
    let mut worst = rough_misfit / ROUGH_OUTLINE;
    if worst <= limit {
        worst = worst.max(overlay.settle::<16, 24>() / OUTLINE);
    }
    if worst > limit {
        return worst;
    }
    worst = worst.max(overlay.settle::<LUMA, SIDE>() / OUTLINE);
    let luma = overlay.luma::<LUMA, SIDE>();
    let grain = grain(&luma);
    let patches = Patches::new(&grain);
    let [one, other] = [grain[0].as_flattened(), grain[1].as_flattened()];
    let correlation = dot(one, other) / (dot(one, one) * dot(other, other)).sqrt().max(1e-12);
    let side = overlay.thumbnails[0].side.min(overlay.thumbnails[1].side);
    let blocks = (BLOCKS / side).clamp(0.15 * LEVEL, LEVEL).powi(2);
    let tone_gap = overlay.is_uncut().then(|| mean_gap(&luma));
    let is_plain_copy = tone_gap.is_some_and(|gap| gap < SAME_TONE);
    let is_retoned = tone_gap.is_some_and(|gap| gap > OTHER_TONE);
    let differences = [
        color_distance(overlay) / COLOR,
        (1.0 - correlation) / GRAIN,
        patches.mismatch(blocks)
            / if is_retoned {
                CLIPPED_PATCH_GRAIN
            } else {
                PATCH_GRAIN
            },
        if is_plain_copy {
            patches.worst_spot(blocks)
        } else {
            0.0
        },
        if patches.is_blank() { BLANK } else { 0.0 },
    ];
    differences.into_iter().fold(worst, f32::max)
}

/// The mixed second derivative, `∂²/∂x∂y`, away from the edges. Margins, rules, banners, lines of
/// print and uneven light all vanish in it, which leaves what a page says and not its layout.
#[inline(always)]
fn grain(windows: &[Square<SIDE>; 2]) -> [Square<SIDE>; 2] {
    let mut grains = [[[0.0; SIDE]; SIDE]; 2];
    for (grain, luma) in grains.iter_mut().zip(windows) {
        for y in 1..SIDE - 2 {
            for x in 1..SIDE - 2 {
                grain[y][x] = luma[y][x] - luma[y][x + 1] - luma[y + 1][x] + luma[y + 1][x + 1];
            }
        }
    }
    grains
}

/// The mean squares of two grains in each patch, once their contrast there is evened out.
struct Patches {
    /// Of both together.
    energies: [f32; PATCHES * PATCHES],
    /// Of their difference.
    errors: [f32; PATCHES * PATCHES],
    /// Of the fainter.
    faintest: [f32; PATCHES * PATCHES],
}

impl Patches {
    #[inline(always)]
    fn new([one, other]: &[Square<SIDE>; 2]) -> Self {
        let (first, second, both) = (means(one, one), means(other, other), means(one, other));
        let mut patches = Self {
            energies: both,
            errors: both,
            faintest: both,
        };
        for at in 0..both.len() {
            // Brightening raises contrast in the shadows and lowers it in the highlights.
            let gain = ((second[at] + 1e-12) / (first[at] + 1e-12))
                .sqrt()
                .clamp(0.5, 2.0);
            patches.energies[at] = gain * first[at] + second[at] / gain;
            patches.errors[at] = (patches.energies[at] - 2.0 * both[at]).max(0.0);
            patches.faintest[at] = first[at].min(second[at]);
        }
        patches
    }

    fn is_blank(&self) -> bool {
        self.faintest
            .iter()
            .filter(|&&energy| energy > FAINTEST_GRAIN.powi(2))
            .count()
            < 4
    }

    /// The error that this share of the patches stay under: the noise of compression.
    fn noise(&self, share: f32) -> f32 {
        let mut errors = self.errors;
        let rank = (errors.len() as f32 * share) as usize;
        *errors.select_nth_unstable_by(rank, f32::total_cmp).1
    }

    /// The root mean square of error over energy. Every patch above the noise counts alike, so a
    /// bold letterhead does not outvote the faint print below it.
    fn mismatch(&self, blocks: f32) -> f32 {
        let mean_energy = self.energies.iter().sum::<f32>() / self.energies.len() as f32;
        let floor = blocks + 10.0 * self.noise(0.25) + 0.002 * mean_energy;
        let (mut squares, mut count) = (0.0, 1e-6);
        for (energy, error) in self.energies.iter().zip(self.errors) {
            squares += (error / (energy + floor)).powi(2);
            count += energy / (energy + floor);
        }
        (squares / count).sqrt()
    }

    /// The error of the worst patch, in tolerances. Resizing and compressing spread their noise, so
    /// a difference in one spot is a change: another name on the same letter.
    fn worst_spot(&self, blocks: f32) -> f32 {
        let floor = blocks + 12.0 * self.noise(0.5);
        let patches = self.energies.iter().zip(self.errors);
        patches
            .map(|(energy, error)| error / (floor + 0.008 * energy))
            .fold(0.0, f32::max)
            .sqrt()
    }
}

/// The mean product of two planes in each patch.
#[inline(always)]
fn means(one: &Square<SIDE>, other: &Square<SIDE>) -> [f32; PATCHES * PATCHES] {
    let mut cells = [[0.0; PATCHES + 1]; PATCHES + 1];
    for (band, cells) in cells.iter_mut().enumerate() {
        let mut sums = [0.0; SIDE];
        for y in 4 * band..4 * band + 4 {
            for x in 0..SIDE {
                sums[x] += one[y][x] * other[y][x];
            }
        }
        for (cell, sums) in cells.iter_mut().zip(sums.as_chunks::<4>().0) {
            *cell = sums.iter().sum::<f32>() / 64.0;
        }
    }
    std::array::from_fn(|at| {
        let (y, x) = (at / PATCHES, at % PATCHES);
        cells[y][x] + cells[y][x + 1] + cells[y + 1][x] + cells[y + 1][x + 1]
    })
}

#[inline(always)]
fn mean_gap([one, other]: &[Square<SIDE>; 2]) -> f32 {
    let gap = sum_pairs(one.as_flattened(), other.as_flattened(), |one, other| {
        (one - other).abs()
    });
    gap / (SIDE * SIDE) as f32
}

/// How far apart the colours are, whatever their brightness. The fourth power lets a small object
/// in another colour count.
#[inline(always)]
fn color_distance(overlay: &Overlay) -> f32 {
    let mut colors = [[[0.0; 2]; 64]; 2];
    for (picture, colors) in colors.iter_mut().enumerate() {
        let (thumbnail, [across, down]) = (
            overlay.thumbnails[picture],
            overlay.axes::<CHROMA, 8>(picture),
        );
        let luma = draw(&thumbnail.luma, &across, &down);
        for (channel, chroma) in thumbnail.chroma.iter().enumerate() {
            let chroma = draw(chroma, &across, &down);
            for (at, color) in colors.iter_mut().enumerate() {
                color[channel] = over_brightness(chroma[at / 8][at % 8], luma[at / 8][at % 8]);
            }
        }
    }
    let square = |(one, other): (&[f32; 2], &[f32; 2])| {
        (one[0] - other[0]).powi(2) + (one[1] - other[1]).powi(2)
    };
    let fourths: f32 = colors[0]
        .iter()
        .zip(&colors[1])
        .map(|pair| square(pair).powi(2))
        .sum();
    (fourths / 64.0).sqrt().sqrt()
}

/// Chroma that hardly changes with exposure, and is small where it is too dark to see.
#[inline(always)]
pub(crate) fn over_brightness(chroma: f32, luma: f32) -> f32 {
    chroma / (luma.max(0.0) + 0.15)
}
