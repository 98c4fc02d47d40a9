//! Pictures: every kind of file against the pixels that it was made from.

mod damage;
mod encodings;
mod geometry;
mod limits;
#[cfg(feature = "library")]
mod metadata;
mod public_files;
mod tiff_kinds;

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgb, RgbImage};
use tantivy_likeness::picture::{Picture, PictureErrorKind};

/// Smooth colours that differ under every mirroring and turn.
fn scene(width: u32, height: u32) -> RgbImage {
    RgbImage::from_fn(width, height, |x, y| {
        let (across, down) = (x as f32 / width as f32, y as f32 / height as f32);
        Rgb(
            [across, down, 0.5 + 0.4 * (7.0 * across + 3.0 * down).sin()]
                .map(|value| (value * 255.0) as u8),
        )
    })
}

fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn pixels(picture: &Picture) -> RgbImage {
    let (width, height) = picture.dimensions();
    picture.resized(width, height).unwrap().into_owned()
}

fn decode(bytes: &[u8]) -> RgbImage {
    pixels(&Picture::from_bytes(bytes).unwrap())
}

/// The mean absolute difference of the samples.
fn difference(a: &RgbImage, b: &RgbImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    a.iter()
        .zip(b.iter())
        .map(|(a, b)| f64::from(a.abs_diff(*b)))
        .sum::<f64>()
        / a.len() as f64
}

/// The name of the format that these bytes are refused as.
fn refused_as(bytes: &[u8]) -> &'static str {
    match Picture::from_bytes(bytes).unwrap_err().kind() {
        PictureErrorKind::Unsupported { format, .. } => format,
        other => panic!("{other}"),
    }
}

/// An EXIF block with nothing but an orientation.
fn exif(orientation: u8) -> Vec<u8> {
    [
        &b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"[..],
        &[orientation],
        &[0; 6],
    ]
    .concat()
}

/// A JPEG with one more segment.
fn with_segment(jpeg: &[u8], marker: u8, parts: &[&[u8]]) -> Vec<u8> {
    let payload = parts.concat();
    [
        &jpeg[..2],
        &[0xFF, marker],
        &(payload.len() as u16 + 2).to_be_bytes(),
        &payload,
        &jpeg[2..],
    ]
    .concat()
}
