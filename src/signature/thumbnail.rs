//! A blurred miniature of a picture, and its bytes. It is what tells a copy from a look-alike.

use super::record::float;
use crate::vision::cosines::Square;

/// The cosines kept along each side, of luma and of chroma.
pub(crate) const LUMA: usize = 24;
pub(crate) const CHROMA: usize = 6;

/// The side, a scale, then one byte a coefficient.
pub(super) const LEN: usize = 8 + LUMA * LUMA + 2 * CHROMA * CHROMA;

/// No picture's weighted coefficient comes near this.
const LARGEST_SCALE: f32 = 1e3;

/// The lowest cosine coefficients of a picture's YIQ planes, whose values run from 0 to 1.
pub(crate) struct Thumbnail {
    /// The square root of the picture's area in pixels.
    pub side: f32,
    pub luma: Square<LUMA>,
    pub chroma: [Square<CHROMA>; 2],
}

impl Thumbnail {
    /// A byte is the signed square root of a weighted coefficient, so that faint print keeps its
    /// shape beside a black banner.
    pub(super) fn write(&self, out: &mut Vec<u8>) {
        let [i, q] = &self.chroma;
        let values = || weighted(&self.luma).chain(weighted(i)).chain(weighted(q));
        let scale = values().fold(0.0, |peak, value| value.abs().max(peak)) / (127.0 * 127.0);
        out.extend([self.side, scale].into_iter().flat_map(f32::to_le_bytes));
        // With a scale of 0 the quotient is NaN, which the cast turns into code 0.
        let code = |value: f32| ((value.abs() / scale).sqrt() + 0.5).copysign(value) as i8 as u8;
        out.extend(values().map(code));
    }

    #[inline(always)]
    pub fn read(row: &[u8]) -> Self {
        let scale = float(row, 4);
        let (luma, chroma) = row[8..LEN].split_at(LUMA * LUMA);
        let (i, q) = chroma.split_at(CHROMA * CHROMA);
        Self {
            side: float(row, 0),
            luma: plane(luma, scale),
            chroma: [plane(i, scale), plane(q, scale)],
        }
    }
}

/// Coefficients shrink about as `1 / uv`, which the weights undo.
fn weighted<const K: usize>(plane: &Square<K>) -> impl Iterator<Item = f32> {
    let weight = |at: usize| ((at / K + 1) * (at % K + 1)) as f32;
    (plane.as_flattened().iter().enumerate()).map(move |(at, value)| value * weight(at))
}

#[inline(always)]
fn plane<const K: usize>(codes: &[u8], scale: f32) -> Square<K> {
    let mut plane = [[0.0; K]; K];
    for (v, (row, codes)) in plane.iter_mut().zip(codes.as_chunks::<K>().0).enumerate() {
        let scale = scale / (v + 1) as f32;
        for u in 0..K {
            let code = f32::from(codes[u] as i8);
            row[u] = code * code.abs() * scale * (1.0 / (u + 1) as f32);
        }
    }
    plane
}

/// Whether a row from outside holds numbers that a picture could have given.
pub(crate) fn is_sound(row: &[u8]) -> bool {
    float(row, 0) >= 1.0 && (0.0..=LARGEST_SCALE).contains(&float(row, 4))
}
