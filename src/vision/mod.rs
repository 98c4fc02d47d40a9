//! Colour spaces, wavelet, morphology and k-means, as pure functions on arrays.
//!
//! A plane is an `Array2<f32>` indexed by row, then column. The inner loops run over whole rows and
//! never fuse or reorder arithmetic, so every CPU gives the same bits, whichever SIMD width it has.

#[cfg(feature = "eval")]
pub(crate) mod axes;
pub(crate) mod color;
pub(crate) mod cosines;
pub(crate) mod extent;
pub(crate) mod kmeans;
pub(crate) mod morphology;
pub(crate) mod wavelet;
pub(crate) mod window;

/// Compiles an expression once for each SIMD level, and runs the best that this CPU has.
///
/// Only code that is inlined into the expression gains, hence `#[inline(always)]` on row loops.
macro_rules! vectorized {
    ($work:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), _simd => $work)
    };
}
pub(crate) use vectorized;

/// Adding 2²³ rounds a float to an integer, and leaves that in the low bits. Unlike a cast, it
/// vectorises.
pub(crate) const ROUNDER: f32 = 8_388_608.0;

/// The nearest integer to a value of less than 2²² in magnitude, in a way that vectorises.
#[inline(always)]
pub(crate) fn round(value: f32) -> i32 {
    let middle = 1.5 * ROUNDER;
    ((value + middle).to_bits()).wrapping_sub(middle.to_bits()) as i32
}

/// The dot product, by running sums that vectorise.
#[inline(always)]
pub(crate) fn dot(one: &[f32], other: &[f32]) -> f32 {
    let ((one, one_rest), (other, other_rest)) = (one.as_chunks::<16>(), other.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (one, other) in one.iter().zip(other) {
        for lane in 0..16 {
            sums[lane] += one[lane] * other[lane];
        }
    }
    let rest = one_rest.iter().zip(other_rest).map(|(a, b)| a * b);
    sums.into_iter().chain(rest).sum()
}

/// The values of an array that was made in row order, as all of ours are.
pub(crate) fn flat<T>(plane: &ndarray::Array2<T>) -> &[T] {
    plane.as_slice().expect("planes are in row order")
}

/// Like [`flat`], for writing.
pub(crate) fn flat_mut<T>(plane: &mut ndarray::Array2<T>) -> &mut [T] {
    plane.as_slice_mut().expect("planes are in row order")
}
