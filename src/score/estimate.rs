//! A rough guess at how unlike two images are: the bits in which their gists differ.

use std::ops::Range;

use fearless_simd::dispatch;

use super::ImageQuery;
use super::kernel::Backend;
use crate::signature::gist::{self, PIECE};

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
    /// There is none for a metric without gists, or for a query with other sources or unliked
    /// images, of which a gist knows nothing.
    pub fn new(query: &ImageQuery) -> Option<Self> {
        let example = query
            .wanted
            .as_ref()
            .filter(|_| query.fused.is_none() && query.unwanted.is_empty())?;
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

    /// Calls `found` with each of `images` whose penalty, the number of bits in which its gist
    /// differs, is at most `most`.
    #[inline]
    pub fn select(
        &self,
        gists: &[u8],
        images: impl Iterator<Item = Range<u32>>,
        most: u32,
        found: impl FnMut(u32, u32),
    ) {
        dispatch!(self.backend.level(), _simd => match <[_; PIECE / 8]>::try_from(&self.words[..]) {
            // With a known length, the query stays in registers.
            Ok(words) => select(&words, gists, images, most, found),
            Err(_) => select(&self.words, gists, images, most, found),
        });
    }
}

#[inline(always)]
fn select(
    words: &[Word],
    gists: &[u8],
    images: impl Iterator<Item = Range<u32>>,
    most: u32,
    mut found: impl FnMut(u32, u32),
) {
    let len = 8 * words.len();
    let mut check = |image: u32, gist: &[u8]| {
        let penalty = penalty(words, gist);
        if penalty <= most {
            rarely();
            found(image, penalty);
        }
    };
    for images in images.filter(|images| !images.is_empty()) {
        let mut image = images.start;
        let mut fours =
            gists[image as usize * len..images.end as usize * len].chunks_exact(4 * len);
        for four in &mut fours {
            for at in 0..4 {
                check(image + at as u32, &four[at * len..][..len]);
            }
            image += 4;
        }
        for (image, gist) in (image..).zip(fours.remainder().chunks_exact(len)) {
            check(image, gist);
        }
    }
}

/// Keeps a branch out of the way of the loop around it.
#[cold]
#[inline(always)]
fn rarely() {}

#[inline(always)]
fn penalty(words: &[Word], gist: &[u8]) -> u32 {
    let mut sum = 0;
    for (word, &bits) in words.iter().zip(gist.as_chunks().0) {
        sum += ((word.signs ^ u64::from_le_bytes(bits)) & word.sure).count_ones();
    }
    sum
}
