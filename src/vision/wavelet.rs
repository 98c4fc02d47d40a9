//! The Cohen–Daubechies–Feauveau 9/7 wavelet, by lifting.
//!
//! The signal is mirrored about its first and last samples. Both filters have unit gain: the low
//! band of a constant is that constant, and the high band of `+1, −1, …` has magnitude 1.

use std::iter::zip;

use ndarray::Array2;

use super::{flat, flat_mut, vectorized};

/// The factors of the two predict and update pairs (Daubechies and Sweldens 1998).
const STEPS: [(f32, f32); 2] = [(-1.586_134_3, -0.052_980_118), (0.882_911_1, 0.443_506_87)];
/// The gain of the lifted low band on a constant.
const GAIN: f32 = 1.230_174_1;

/// One level of the transform. An odd side gives its extra sample to the low band, so a side of one
/// sample leaves the high bands empty.
pub(crate) struct Subbands {
    /// Low-pass both ways: the plane at half its size.
    pub ll: Array2<f32>,
    /// High-pass along the rows: upright edges.
    pub hl: Array2<f32>,
    /// High-pass down the columns: level edges.
    pub lh: Array2<f32>,
    /// High-pass both ways.
    pub hh: Array2<f32>,
}

impl Subbands {
    /// The three high bands: HL, LH and HH.
    pub fn details(&self) -> [&Array2<f32>; 3] {
        [&self.hl, &self.lh, &self.hh]
    }
}

/// Transforms a plane by one level. Transform the result's `ll` for the next.
pub(crate) fn transform(plane: &Array2<f32>) -> Subbands {
    let (height, width) = plane.dim();
    let mut bands = Subbands {
        ll: Array2::zeros((height.div_ceil(2), width.div_ceil(2))),
        hl: Array2::zeros((height.div_ceil(2), width / 2)),
        lh: Array2::zeros((height / 2, width.div_ceil(2))),
        hh: Array2::zeros((height / 2, width / 2)),
    };
    if width > 0 {
        vectorized!(split(flat(plane), width, &mut bands));
    }
    bands
}

#[inline(always)]
fn split(plane: &[f32], width: usize, bands: &mut Subbands) {
    let [ll, hl, lh, hh] =
        [&mut bands.ll, &mut bands.hl, &mut bands.lh, &mut bands.hh].map(flat_mut);
    let (lows, highs) = (width.div_ceil(2), width / 2);
    for (y, row) in plane.chunks_exact(width).enumerate() {
        let (low, high) = if y % 2 == 0 {
            (&mut *ll, &mut *hl)
        } else {
            (&mut *lh, &mut *hh)
        };
        let even = &mut low[y / 2 * lows..][..lows];
        let odd = &mut high[y / 2 * highs..][..highs];
        even[lows - 1] = row[2 * (lows - 1)];
        for (pair, (even, odd)) in zip(row.as_chunks::<2>().0, zip(&mut *even, &mut *odd)) {
            (*even, *odd) = (pair[0], pair[1]);
        }
        lift(even, odd, 1);
    }
    lift(ll, lh, lows);
    lift(hl, hh, highs);
}

/// Turns the even and odd samples of a signal into its low and high bands. A sample is `stride`
/// values long, so the same code filters one row, or every column at once.
#[inline(always)]
fn lift(even: &mut [f32], odd: &mut [f32], stride: usize) {
    if odd.is_empty() {
        return;
    }
    let (last_even, last_odd) = (even.len() - stride, odd.len() - stride);
    for (predict, update) in STEPS {
        let (inner, end) = odd.split_at_mut(last_even);
        add(inner, predict, even, &even[stride..]);
        add(end, predict, &even[last_even..], &even[last_even..]);

        let (start, rest) = even.split_at_mut(stride);
        let (inner, end) = rest.split_at_mut(last_odd);
        add(start, update, odd, odd);
        add(inner, update, odd, &odd[stride..]);
        add(end, update, &odd[last_odd..], &odd[last_odd..]);
    }
    for (band, gain) in [(even, 1.0 / GAIN), (odd, GAIN / 2.0)] {
        for value in band {
            *value *= gain;
        }
    }
}

#[inline(always)]
fn add(target: &mut [f32], factor: f32, before: &[f32], after: &[f32]) {
    for (target, (before, after)) in zip(target, zip(before, after)) {
        *target += factor * (before + after);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Made by `tests/suite/descriptors/wavelet.py`.
    const PYWAVELETS: &str = include_str!("../../tests/suite/descriptors/wavelet.json");

    #[test]
    fn agrees_with_pywavelets_on_odd_and_even_sizes() {
        let cases: Vec<[Vec<Vec<f32>>; 5]> = serde_json::from_str(PYWAVELETS).unwrap();
        assert_eq!(cases.len(), 5);
        for case in cases {
            let [plane, expected @ ..] = case.map(|rows| {
                Array2::from_shape_vec((rows.len(), rows[0].len()), rows.concat()).unwrap()
            });
            let Subbands { ll, hl, lh, hh } = transform(&plane);
            for (band, expected) in zip([ll, hl, lh, hh], expected) {
                assert_eq!(band.dim(), expected.dim());
                assert!(
                    zip(&band, &expected).all(|(a, b)| (a - b).abs() < 2e-4),
                    "{band} is not {expected}"
                );
            }
        }
    }

    #[test]
    fn a_constant_stays_in_the_low_band_at_any_size() {
        for shape in [(1, 1), (1, 9), (9, 1), (2, 2), (3, 70)] {
            let bands = transform(&Array2::from_elem(shape, 0.5));
            assert!(bands.ll.iter().all(|value| (value - 0.5).abs() < 1e-5));
            assert!(
                bands
                    .details()
                    .into_iter()
                    .flatten()
                    .all(|value| value.abs() < 1e-5)
            );
        }
    }
}
