//! Which numbers in a TIFF stand for black and for white.

use tiff::tags::Tag;

use super::chunk::Coding;
use crate::picture::decode::directory::Directory;
use crate::picture::error::Result;

/// The values of white that programs use when they keep a picture in floats or wide integers.
const USUAL_WHITES: [f64; 4] = [1.0, 255.0, 4095.0, 65535.0];

/// Gives every sample of a page to a function.
type Samples<'a> = &'a dyn Fn(&mut dyn FnMut(f64)) -> Result<()>;

/// Stretches a page's samples to 16 bits.
#[derive(Clone, Copy)]
pub(super) struct Levels {
    scale: f64,
    offset: f64,
}

impl Levels {
    /// The range of the samples' type, unless the page plainly fills a smaller one. Only a page for
    /// which that is in doubt has its `samples` looked at.
    pub fn of(page: &Directory, coding: &Coding, samples: Samples) -> Result<Self> {
        if coding.is_float() {
            return Ok(Self::white_at(white_of_floats(samples)?));
        }
        // The tag may also just report the brightest pixel, or be left over from an 8-bit version.
        let stated = page.numbers(Tag::MaxSampleValue).max().filter(|max| {
            let bits = max.trailing_ones();
            bits == max.count_ones() && (8..coding.bits as u32).contains(&bits)
        });
        let mut whites = Vec::from_iter(stated.map(|max| max as f64));
        if coding.bits > 16 {
            whites.extend(&USUAL_WHITES[1..]);
        }
        let mut brightest = 0f64;
        if !whites.is_empty() {
            samples(&mut |sample| brightest = brightest.max(sample.abs()))?;
        }
        let white = whites.into_iter().find(|&white| brightest <= white);
        Ok(white.map_or_else(|| Self::of_type(coding), Self::white_at))
    }

    fn white_at(white: f64) -> Self {
        Self {
            scale: 65535.0 / white,
            offset: 0.5,
        }
    }

    fn of_type(coding: &Coding) -> Self {
        let values = 2f64.powi(coding.bits as i32);
        let (scale, rounding) = match coding.bits {
            ..=16 => (65535.0 / (values - 1.0), 0.5),
            _ => (65536.0 / values, 0.0),
        };
        let below_zero = if coding.is_signed() {
            values / 2.0
        } else {
            0.0
        };
        Self {
            scale,
            offset: below_zero * scale + rounding,
        }
    }

    pub fn stretch(self, sample: f64) -> u16 {
        (sample * self.scale + self.offset) as u16
    }
}

/// The least usual white that most samples above zero do not far exceed. The brightest sample cannot
/// decide, as the highlights of a high dynamic range lie far above white.
fn white_of_floats(samples: Samples) -> Result<f64> {
    let (mut lit, mut above) = (0u64, [0u64; USUAL_WHITES.len()]);
    samples(&mut |sample| {
        lit += u64::from(sample > 0.0);
        for (count, white) in above.iter_mut().zip(USUAL_WHITES) {
            *count += u64::from(sample > 2.0 * white);
        }
    })?;
    let fitting = above.iter().position(|&count| 2 * count <= lit);
    Ok(USUAL_WHITES[fitting.unwrap_or(USUAL_WHITES.len() - 1)])
}
