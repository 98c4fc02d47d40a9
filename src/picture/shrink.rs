//! Reducing a picture's height while its rows arrive, so that the whole is never in memory.
//!
//! This is the vertical pass of [`resample`](super::pixels::resample), which needs all rows at once.
//! Signatures depend on the two agreeing to the bit, so the weights have the same fixed-point form.

use std::collections::VecDeque;
use std::ops::Range;

use fearless_simd::{Level, dispatch};

/// The most rows of the output that one row of the input counts towards.
pub(super) const OPEN_ROWS: u64 = 6;

pub(super) struct Shrinker {
    /// For each output row still to come, the first input row that it needs and the weights from there.
    taps: VecDeque<(u32, Vec<i16>)>,
    /// The weights of an output row add up to 1 shifted left by this.
    precision: u32,
    /// The sums of the output rows that have begun.
    sums: VecDeque<Vec<i32>>,
}

impl Shrinker {
    /// Makes `height` rows out of the `part` of a picture that has `rows`.
    pub fn new(rows: u32, part: Range<u32>, height: u32) -> Self {
        let step = part.len() as f64 / f64::from(height);
        let stretch = step.max(1.0);
        let exact = Vec::from_iter((0..height).map(|row| {
            let centre = f64::from(part.start) + (f64::from(row) + 0.5) * step;
            let first = (centre - 2.0 * stretch) as u32;
            let end = rows.min((centre + 2.0 * stretch).ceil() as u32);
            let weight = |y| catmull_rom((f64::from(y) - (centre - 0.5)) * stretch.recip());
            let sum: f64 = (first..end).map(weight).sum();
            (first, Vec::from_iter((first..end).map(|y| weight(y) / sum)))
        }));
        let fixed = |weight: f64, precision: u32| (weight * f64::from(1 << precision)).round();
        let largest = (exact.iter().flat_map(|taps| &taps.1)).fold(0.0, |a, &b| f64::max(a, b));
        // A weight has to fit 16 bits, and a sum of weighted bytes 32.
        let fits = |&precision: &u32| fixed(largest, precision) <= f64::from(i16::MAX);
        let precision = (1..=21).rfind(fits).unwrap_or(1);
        let taps = exact.into_iter().map(|(first, weights)| {
            let weights = weights.iter().map(|&it| fixed(it, precision) as i16);
            (first, weights.collect())
        });
        Self {
            taps: taps.collect(),
            precision,
            sums: VecDeque::new(),
        }
    }

    /// Takes row `y`, which follows the last one given, and appends the rows that it completes.
    pub fn add(&mut self, y: u32, row: &[u8], output: &mut Vec<u8>) {
        let begun = self.taps.iter().take_while(|taps| taps.0 <= y).count();
        let half = 1 << (self.precision - 1);
        self.sums.resize_with(begun, || vec![half; row.len()]);
        for ((first, weights), sums) in self.taps.iter().zip(&mut self.sums) {
            let weight = weights[(y - first) as usize];
            dispatch!(Level::new(), _simd => add_weighted(sums, row, weight));
        }
        let is_done =
            |(first, weights): &mut (u32, Vec<i16>)| *first + weights.len() as u32 == y + 1;
        while self.taps.pop_front_if(is_done).is_some() {
            let sums = self.sums.pop_front().unwrap_or_default();
            output.extend(
                sums.iter()
                    .map(|sum| (sum >> self.precision).clamp(0, 255) as u8),
            );
        }
    }
}

#[inline(always)]
fn add_weighted(sums: &mut [i32], row: &[u8], weight: i16) {
    for (sum, &sample) in sums.iter_mut().zip(row) {
        *sum = sum.wrapping_add(i32::from(weight).wrapping_mul(sample.into()));
    }
}

/// The cubic kernel of Keys (1981), with a = −½.
fn catmull_rom(distance: f64) -> f64 {
    match distance.abs() {
        x @ ..1.0 => (1.5 * x - 2.5) * x * x + 1.0,
        x @ ..2.0 => -0.5 * (((x - 5.0) * x + 8.0) * x - 4.0),
        _ => 0.0,
    }
}
