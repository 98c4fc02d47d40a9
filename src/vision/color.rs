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

#[inline(always)]
fn convert(pixels: &[[u8; 3]], y: &mut [f32], i: &mut [f32], q: &mut [f32]) {
    for (((pixel, y), i), q) in pixels.iter().zip(y).zip(i).zip(q) {
        let (r, g, b) = (
            f32::from(pixel[0]),
            f32::from(pixel[1]),
            f32::from(pixel[2]),
        );
        let mix =
            |weights: [f32; 3]| (weights[0] * r + weights[1] * g + weights[2] * b) * (1.0 / 255.0);
        (*y, *i, *q) = (mix(YIQ[0]), mix(YIQ[1]), mix(YIQ[2]));
    }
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
