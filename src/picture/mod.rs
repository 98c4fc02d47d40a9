//! Here are bytes: what upright sRGB pixels does a person see?

mod embedded;
mod error;
mod kind;

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use fast_image_resize as fir;
use image::{DynamicImage, RgbImage};
use libjpeg_turbo_rs as turbo;

pub use embedded::Embedded;
pub use error::{PictureError, PictureErrorKind};
pub use kind::Kind;

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

/// Reads a file of at most [`MAX_FILE_BYTES`].
pub fn read_file(path: &Path) -> Result<Vec<u8>, PictureError> {
    let failed = |kind| PictureError::from(kind).in_file(path);
    let io = |error| failed(PictureErrorKind::Io(error));
    let actual = path.metadata().map_err(io)?.len();
    if actual > MAX_FILE_BYTES {
        return Err(failed(PictureErrorKind::TooLarge {
            unit: "bytes",
            actual,
            limit: MAX_FILE_BYTES,
        }));
    }
    std::fs::read(path).map_err(io)
}

/// Upright sRGB pixels. Cloning is cheap.
#[derive(Debug, Clone)]
pub struct Picture(Arc<RgbImage>);

impl Picture {
    /// Reads and decodes a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, PictureError> {
        let path = path.as_ref();
        Self::from_bytes(read_file(path)?).map_err(|error| error.in_file(path))
    }

    /// Decodes a file's content.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self, PictureError> {
        let bytes = bytes.into();
        match image::guess_format(&bytes).map_err(|_| PictureErrorKind::NotAPicture)? {
            image::ImageFormat::Jpeg => {
                let jpeg = turbo::decompress_to(&bytes, turbo::PixelFormat::Rgb)
                    .map_err(PictureErrorKind::damaged)?;
                Self::from_rgb(jpeg.width as u32, jpeg.height as u32, jpeg.data)
            }
            image::ImageFormat::Avif => {
                Err(PictureErrorKind::unsupported("AVIF", "save it as JPEG").into())
            }
            _ => image::load_from_memory(&bytes)
                .map_err(PictureErrorKind::damaged)?
                .try_into(),
        }
    }

    /// Takes sRGB pixels, row after row.
    pub fn from_rgb(width: u32, height: u32, rgb: Vec<u8>) -> Result<Self, PictureError> {
        if width == 0 || height == 0 {
            return Err(PictureErrorKind::NoPixels { width, height }.into());
        }
        let (actual, expected) = (
            rgb.len(),
            (u64::from(width) * u64::from(height)).saturating_mul(3),
        );
        let pixels = RgbImage::from_raw(width, height, rgb).filter(|_| actual as u64 == expected);
        Ok(Self(Arc::new(pixels.ok_or(
            PictureErrorKind::BufferLength { actual, expected },
        )?)))
    }

    /// The width and height of the upright original.
    pub fn dimensions(&self) -> (u32, u32) {
        self.0.dimensions()
    }

    /// A part of the picture, in pixels of the upright original.
    pub fn crop(&self, x: u32, y: u32, width: u32, height: u32) -> Result<Self, PictureError> {
        let (w, h) = self.dimensions();
        if width == 0 || height == 0 || x.saturating_add(width) > w || y.saturating_add(height) > h
        {
            return Err(PictureErrorKind::Crop {
                crop: [x, y, width, height],
                width: w,
                height: h,
            }
            .into());
        }
        Ok(Self(Arc::new(
            image::imageops::crop_imm(&*self.0, x, y, width, height).to_image(),
        )))
    }

    /// The pixels at exactly this size.
    pub fn resized(&self, width: u32, height: u32) -> Result<Cow<'_, RgbImage>, PictureError> {
        let (w, h) = self.dimensions();
        if (w, h) == (width, height) {
            return Ok(Cow::Borrowed(&self.0));
        }
        let mut output = RgbImage::new(width, height);
        let from = fir::images::ImageRef::new(w, h, &self.0, fir::PixelType::U8x3)
            .map_err(PictureErrorKind::damaged)?;
        let mut to =
            fir::images::Image::from_slice_u8(width, height, &mut output, fir::PixelType::U8x3)
                .map_err(PictureErrorKind::damaged)?;
        let options = fir::ResizeOptions::new()
            .resize_alg(fir::ResizeAlg::Convolution(fir::FilterType::CatmullRom));
        fir::Resizer::new()
            .resize(&from, &mut to, &options)
            .map_err(PictureErrorKind::damaged)?;
        Ok(Cow::Owned(output))
    }

    /// The picture at about this many pixels, with its aspect kept.
    pub fn at_area(&self, pixels: u32) -> Result<Cow<'_, RgbImage>, PictureError> {
        let (w, h) = self.dimensions();
        self.scaled((f64::from(pixels) / (f64::from(w) * f64::from(h))).sqrt())
    }

    /// A JPEG thumbnail, never larger than the picture.
    pub fn to_jpeg(&self, longest_side: u32, quality: u8) -> Result<Vec<u8>, PictureError> {
        let (w, h) = self.dimensions();
        let small = self.scaled((f64::from(longest_side) / f64::from(w.max(h))).min(1.0))?;
        let (w, h) = (small.width() as usize, small.height() as usize);
        Ok(turbo::compress(
            &small,
            w,
            h,
            turbo::PixelFormat::Rgb,
            quality,
            turbo::Subsampling::S420,
        )
        .map_err(PictureErrorKind::damaged)?)
    }

    fn scaled(&self, scale: f64) -> Result<Cow<'_, RgbImage>, PictureError> {
        let (w, h) = self.dimensions();
        let side = |side| ((f64::from(side) * scale).round() as u32).max(1);
        self.resized(side(w), side(h))
    }
}

impl TryFrom<DynamicImage> for Picture {
    type Error = PictureError;

    fn try_from(image: DynamicImage) -> Result<Self, PictureError> {
        Self::from_rgb(image.width(), image.height(), image.into_rgb8().into_raw())
    }
}
