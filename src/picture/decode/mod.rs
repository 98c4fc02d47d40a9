//! One decoder a format. Each gives sRGB pixels as the file stores them, and how to turn them.

#[cfg(feature = "heif")]
mod heif;
mod jpeg;
mod png;
mod simple;
mod tiff;
mod webp;

use std::panic::{AssertUnwindSafe, catch_unwind};

use image::metadata::Orientation;
use image::{DynamicImage, ImageFormat, RgbImage};

pub(super) use simple::flatten;

use super::format::Format;
use super::limits::{MAX_FILE_BYTES, Share, at_most};
use super::pixels::{resample, scaled, turned};
use super::{Embedded, PictureErrorKind, Window};

type Result<T> = std::result::Result<T, PictureErrorKind>;

/// Given a picture's width and height in either order, the least scale at which it is wanted.
type Scale<'a> = &'a dyn Fn((u32, u32)) -> f64;

/// A decoded picture that is not yet upright.
pub(super) struct Raster {
    pixels: RgbImage,
    /// The size that the file states. `pixels` are smaller when the decoder could reduce them.
    size: (u32, u32),
    orientation: Orientation,
    _memory: Share<'static>,
}

/// Decodes a file at no less than the scale that is wanted.
pub(super) fn raster(bytes: &[u8], scale: Scale) -> Result<Raster> {
    at_most("bytes", bytes.len() as u64, MAX_FILE_BYTES)?;
    let decode = || match Format::of(bytes)? {
        Format::Jpeg => jpeg::decode(without_padding(bytes), scale),
        Format::Png => png::decode(bytes),
        Format::WebP => webp::decode(bytes),
        Format::Tiff => tiff::decode(bytes),
        Format::Gif => simple::decode(bytes, ImageFormat::Gif, "GIF"),
        Format::Bmp => simple::decode(bytes, ImageFormat::Bmp, "BMP"),
        Format::Ico => simple::decode_icon(bytes),
        #[cfg(feature = "heif")]
        Format::Heif(name) => heif::decode(bytes, name),
    };
    // A decoder's bug on one odd file must not end a run over a hundred thousand others.
    catch_unwind(AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(PictureErrorKind::damaged("the decoder failed on it")))
}

pub(super) fn embedded(bytes: &[u8]) -> Embedded {
    let read = || match Format::of(bytes).ok()? {
        Format::Jpeg => jpeg::embedded(bytes),
        Format::Png => png::embedded(bytes),
        Format::WebP => webp::embedded(bytes),
        Format::Tiff => tiff::embedded(bytes),
        Format::Gif => simple::gif_embedded(bytes),
        #[cfg(feature = "heif")]
        Format::Heif(_) => heif::embedded(bytes),
        Format::Bmp | Format::Ico => None,
    };
    catch_unwind(read).ok().flatten().unwrap_or_default()
}

/// An interrupted copy often has its full length and zeros for the rest, which JPEG and HEIF
/// decoders would take for grey pixels. Without the zeros, they notice that it is cut short.
fn without_padding(bytes: &[u8]) -> &[u8] {
    const LONGEST_NATURAL_RUN: usize = 64;
    let zeros = bytes.iter().rev().take_while(|&&byte| byte == 0).count();
    if zeros > LONGEST_NATURAL_RUN {
        &bytes[..bytes.len() - zeros]
    } else {
        bytes
    }
}

fn exif_orientation(exif: Option<&[u8]>) -> Orientation {
    let stated = exif
        .and_then(tiff::Directory::first)
        .map(|directory| tiff::orientation(&directory));
    stated.unwrap_or(Orientation::NoTransforms)
}

impl Raster {
    /// A picture that was decoded at full size.
    fn new(
        size: (u32, u32),
        rgb: Vec<u8>,
        orientation: Orientation,
        _memory: Share<'static>,
    ) -> Result<Self> {
        let pixels =
            RgbImage::from_raw(size.0, size.1, rgb).ok_or_else(PictureErrorKind::cut_short)?;
        Ok(Self {
            pixels,
            size,
            orientation,
            _memory,
        })
    }

    pub fn upright_size(&self) -> (u32, u32) {
        turned(self.size, self.orientation)
    }

    /// A window of the upright picture, at no less than `scale` and not needlessly more.
    pub fn upright(self, window: Window, scale: f64) -> Result<RgbImage> {
        let window = window.before_turning(self.orientation, self.size);
        let held = window.rescaled(self.size, self.pixels.dimensions());
        // Going by way of three times the final size leaves no visible trace.
        let is_large = f64::from(held.width) > 4.0 * scale * f64::from(window.width);
        let size = if is_large {
            scaled(window.size(), 3.0 * scale)
        } else {
            held.size()
        };
        let is_ready = size == held.size() && size == self.pixels.dimensions();
        let pixels = if is_ready {
            self.pixels
        } else {
            resample(&self.pixels, held, size)?
        };
        let mut image = DynamicImage::ImageRgb8(pixels);
        image.apply_orientation(self.orientation);
        Ok(image.into_rgb8())
    }
}
