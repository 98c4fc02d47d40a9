//! The YIQ colour space: equation (2.3) of Chuang 2005.

use image::RgbImage;
use ndarray::Array2;

use super::{flat_mut, vectorized};

/// The weights of red, green and blue in Y, I and Q.
pub(crate) const YIQ: [[f32; 3]; 3] = [
    [0.299, 0.587, 0.114],
    [0.596, -0.275, -0.321],
    [0.212, -0.523, 0.311],
];

/// The Y, I and Q planes of an image, with Y in 0…1.
pub(crate) fn yiq(image: &RgbImage) -> [Array2<f32>; 3] {
    let shape = (image.height() as usize, image.width() as usize);
    let mut planes = [(); 3].map(|()| Array2::zeros(shape));
    let [y, i, q] = planes.each_mut().map(flat_mut);
    vectorized!(convert(image.as_raw().as_chunks().0, y, i, q));
    planes
}

/// The Y plane alone.
pub(crate) fn luma(image: &RgbImage) -> Array2<f32> {
    let mut plane = Array2::zeros((image.height() as usize, image.width() as usize));
    let pixels = image.as_raw().as_chunks().0;
    vectorized!(
        for (y, pixel) in flat_mut(&mut plane).iter_mut().zip(pixels) {
            *y = mix(pixel, YIQ[0]);
        }
    );
    plane
}

#[inline(always)]
fn convert(pixels: &[[u8; 3]], y: &mut [f32], i: &mut [f32], q: &mut [f32]) {
    for (((pixel, y), i), q) in pixels.iter().zip(y).zip(i).zip(q) {
        (*y, *i, *q) = (mix(pixel, YIQ[0]), mix(pixel, YIQ[1]), mix(pixel, YIQ[2]));
    }
}

/// One channel of a pixel, given its row of [`YIQ`].
#[inline(always)]
pub(crate) fn mix(&[r, g, b]: &[u8; 3], [red, green, blue]: [f32; 3]) -> f32 {
    (red * f32::from(r) + green * f32::from(g) + blue * f32::from(b)) * (1.0 / 255.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_ntsc_values() {
        // From Python's `colorsys.rgb_to_yiq`, whose FCC constants differ in the second decimal.
        let cases = [
            ([255, 255, 255], [1.0, 0.0, 0.0]),
            ([255, 0, 0], [0.3, 0.599, 0.213]),
            ([0, 0, 255], [0.11, -0.3217, 0.3121]),
        ];
        for (rgb, expected) in cases {
            let planes = yiq(&RgbImage::from_pixel(37, 2, image::Rgb(rgb)));
            for (plane, expected) in planes.iter().zip(expected) {
                assert!(plane.iter().all(|value| (value - expected).abs() < 0.005));
            }
        }
    }
}
