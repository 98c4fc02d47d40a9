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

/// The values of an array that was made in row order, as all of ours are.
pub(crate) fn flat<T>(plane: &ndarray::Array2<T>) -> &[T] {
    plane.as_slice().expect("planes are in row order")
}

/// Like [`flat`], for writing.
pub(crate) fn flat_mut<T>(plane: &mut ndarray::Array2<T>) -> &mut [T] {
    plane.as_slice_mut().expect("planes are in row order")
}
