//! Scaling and resampling pixels.

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x3;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::RgbImage;

use super::budget::zeros;
use super::error::PictureErrorKind;
use super::window::Window;

/// A size times a factor, with sides of at least 1.
pub(super) fn scaled((width, height): (u32, u32), scale: f64) -> (u32, u32) {
    let side = |side| ((f64::from(side) * scale).round() as u32).max(1);
    (side(width), side(height))
}

/// The factor that brings a size to an area.
pub(super) fn scale_to_area((width, height): (u32, u32), area: u32) -> f64 {
    (f64::from(area) / (f64::from(width) * f64::from(height))).sqrt()
}

/// Resamples a window to a size. At the window's own size, this is a copy.
pub(super) fn resample(
    pixels: &RgbImage,
    window: Window,
    (width, height): (u32, u32),
) -> Result<RgbImage, PictureErrorKind> {
    let mut output = zeros(3 * u64::from(width) * u64::from(height))?;
    let from = TypedImageRef::<U8x3>::from_buffer(pixels.width(), pixels.height(), pixels)
        .map_err(PictureErrorKind::damaged)?;
    let mut to = TypedImage::<U8x3>::from_buffer(width, height, &mut output)
        .map_err(PictureErrorKind::damaged)?;
    let options = ResizeOptions::new()
        .resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom))
        .crop(
            window.x.into(),
            window.y.into(),
            window.width.into(),
            window.height.into(),
        );
    Resizer::new()
        .resize_typed(&from, &mut to, &options)
        .map_err(PictureErrorKind::damaged)?;
    RgbImage::from_raw(width, height, output).ok_or_else(PictureErrorKind::cut_short)
}
