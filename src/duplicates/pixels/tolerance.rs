//! Is an error the noise of copying, or a change?
//!
//! Resizing and compressing leave errors wherever there is contrast, in proportion to it. A change,
//! such as another digit, is an error in one place that is far above those in the rest of the picture.

use super::errors::Cell;

/// What copying may do to one channel. Shares are of a cell's contrast with `flat` added.
pub(super) struct Channel {
    /// In levels. Flat parts have some noise too.
    flat: f32,
    /// The least contrast of a cell that shows what the noise is.
    detail: f32,
    /// The share that is tolerated where there is no noise at all, and where there is much.
    least: f32,
    most: f32,
    /// More noise than this share is not from copying: the pictures differ all over.
    noisiest: f32,
}

pub(super) const LUMA: Channel = Channel {
    flat: 60.0,
    detail: 20.0,
    least: 0.04,
    most: 0.5,
    noisiest: 0.16,
};
/// JPEG keeps colour far more coarsely.
pub(super) const CHROMA: Channel = Channel {
    flat: 25.0,
    detail: 4.0,
    least: 0.16,
    most: 0.6,
    noisiest: 0.4,
};

/// The noise is the error that this share of the cells stay under, and an error may be this many times as large.
const QUANTILE: f32 = 0.9;
const TIMES_NOISE: f32 = 2.5;
/// In levels.
const MOST_RINGING: f32 = 16.0;
/// A tone curve fits only roughly. Each level by which it moves the tones adds this share.
const PER_LEVEL_OF_TONE: f32 = 0.005;

/// The largest error that a cell of one pair may have.
pub(super) struct Tolerance {
    channel: &'static Channel,
    noise: f32,
    share: f32,
    /// In levels: the noise beside detail, which JPEG spreads to flat cells too, and that of all cells.
    ringing: f32,
    levels: f32,
}

impl Tolerance {
    /// `tone` is the [strength](super::tone::ToneCurve::strength) of the curve that was applied.
    pub fn new(channel: &'static Channel, cells: &[Cell], tone: f32) -> Self {
        let detailed = cells.iter().filter(|cell| cell.contrast >= channel.detail);
        let shares = detailed
            .clone()
            .map(|cell| cell.peak / (cell.contrast + channel.flat));
        let noise = quantile(shares);
        let least = channel.least + PER_LEVEL_OF_TONE * tone;
        Self {
            channel,
            noise,
            share: (least + TIMES_NOISE * noise).min(channel.most),
            ringing: (2.0 * quantile(detailed.map(|cell| cell.peak))).min(MOST_RINGING),
            levels: 2.0 * least * channel.flat
                + 2.0 * TIMES_NOISE * quantile(cells.iter().map(|cell| cell.peak)),
        }
    }

    pub fn of(&self, cell: &Cell) -> f32 {
        // Where a few words are all the detail, their change would pass for its noise.
        let on_plain_ground = self.levels + 0.7 * self.channel.most * cell.contrast;
        (self.share * (cell.contrast + self.channel.flat))
            .max(self.ringing)
            .min(on_plain_ground)
    }

    /// Whether the pictures differ all over, as they do once one is resized or compressed anew.
    pub fn is_noisy(&self) -> bool {
        self.noise > 0.1 * self.channel.least
    }

    /// The largest error, in tolerances.
    pub fn worst(&self, cells: &[Cell]) -> f32 {
        cells
            .iter()
            .map(|cell| cell.peak / self.of(cell))
            .fold(0.0, f32::max)
    }

    pub fn admits(&self, cells: &[Cell]) -> bool {
        self.noise <= self.channel.noisiest && self.worst(cells) <= 1.0
    }
}

fn quantile(errors: impl Iterator<Item = f32>) -> f32 {
    let mut errors = Vec::from_iter(errors);
    if errors.is_empty() {
        return 0.0;
    }
    let rank = ((errors.len() - 1) as f32 * QUANTILE) as usize;
    *errors.select_nth_unstable_by(rank, f32::total_cmp).1
}

/// Whether the colours are the same on the whole. Noise has no mean, and another hue has.
pub(super) fn is_same_color(channels: &[Vec<Cell>; 2], tone: f32) -> bool {
    const LEVELS: f32 = 2.6;
    const PER_LEVEL_OF_TONE: f32 = 0.07;
    let squares: f32 = channels
        .iter()
        .flatten()
        .map(|cell| cell.bias * cell.bias)
        .sum();
    squares <= channels[0].len() as f32 * (LEVELS + PER_LEVEL_OF_TONE * tone).powi(2)
}
