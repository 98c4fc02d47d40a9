//! Here are bytes: what upright sRGB pixels does a person see?
//!
//! A [`Picture`] comes from a file, its bytes, an RGB buffer or a [`DynamicImage`]. The content
//! decides the format. Orientation and colour profile are applied, transparency is laid over white,
//! and an animation is its first frame.
//!
//! ```
//! use tantivy_likeness::picture::Picture;
//!
//! let red = Picture::from_rgb(60, 40, [200, 30, 30].repeat(60 * 40))?;
//! let thumbnail = Picture::from_bytes(red.crop(0, 0, 40, 40)?.to_jpeg(16, 90)?)?;
//! assert_eq!(thumbnail.dimensions(), (16, 16));
//! # Ok::<(), tantivy_likeness::picture::PictureError>(())
//! ```

#[cfg(any(feature = "eval", feature = "library"))]
mod clutter;
mod color;
mod decode;
mod embedded;
mod error;
mod file;
mod format;
mod kind;
mod limits;
mod pixels;
mod window;

use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use image::{DynamicImage, RgbImage};

#[cfg(any(feature = "eval", feature = "library"))]
pub(crate) use self::clutter::{is_clutter, is_stray};
pub(crate) use self::embedded::Embedded;
pub use self::error::{PictureError, PictureErrorKind};
pub(crate) use self::file::FileBytes;
pub(crate) use self::kind::Kind;
use self::limits::checked_area;
pub use self::limits::{MAX_FILE_BYTES, MAX_PIXELS};
use self::pixels::{resample, scale_to_area, scaled};
pub use self::window::Window;

/// The area that a large picture is ready to give without being decoded again.
pub(crate) const READY_AREA: u32 = 384 * 256;

/// Upright sRGB pixels. Cloning is cheap.
///
/// A large file is held at a reduced size beside its encoded bytes, and is decoded again when
/// [`crop`](Self::crop) or [`resized`](Self::resized) needs more detail.
#[derive(Clone)]
pub struct Picture {
    pixels: Arc<RgbImage>,
    /// Present when `pixels` are reduced.
    original: Option<Original>,
}

/// A file's bytes, and the part of its upright picture that is meant.
#[derive(Clone)]
struct Original {
    bytes: Arc<Vec<u8>>,
    window: Window,
}

