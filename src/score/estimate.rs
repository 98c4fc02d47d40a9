//! A rough guess at how unlike two images are: the bits in which their gists differ.

use fearless_simd::dispatch;

use super::ImageQuery;
use super::kernel::Backend;
use crate::signature::gist::{self, PIECE};

/// The images that are estimated together.
pub(crate) const RUN: usize = 32;

/// A value of the query under this part of their mean magnitude is too near 0 for its sign to count.
const DOUBT: f32 = 0.5;

/// One query's gist.
#[derive(Debug)]
pub(crate) struct Estimator {
    backend: Backend,
    words: Vec<Word>,
}

#[derive(Debug, Clone, Copy)]
struct Word {
    signs: u64,
    /// The bits that count.
    sure: u64,
}

impl Estimator {
    /// There is none for a metric without gists, for a query that wants nothing, or for a fused one,
    /// whose other sources a gist knows nothing of.
    pub fn new(query: &ImageQuery) -> Option<Self> {
        let example = query.wanted.as_ref().filter(|_| query.fused.is_none())?;
        let values = gist::values(&query.metric, &example.vectors, |at| example.weights[at]);
        let magnitudes = values
            .iter()
            .map(|value| value.abs())
            .filter(|&value| value > 0.0);
        let doubt = DOUBT * magnitudes.clone().sum::<f32>() / magnitudes.count() as f32;
        let signs = gist::words(&values, |value| value > 0.0);
        let sure = gist::words(&values, |value| value.abs() > doubt);
        (doubt > 0.0).then(|| Self {
            backend: query.backend,
            words: signs
                .zip(sure)
                .map(|(signs, sure)| Word { signs, sure })
                .collect(),
        })
    }

    /// About how far the penalties of unrelated images spread.
    pub fn noise(&self) -> f32 {
        let bits = self.words.iter().map(|word| word.sure.count_ones());
        (bits.sum::<u32>() as f32).sqrt() / 2.0
    }

    /// The number of bits in which an image's gist differs.
    pub fn penalty(&self, gist: &[u8]) -> u32 {
        dispatch!(self.backend.level(), _simd => penalty(&self.words, gist))
    }

    /// Sets a bit in `masks` for each image whose penalty is at most `most`. `gists` holds a whole
    /// [`RUN`] for each mask.
    pub fn select(&self, gists: &[u8], most: u32, masks: &mut [u32]) {
        dispatch!(self.backend.level(), _simd => match <[_; PIECE / 8]>::try_from(&self.words[..]) {
            // With a known length, the query stays in registers.
            Ok(words) => select(&words, gists, most, masks),
            Err(_) => select(&self.words, gists, most, masks),
        });
    }
}

#[inline(always)]
fn select(words: &[Word], gists: &[u8], most: u32, masks: &mut [u32]) {
    let len = 8 * words.len();
    for (run, mask) in gists.chunks_exact(RUN * len).zip(masks) {
        let mut passing = 0;
        for image in 0..RUN {
            passing |= u32::from(penalty(words, &run[image * len..][..len]) <= most) << image;
        }
        *mask = passing;
    }
}

#[inline(always)]
fn penalty(words: &[Word], gist: &[u8]) -> u32 {
    let mut sum = 0;
    for (word, &bits) in words.iter().zip(gist.as_chunks().0) {
        sum += ((word.signs ^ u64::from_le_bytes(bits)) & word.sure).count_ones();
    }
    sum
}
