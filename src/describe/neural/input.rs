//! Pixels as a network takes them.

use image::RgbImage;
use ndarray::Array3;

/// The mean of red, green and blue over ImageNet, on a scale of 0 to 1.
pub(super) const IMAGENET_MEAN: [f32; 3] = [0.485, 0.456, 0.406];
/// Their standard deviations.
pub(super) const IMAGENET_STD: [f32; 3] = [0.229, 0.224, 0.225];

/// `(value / 255 − mean) / std`, by row, column and channel.
pub(super) fn normalised(image: &RgbImage, mean: [f32; 3], std: [f32; 3]) -> Array3<f32> {
    let tables: [[f32; 256]; 3] = std::array::from_fn(|channel| {
        std::array::from_fn(|value| (value as f32 / 255.0 - mean[channel]) / std[channel])
    });
    let pixels: Vec<[f32; 3]> = (image.pixels())
        .map(|pixel| std::array::from_fn(|channel| tables[channel][usize::from(pixel[channel])]))
        .collect();
    let shape = (image.height() as usize, image.width() as usize, 3);
    Array3::from_shape_vec(shape, pixels.into_flattened()).expect("a pixel has three values")
}
