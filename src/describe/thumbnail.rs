//! The thumbnail of a picture.

use image::RgbImage;
use ndarray::Array2;

use crate::signature::thumbnail::Thumbnail;
use crate::vision::color::YIQ;
use crate::vision::cosines::analyse;
use crate::vision::flat;

/// Chroma is taken from one pixel in this many, each way.
const CHROMA_STEP: usize = 5;

/// `luma` is the picture's, at any reduction that does not alias, and `original` its true size.
#[inline(always)]
pub(super) fn thumbnail(image: &RgbImage, luma: &Array2<f32>, original: (u32, u32)) -> Thumbnail {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let places = |length: usize| {
        let count = length.div_ceil(CHROMA_STEP);
        Vec::from_iter((0..count).map(|step| (2 * step + 1) * length / (2 * count)))
    };
    let (xs, ys) = (places(width), places(height));
    let pixels = image.as_raw().as_chunks::<3>().0;
    let chroma = |weights: [f32; 3]| {
        let [red, green, blue] = weights.map(|weight| weight / 255.0);
        let mut plane = Vec::with_capacity(xs.len() * ys.len());
        for y in &ys {
            plane.extend(xs.iter().map(|x| {
                let [r, g, b] = pixels[y * width + x].map(f32::from);
                red * r + green * g + blue * b
            }));
        }
        analyse(&plane, xs.len())
    };
    Thumbnail {
        side: (original.0 as f32 * original.1 as f32).sqrt(),
        luma: analyse(flat(luma), luma.ncols()),
        chroma: [chroma(YIQ[1]), chroma(YIQ[2])],
    }
}
