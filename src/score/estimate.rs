//! A rough guess at how alike two images are: the cosine between their gists.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u8x16, u8x64, u16x32};

use super::ImageQuery;
use super::kernel::Backend;
use crate::signature::gist::{self, MIDDLE, PIECE};

/// The images that are estimated together.
pub(crate) const RUN: usize = 32;

/// One query's gist. Estimates are sums of its codes times an image's levels, which wrap around on
/// the way but end within 16 bits.
#[derive(Debug)]
pub(crate) struct Estimator {
    backend: Backend,
    /// For each piece of a gist, what to multiply its words by once shifted by 0, 4, 8 and 12 bits.
    /// Each takes back what the one before added for the higher levels, so none needs masking.
    factors: Vec<[[u16; 32]; 4]>,
    /// What makes the least possible sum 0.
    offset: u16,
    /// The estimates that stand for a cosine of 0, and for a rise of 1.
    zero: f32,
    unit: f32,
}

impl Estimator {
    /// There is none for a query that wants nothing, or for a metric without gists.
    pub fn new(query: &ImageQuery) -> Option<Self> {
        let (example, len) = (query.wanted.as_ref()?, gist::len(&query.metric));
        let weights = example.weights.iter().copied();
        let direction = gist::direction(&query.metric, &example.vectors, weights);
        let total = Some(direction.iter().map(|value| value.abs()).sum::<f32>());
        let scale = f32::from(u16::MAX / 16) / total.filter(|&total| total > 0.5)?;
        let codes = Vec::from_iter(direction.iter().map(|value| (value * scale) as i16));

        let factor = |piece: &[i16], shift: usize, lane: usize| {
            let at = lane % 8 * 4 + shift;
            let earlier = if shift == 0 { 0 } else { piece[at - 1] };
            piece[at].wrapping_sub(earlier.wrapping_mul(16)) as u16
        };
        let factors = codes.chunks(2 * PIECE).map(|piece| {
            std::array::from_fn(|shift| std::array::from_fn(|lane| factor(piece, shift, lane)))
        });
        let offset = codes.iter().map(|&code| 15 * code.min(0).unsigned_abs());
        let offset = offset.sum::<u16>();
        Some(Self {
            backend: query.backend,
            factors: factors.collect(),
            offset,
            zero: f32::from(offset) + MIDDLE * f32::from(codes.iter().sum::<i16>()),
            unit: scale * gist::radius(len),
        })
    }

    /// The estimated cosine of one image.
    pub fn cosine(&self, gist: &[u8]) -> f32 {
        let mut sum = self.offset;
        for (piece, factors) in gist.chunks(PIECE).zip(&self.factors) {
            for (lane, &word) in piece.as_chunks().0.iter().enumerate() {
                for (shift, factors) in factors.iter().enumerate() {
                    let levels = u16::from_le_bytes(word) >> (4 * shift);
                    sum = sum.wrapping_add(levels.wrapping_mul(factors[lane]));
                }
            }
        }
        (f32::from(sum) - self.zero) / self.unit
    }

    /// Sets a bit in `masks` for each image whose estimated cosine is at least `least`. `gists`
    /// holds a whole [`RUN`] for each mask.
    pub fn select(&self, gists: &[u8], least: f32, masks: &mut [u32]) {
        let least = least.mul_add(self.unit, self.zero) as u16;
        dispatch!(self.backend.level(), simd => match &self.factors[..] {
            // With a known length, the factors stay in registers.
            [only] => self.select_with(simd, std::slice::from_ref(only), gists, least, masks),
            all => self.select_with(simd, all, gists, least, masks),
        });
    }

    #[inline(always)]
    fn select_with<S: Simd>(
        &self,
        simd: S,
        factors: &[[[u16; 32]; 4]],
        gists: &[u8],
        least: u16,
        masks: &mut [u32],
    ) {
        let len = factors.len() * PIECE;
        for (run, mask) in gists.chunks_exact(RUN * len).zip(masks) {
            // A register holds a piece of four images, in eight words each.
            let mut sums = [u16x32::splat(simd, 0); RUN / 4];
            for (sum, four) in sums.iter_mut().zip(run.chunks_exact(4 * len)) {
                for (piece, factors) in factors.iter().enumerate() {
                    let words: u16x32<S> = load_pieces(simd, &four[piece * PIECE..], len).bitcast();
                    for (shift, factors) in (0..).zip(factors) {
                        *sum += (words >> (4 * shift)) * u16x32::load_array_ref(simd, factors);
                    }
                }
            }
            let [a, b, c, d, e, f, g, h] = sums;
            let estimates = sum_pairs(
                sum_pairs(sum_pairs(a, b), sum_pairs(c, d)),
                sum_pairs(sum_pairs(e, f), sum_pairs(g, h)),
            );
            *mask = (estimates + self.offset).simd_ge(least).to_bitmask() as u32;
        }
    }
}

#[inline(always)]
fn load_pieces<S: Simd>(simd: S, bytes: &[u8], stride: usize) -> u8x64<S> {
    if stride == PIECE {
        return u8x64::from_slice(simd, &bytes[..4 * PIECE]);
    }
    let a = u8x16::from_slice(simd, &bytes[..PIECE]);
    let b = u8x16::from_slice(simd, &bytes[stride..][..PIECE]);
    let c = u8x16::from_slice(simd, &bytes[2 * stride..][..PIECE]);
    let d = u8x16::from_slice(simd, &bytes[3 * stride..][..PIECE]);
    a.combine(b).combine(c.combine(d))
}

#[inline(always)]
fn sum_pairs<S: Simd>(one: u16x32<S>, other: u16x32<S>) -> u16x32<S> {
    one.unzip_low(other) + one.unzip_high(other)
}
