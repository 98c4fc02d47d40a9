//! Cutting, turning and resampling pixels.

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x3;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::RgbImage;
use image::metadata::Orientation;

use super::PictureErrorKind;

/// A rectangle of pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Window {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl Window {
    pub fn whole((width, height): (u32, u32)) -> Self {
        Self {
            x: 0,
            y: 0,
            width,
            height,
        }
    }

    pub fn size(self) -> (u32, u32) {
        (self.width, self.height)
    }

    /// Where this window of the upright picture lies in the stored one, which has the size `stored`.
    pub fn before_turning(mut self, orientation: Orientation, stored: (u32, u32)) -> Self {
        let (width, height) = turned(stored, orientation);
        if matches!(orientation.to_exif(), 2 | 3 | 6 | 7) {
            self.x = width - self.x - self.width;
        }
        if matches!(orientation.to_exif(), 3 | 4 | 7 | 8) {
            self.y = height - self.y - self.height;
        }
        let ((x, y), (width, height)) = (
            turned((self.x, self.y), orientation),
            turned(self.size(), orientation),
        );
        Self {
            x,
            y,
            width,
            height,
        }
    }

    /// The pixels that cover this window once its picture is scaled from one size to another.
    pub fn rescaled(self, from: (u32, u32), to: (u32, u32)) -> Self {
        let span = |start: u32, length: u32, from: u32, to: u32| {
            let first = u64::from(start) * u64::from(to) / u64::from(from);
            let end = (u64::from(start + length) * u64::from(to)).div_ceil(from.into());
            (first as u32, (end - first) as u32)
        };
        let (x, width) = span(self.x, self.width, from.0, to.0);
        let (y, height) = span(self.y, self.height, from.1, to.1);
        Self {
            x,
            y,
            width,
            height,
        }
    }
}

/// Swaps a pair if the orientation swaps the axes.
pub(super) fn turned((across, down): (u32, u32), orientation: Orientation) -> (u32, u32) {
    if orientation.to_exif() >= 5 {
        (down, across)
    } else {
        (across, down)
    }
}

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
    let mut output = RgbImage::new(width, height);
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
    Ok(output)
}
