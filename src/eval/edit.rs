//! Changed copies of a picture, for measuring robustness.

use std::borrow::Cow;
use std::fmt;

use image::{Rgb, RgbImage, imageops};
use serde::{Deserialize, Serialize};

use crate::picture::{Picture, PictureError};
use crate::vision::color::YIQ;

/// A larger picture is reduced to this many pixels before it is edited.
const MOST_PIXELS: u32 = 1 << 20;

/// A change that leaves a picture recognisably the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Edit {
    /// Uniform noise of ±10% of the range, in each channel.
    Noise,
    /// Shifted left by 20%, wrapping round.
    Shift,
    /// Left and right swapped.
    Mirror,
    /// Turned 180°.
    HalfTurn,
    /// Turned 90°.
    QuarterTurn,
    /// Halved in each side, and saved as a JPEG of quality 40.
    SmallJpeg,
    /// Each channel times 1.2.
    Brighter,
    /// A random part with half the area.
    HalfCrop,
    /// A random part with a quarter of the area.
    QuarterCrop,
    /// Luma alone.
    Greyscale,
    /// The `sepia(1)` filter of CSS.
    Sepia,
    /// In the middle of a white ground of three times its area.
    WhiteBorder,
}

impl Edit {
    /// Every edit.
    pub const ALL: &[Self] = &[
        Self::Noise,
        Self::Shift,
        Self::Mirror,
        Self::HalfTurn,
        Self::QuarterTurn,
        Self::SmallJpeg,
        Self::Brighter,
        Self::HalfCrop,
        Self::QuarterCrop,
        Self::Greyscale,
        Self::Sepia,
        Self::WhiteBorder,
    ];

    /// An edited copy, of a megapixel at most before any border. `seed` decides the noise and where
    /// a crop falls.
    pub fn apply(self, picture: &Picture, seed: u64) -> Result<Picture, PictureError> {
        let mut random = fastrand::Rng::with_seed(seed);
        let image = pixels(picture)?;
        let (width, height) = image.dimensions();
        from_image(match self {
            Self::Noise => recolor(&image, |pixel| {
                pixel.map(|value| value + 51.0 * (random.f32() - 0.5))
            }),
            Self::Shift => {
                RgbImage::from_fn(width, height, |x, y| image[((x + width / 5) % width, y)])
            }
            Self::Mirror => imageops::flip_horizontal(&*image),
            Self::HalfTurn => imageops::rotate180(&*image),
            Self::QuarterTurn => imageops::rotate90(&*image),
            Self::SmallJpeg => {
                return Picture::from_bytes(picture.to_jpeg(width.max(height).div_ceil(2), 40)?);
            }
            Self::Brighter => recolor(&image, |pixel| pixel.map(|value| value * 1.2)),
            Self::HalfCrop => crop(&image, random_window(0.5, &mut random)),
            Self::QuarterCrop => crop(&image, random_window(0.25, &mut random)),
            Self::Greyscale => mix(&image, [YIQ[0]; 3]),
            Self::Sepia => mix(
                &image,
                [
                    [0.393, 0.769, 0.189],
                    [0.349, 0.686, 0.168],
                    [0.272, 0.534, 0.131],
                ],
            ),
            Self::WhiteBorder => {
                let [across, down] =
                    [width, height].map(|side| (side as f32 * 3f32.sqrt()).round() as u32);
                let mut ground = RgbImage::from_pixel(across, down, Rgb([255; 3]));
                imageops::replace(
                    &mut ground,
                    &*image,
                    ((across - width) / 2).into(),
                    ((down - height) / 2).into(),
                );
                ground
            }
        })
    }
}

impl fmt::Display for Edit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Noise => "Noise, ±10%",
            Self::Shift => "Shifted left by 20%",
            Self::Mirror => "Mirrored",
            Self::HalfTurn => "Turned 180°",
            Self::QuarterTurn => "Turned 90°",
            Self::SmallJpeg => "Half size, JPEG quality 40",
            Self::Brighter => "Brightness × 1.2",
            Self::HalfCrop => "Crop, half the area",
            Self::QuarterCrop => "Crop, a quarter of the area",
            Self::Greyscale => "Greyscale",
            Self::Sepia => "Sepia",
            Self::WhiteBorder => "Wide white border",
        })
    }
}

fn pixels(picture: &Picture) -> Result<Cow<'_, RgbImage>, PictureError> {
    let (width, height) = picture.dimensions();
    picture.at_area(width.saturating_mul(height).min(MOST_PIXELS))
}

pub(super) fn from_image(image: RgbImage) -> Result<Picture, PictureError> {
    Picture::from_rgb(image.width(), image.height(), image.into_raw())
}

/// The left, top, right and bottom edges of a part with this share of the area, as fractions.
pub(super) fn random_window(share: f32, random: &mut fastrand::Rng) -> [f32; 4] {
    let side = share.sqrt();
    let [left, top] = [(); 2].map(|()| random.f32() * (1.0 - side));
    [left, top, left + side, top + side]
}

pub(super) fn crop(image: &RgbImage, [left, top, right, bottom]: [f32; 4]) -> RgbImage {
    let (width, height) = (image.width() as f32, image.height() as f32);
    let [across, down] =
        [(right - left) * width, (bottom - top) * height].map(|side| side.round().max(1.0) as u32);
    imageops::crop_imm(
        image,
        (left * width) as u32,
        (top * height) as u32,
        across,
        down,
    )
    .to_image()
}

/// Changes each pixel, on a scale of 0 to 255.
pub(super) fn recolor(image: &RgbImage, mut change: impl FnMut([f32; 3]) -> [f32; 3]) -> RgbImage {
    let mut image = image.clone();
    for pixel in image.pixels_mut() {
        pixel.0 = change(pixel.0.map(f32::from)).map(|value| (value + 0.5) as u8);
    }
    image
}

fn mix(image: &RgbImage, matrix: [[f32; 3]; 3]) -> RgbImage {
    recolor(image, |[r, g, b]| {
        matrix.map(|row| row[0] * r + row[1] * g + row[2] * b)
    })
}