impl Picture {
    /// Reads and decodes a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, PictureError> {
        FileBytes::read(path.as_ref())?.decode(None, READY_AREA)
    }

    /// Reads a file and decodes a part of it. For a large file, that is quicker than
    /// [`open`](Self::open) and then [`crop`](Self::crop).
    pub fn open_part(path: impl AsRef<Path>, part: Window) -> Result<Self, PictureError> {
        FileBytes::read(path.as_ref())?.decode(Some(part), READY_AREA)
    }

    /// Decodes a file's content.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self, PictureError> {
        Self::decode(Arc::new(bytes.into()), None, READY_AREA)
    }

    /// Takes sRGB pixels, row after row.
    pub fn from_rgb(width: u32, height: u32, rgb: Vec<u8>) -> Result<Self, PictureError> {
        let (actual, expected) = (rgb.len(), checked_area(width, height)? * 3);
        let pixels = RgbImage::from_raw(width, height, rgb).filter(|_| actual as u64 == expected);
        let pixels = pixels.ok_or(PictureErrorKind::BufferLength { actual, expected })?;
        Ok(Self {
            pixels: Arc::new(pixels),
            original: None,
        })
    }

    /// Decodes a part of a file, or all of it, ready to give `area` pixels. Signatures depend on
    /// that, so a picture that is to be described takes [`READY_AREA`].
    pub(crate) fn decode(
        bytes: Arc<Vec<u8>>,
        window: Option<Window>,
        area: u32,
    ) -> Result<Self, PictureError> {
        let scale = |whole| scale_to_area(window.map_or(whole, Window::size), area);
        let raster = decode::raster(&bytes, &scale)?;
        let whole = raster.upright_size();
        let window = window.unwrap_or(Window::whole(whole)).inside(whole)?;
        let pixels = Arc::new(raster.upright(window, scale(window.size()))?);
        let original = (pixels.dimensions() != window.size()).then_some(Original { bytes, window });
        Ok(Self { pixels, original })
    }

    /// The width and height of the upright original.
    pub fn dimensions(&self) -> (u32, u32) {
        self.original
            .as_ref()
            .map_or(self.pixels.dimensions(), |original| original.window.size())
    }

    /// A part of the picture, in pixels of the upright original.
    pub fn crop(&self, x: u32, y: u32, width: u32, height: u32) -> Result<Self, PictureError> {
        let whole = self.dimensions();
        let part = Window {
            x,
            y,
            width,
            height,
        }
        .inside(whole)?;
        let original = self
            .original
            .as_ref()
            .map(|Original { bytes, window }| Original {
                bytes: Arc::clone(bytes),
                window: Window {
                    x: window.x + x,
                    y: window.y + y,
                    ..part
                },
            });
        let held = part.rescaled(whole, self.pixels.dimensions());
        match original {
            Some(Original { bytes, window }) if held.width * held.height < READY_AREA => {
                Self::decode(bytes, Some(window), READY_AREA)
            }
            original => Ok(Self {
                pixels: Arc::new(resample(&self.pixels, held, held.size())?),
                original,
            }),
        }
    }

    /// The pixels at exactly this size.
    pub fn resized(&self, width: u32, height: u32) -> Result<Cow<'_, RgbImage>, PictureError> {
        checked_area(width, height)?;
        let pixels = match &self.original {
            Some(Original { bytes, window })
                if width > self.pixels.width() || height > self.pixels.height() =>
            {
                let scale = f64::max(
                    f64::from(width) / f64::from(window.width),
                    f64::from(height) / f64::from(window.height),
                );
                Cow::Owned(decode::raster(bytes, &|_| scale)?.upright(*window, scale)?)
            }
            _ => Cow::Borrowed(&*self.pixels),
        };
        if pixels.dimensions() == (width, height) {
            return Ok(pixels);
        }
        Ok(Cow::Owned(resample(
            &pixels,
            Window::whole(pixels.dimensions()),
            (width, height),
        )?))
    }

    /// The picture at about this many pixels, with its aspect kept and sides of at least 1.
    pub fn at_area(&self, pixels: u32) -> Result<Cow<'_, RgbImage>, PictureError> {
        let (width, height) = scaled(self.dimensions(), scale_to_area(self.dimensions(), pixels));
        // When one side is rounded up to 1, the other alone could exceed the area.
        self.resized(width.min(pixels.max(1)), height.min(pixels.max(1)))
    }

    /// A JPEG thumbnail, never larger than the picture. The quality is from 1 to 100.
    pub fn to_jpeg(&self, longest_side: u32, quality: u8) -> Result<Vec<u8>, PictureError> {
        use libjpeg_turbo_rs::{PixelFormat, Subsampling, compress};
        const JPEG_MAX_SIDE: u32 = 65_500;

        let (width, height) = self.dimensions();
        let scale = f64::from(longest_side.min(JPEG_MAX_SIDE)) / f64::from(width.max(height));
        let (width, height) = scaled((width, height), scale.min(1.0));
        let rgb = self.resized(width, height)?;
        let jpeg = compress(
            &rgb,
            width as usize,
            height as usize,
            PixelFormat::Rgb,
            quality.clamp(1, 100),
            Subsampling::S420,
        );
        Ok(jpeg.map_err(PictureErrorKind::damaged)?)
    }
}

/// Takes the image as upright, applies its colour space, and lays it over white.
impl TryFrom<DynamicImage> for Picture {
    type Error = PictureError;

    fn try_from(image: DynamicImage) -> Result<Self, PictureError> {
        let (width, height, space) = (image.width(), image.height(), image.color_space());
        checked_area(width, height)?;
        let profile = (space != image::metadata::Cicp::SRGB)
            .then(|| color::coded_profile(space.primaries as u8, space.transfer as u8));
        Self::from_rgb(
            width,
            height,
            decode::flatten(image, profile.flatten().as_ref())?,
        )
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (width, height) = self.dimensions();
        f.debug_struct("Picture")
            .field("width", &width)
            .field("height", &height)
            .finish_non_exhaustive()
    }
}
