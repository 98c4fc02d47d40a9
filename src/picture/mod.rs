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
//!
//! [`Limits`] bound the pixels and the memory. A program that indexes folders of its own also has
//! [`FileKind`] and [`is_clutter`] to choose files by name, [`PictureFile`] to read a file once for
//! hashing and decoding, and [`MetadataBlocks`] for its EXIF, XMP and IPTC.

mod budget;
mod clutter;
mod color;
mod decode;
mod error;
mod file;
mod format;
mod kind;
mod limits;
mod metadata;
mod pixels;
mod shrink;
mod window;

use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use image::{DynamicImage, RgbImage};

pub use self::clutter::{is_clutter, is_stray};
use self::decode::{Detail, Wanted};
pub use self::error::{PictureError, PictureErrorKind};
use self::file::Content;
pub use self::file::PictureFile;
pub use self::kind::FileKind;
use self::limits::checked_area;
pub use self::limits::{Limits, MAX_FILE_BYTES, MAX_PIXELS};
pub use self::metadata::MetadataBlocks;
use self::pixels::{resample, scale_to_area, scaled};
pub use self::window::Window;

/// The number of pixels that an opened picture can give without being decoded again.
pub const READY_AREA: u32 = 384 * 256;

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
    content: Content,
    window: Window,
}

impl PictureFile {
    /// Decodes a part of the picture, or all of it, ready to give `area` pixels.
    ///
    /// A picture that is to be described takes [`READY_AREA`], as [`Picture::open`] does. Another
    /// area gives a slightly different signature. A large picture shares the file's bytes, so keep
    /// `self` while you work on it, and they go on counting against [`Limits::shared_memory`].
    pub fn decode(&self, part: Option<Window>, area: u32) -> Result<Picture, PictureError> {
        Picture::decode(&self.content, part, Detail::Area(area.max(1)))
    }
}

impl Picture {
    /// Reads and decodes a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, PictureError> {
        Self::open_within(path, &Limits::default())
    }

    /// As [`open`](Self::open), within limits of your own.
    pub fn open_within(path: impl AsRef<Path>, limits: &Limits) -> Result<Self, PictureError> {
        PictureFile::read_within(path, limits)?.decode(None, READY_AREA)
    }

    /// Reads a file and decodes a part of it. For a large file, that is quicker than
    /// [`open`](Self::open) and then [`crop`](Self::crop).
    pub fn open_part(path: impl AsRef<Path>, part: Window) -> Result<Self, PictureError> {
        PictureFile::read(path)?.decode(Some(part), READY_AREA)
    }

    /// Decodes a file's content.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self, PictureError> {
        Self::from_bytes_within(bytes, &Limits::default())
    }

    /// As [`from_bytes`](Self::from_bytes), within limits of your own.
    pub fn from_bytes_within(
        bytes: impl Into<Vec<u8>>,
        limits: &Limits,
    ) -> Result<Self, PictureError> {
        PictureFile::from_bytes(bytes, limits).decode(None, READY_AREA)
    }

    /// Takes sRGB pixels, row after row.
    pub fn from_rgb(width: u32, height: u32, rgb: Vec<u8>) -> Result<Self, PictureError> {
        let (actual, expected) = (rgb.len(), checked_area((width, height), MAX_PIXELS)? * 3);
        let pixels = RgbImage::from_raw(width, height, rgb).filter(|_| actual as u64 == expected);
        let pixels = pixels.ok_or(PictureErrorKind::BufferLength { actual, expected })?;
        Ok(Self {
            pixels: Arc::new(pixels),
            original: None,
        })
    }

    fn decode(
        content: &Content,
        part: Option<Window>,
        detail: Detail,
    ) -> Result<Self, PictureError> {
        let wanted = Wanted {
            limits: &content.limits,
            part,
            detail,
        };
        let (pixels, window) = decode::decode(&content.bytes, wanted)
            .map_err(|kind| PictureError::new(kind, content.path.as_deref()))?;
        let original = (pixels.dimensions() != window.size()).then(|| Original {
            content: content.clone(),
            window,
        });
        Ok(Self {
            pixels: Arc::new(pixels),
            original,
        })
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
        };
        PictureErrorKind::check_crop(part, whole)?;
        let original = self
            .original
            .as_ref()
            .map(|Original { content, window }| Original {
                content: content.clone(),
                window: Window {
                    x: window.x + x,
                    y: window.y + y,
                    ..part
                },
            });
        let held = part.rescaled(whole, self.pixels.dimensions());
        match original {
            Some(Original { content, window })
                if held.width.saturating_mul(held.height) < READY_AREA =>
            {
                Self::decode(&content, Some(window), Detail::Area(READY_AREA))
            }
            original => Ok(Self {
                pixels: Arc::new(resample(&self.pixels, held, held.size())?),
                original,
            }),
        }
    }

    /// The pixels at exactly this size.
    pub fn resized(&self, width: u32, height: u32) -> Result<Cow<'_, RgbImage>, PictureError> {
        let own = self.dimensions();
        checked_area(
            (width, height),
            MAX_PIXELS.max(u64::from(own.0) * u64::from(own.1)),
        )?;
        let pixels = match &self.original {
            Some(Original { content, window })
                if width > self.pixels.width() || height > self.pixels.height() =>
            {
                let scale = f64::max(
                    f64::from(width) / f64::from(window.width),
                    f64::from(height) / f64::from(window.height),
                );
                let sharper = Self::decode(content, Some(*window), Detail::Scale(scale))?;
                Cow::Owned(Arc::unwrap_or_clone(sharper.pixels))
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
        let (width, height) = (image.width(), image.height());
        checked_area((width, height), MAX_PIXELS)?;
        Self::from_rgb(width, height, color::flatten(image)?)
    }
}

impl FromStr for Window {
    type Err = PictureError;

    fn from_str(text: &str) -> Result<Self, PictureError> {
        let numbers = text.split(',').map(|number| number.trim().parse().ok());
        match numbers.collect::<Option<Vec<_>>>().as_deref() {
            Some(&[x, y, width, height]) => Ok(Self {
                x,
                y,
                width,
                height,
            }),
            _ => Err(PictureErrorKind::MalformedCrop(text.to_owned()).into()),
        }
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
