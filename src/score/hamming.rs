//! The Hamming distance between binary codes: a rough and quick guess at how unlike two images are.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u8x16, u8x64, u32x16, u64x8};

use super::ImageQuery;
use super::binary_code::{self, PIECE};
use super::kernel::Backend;

/// A value of the query under this part of their mean magnitude is too near 0 for its sign to count.
const DOUBT: f32 = 0.5;

/// The binary code of a query, without the bits that it is unsure of.
#[derive(Debug)]
pub(crate) struct QueryCode {
    backend: Backend,
    words: Vec<Word>,
    /// How many bits count, and the shift that brings that many under 255.
    bits: u32,
    shift: u32,
}

#[derive(Debug, Clone, Copy)]
struct Word {
    signs: u64,
    /// The bits that count.
    sure: u64,
}

impl QueryCode {
    /// There is none for a metric without binary codes, or for a query with other sources or unliked
    /// images, of which a code knows nothing.
    pub fn new(query: &ImageQuery) -> Option<Self> {
        let example = query
            .wanted
            .as_ref()
            .filter(|_| query.fused.is_none() && query.unwanted.is_empty())?;
        let values = binary_code::values(&query.metric, &example.vectors, |at| example.weights[at]);
        let magnitudes = values
            .iter()
            .map(|value| value.abs())
            .filter(|&value| value > 0.0);
        let doubt = DOUBT * magnitudes.clone().sum::<f32>() / magnitudes.count() as f32;
        let signs = binary_code::pack(&values, |value| value > 0.0);
        let sure = binary_code::pack(&values, |value| value.abs() > doubt);
        let words = Vec::from_iter(signs.zip(sure).map(|(signs, sure)| Word { signs, sure }));
        let bits: u32 = words.iter().map(|word| word.sure.count_ones()).sum();
        (bits > 0).then(|| Self {
            backend: query.backend,
            words,
            bits,
            shift: (bits / 255).checked_ilog2().map_or(0, |log| log + 1),
        })
    }

    /// About how far the distances of unrelated images spread.
    pub fn noise(&self) -> f32 {
        (self.bits as f32).sqrt() / 2.0 / (1 << self.shift) as f32
    }

    /// The number of bits in which `code` differs, scaled down if that could reach 255.
    #[inline(always)]
    fn distance(&self, code: &[u8]) -> u8 {
        let mut sum = 0;
        for (word, &bits) in self.words.iter().zip(code.as_chunks().0) {
            sum += ((word.signs ^ u64::from_le_bytes(bits)) & word.sure).count_ones();
        }
        (sum >> self.shift) as u8
    }

    /// The distance of one image's code among `codes`.
    #[inline(always)]
    pub fn distance_of(&self, codes: &[u8], image: u32) -> u8 {
        let len = 8 * self.words.len();
        self.distance(&codes[image as usize * len..][..len])
    }

    /// Adds the distance of each image of `runs` to `out`.
    pub fn distances(&self, codes: &[u8], runs: &[Range<u32>], out: &mut Vec<u8>) {
        dispatch!(self.backend.level(), simd => self.distances_with(simd, codes, runs, out));
    }

    #[inline(always)]
    fn distances_with<S: Simd>(
        &self,
        simd: S,
        codes: &[u8],
        runs: &[Range<u32>],
        out: &mut Vec<u8>,
    ) {
        for run in runs {
            let (mut start, end) = (run.start as usize, run.end as usize);
            if let [low, high] = self.words[..] {
                for block in codes[start * PIECE..end * PIECE].as_chunks().0 {
                    out.extend_from_slice(sixteen(simd, [low, high], block).as_slice());
                    start += 16;
                }
            }
            for image in start..end {
                out.push(self.distance_of(codes, image as u32));
            }
        }
    }
}

/// The distances of sixteen codes of one piece each, as the default descriptor's are.
#[inline(always)]
fn sixteen<S: Simd>(simd: S, [low, high]: [Word; 2], codes: &[u8; 16 * PIECE]) -> u8x16<S> {
    let signs = u64x8::block_splat([low.signs.to_le(), high.signs.to_le()].simd_into(simd));
    let sure = u64x8::block_splat([low.sure.to_le(), high.sure.to_le()].simd_into(simd));
    let mut counts = [u32x16::splat(simd, 0); 4];
    for (counts, four) in counts.iter_mut().zip(codes.as_chunks().0) {
        let bits: u64x8<S> = u8x64::load_array_ref(simd, four).bitcast();
        let differing: u8x64<S> = ((bits ^ signs) & sure).bitcast();
        *counts = differing.count_ones().bitcast();
    }
    // Each byte has a count of its own, and no sum of them overflows it.
    let [a, b, c, d] = counts;
    let (one, other) = (
        a.unzip_low(b) + a.unzip_high(b),
        c.unzip_low(d) + c.unzip_high(d),
    );
    let (first, second) =
        (((one.unzip_low(other) + one.unzip_high(other)) * 0x0101_0101) >> 24).split();
    let (first, second) = first.saturating_narrow(second).split();
    first.saturating_narrow(second)
}
