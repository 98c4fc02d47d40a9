//! GIF, BMP and ICO, through the `image` crate.

use std::io::Cursor;

use image::codecs::gif::GifDecoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};
use moxcms::ColorProfile;

use super::{Raster, Result};
use crate::picture::color::{Alpha, Converter, Model, icc_profile};
use crate::picture::format::Format;
use crate::picture::limits::{MAX_BLOCK_BYTES, checked_area, room_to_decode};
use crate::picture::{Embedded, PictureErrorKind};

/// More than LZW or run lengths can pack into a byte.
const MAX_PIXELS_A_BYTE: u64 = 4096;

/// Up to this area, a file may leave most of its canvas unpainted.
const SMALL_AREA: u64 = 4096 * 4096;

pub(super) fn decode(bytes: &[u8], format: ImageFormat, name: &'static str) -> Result<Raster> {
    let fault = |error| match error {
        ImageError::IoError(error) => PictureErrorKind::unreadable(error),
        ImageError::Unsupported(error) => PictureErrorKind::variant(name, error),
        _ => PictureErrorKind::damaged(error),
    };
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format)
        .into_decoder()
        .map_err(fault)?;
    let size = decoder.dimensions();
    let area = checked_area(size.0, size.1)?;
    if area > SMALL_AREA.max(bytes.len() as u64 * MAX_PIXELS_A_BYTE) {
        return Err(PictureErrorKind::damaged(
            "it states a size that its length cannot hold",
        ));
    }
    // A GIF's frame is decoded beside its canvas, and may claim any size.
    let mut limits = Limits::default();
    limits.max_alloc = Some(decoder.total_bytes() + MAX_BLOCK_BYTES as u64);
    decoder.set_limits(limits).map_err(fault)?;
    let memory = room_to_decode(2 * decoder.total_bytes() + 3 * area)?;
    let profile = match format {
        ImageFormat::Bmp => bmp_profile(bytes),
        _ => decoder
            .icc_profile()
            .ok()
            .flatten()
            .as_deref()
            .and_then(icc_profile),
    };
    let mut image = DynamicImage::from_decoder(decoder).map_err(fault)?;
    // Many BMP writers declare an alpha channel and leave it zero. Browsers show those files opaque.
    if let (ImageFormat::Bmp, Some(rgba)) = (format, image.as_mut_rgba8())
        && rgba.pixels().all(|pixel| pixel[3] == 0)
    {
        rgba.pixels_mut().for_each(|pixel| pixel[3] = 255);
    }
    Raster::new(
        size,
        flatten(image, profile.as_ref())?,
        Orientation::NoTransforms,
        memory,
    )
}

/// An icon file is the first of its largest pictures. Left alone, `image` takes the last of the deepest.
pub(super) fn decode_icon(bytes: &[u8]) -> Result<Raster> {
    let largest = || {
        let (header, rest) = bytes.split_first_chunk::<6>()?;
        let entries = rest.as_chunks::<16>().0.get(..usize::from(header[4]))?;
        // A side of 0 stands for 256.
        let area = |entry: &[u8; 16]| {
            entry[..2]
                .iter()
                .map(|side| u32::from(side.wrapping_sub(1)) + 1)
                .product::<u32>()
        };
        let entry = entries
            .iter()
            .rev()
            .max_by_key(|entry| (area(entry), entry[6]))?;
        let [.., length, offset] = entry.as_chunks().0 else {
            return None;
        };
        let [length, offset] = [length, offset].map(|field| u32::from_le_bytes(*field) as usize);
        Some((entry, bytes.get(offset..)?.get(..length)?))
    };
    let (entry, data) = largest().ok_or_else(PictureErrorKind::cut_short)?;
    if matches!(Format::of(data), Ok(Format::Png)) {
        return super::png::decode(data);
    }
    let alone = [
        &[0, 0, 1, 0, 1, 0],
        &entry[..12],
        &22u32.to_le_bytes(),
        data,
    ]
    .concat();
    decode(&alone, ImageFormat::Ico, "ICO")
}

pub(super) fn gif_embedded(bytes: &[u8]) -> Option<Embedded> {
    let xmp = GifDecoder::new(Cursor::new(bytes))
        .ok()?
        .xmp_metadata()
        .ok()?;
    Some(Embedded {
        xmp,
        ..Embedded::default()
    })
}

/// An image's pixels as sRGB over white.
pub(in crate::picture) fn flatten(
    image: DynamicImage,
    profile: Option<&ColorProfile>,
) -> Result<Vec<u8>> {
    let (width, color) = (image.width(), image.color());
    let model = if color.has_color() {
        Model::Rgb
    } else {
        Model::Grey
    };
    let alpha = if color.has_alpha() {
        Alpha::Straight
    } else {
        Alpha::None
    };
    if color.bytes_per_pixel() == color.channel_count() {
        let length = width as usize * image.height() as usize * usize::from(color.channel_count());
        let mut samples = image.into_bytes();
        samples.truncate(length);
        Converter::new(model, alpha, profile).convert_owned(samples, width)
    } else {
        let samples = image.into_rgba16();
        let length = width as usize * samples.height() as usize * 4;
        Converter::new(Model::Rgb, Alpha::Straight, profile)
            .convert_rows(&samples.as_raw()[..length], width)
    }
}

/// The profile that a `BITMAPV5HEADER` embeds, which `image` does not hand over.
fn bmp_profile(bytes: &[u8]) -> Option<ColorProfile> {
    let header = bytes.get(14..)?;
    let field = |at: usize| Some(u32::from_le_bytes(*header.get(at..)?.first_chunk()?) as usize);
    let is_embedded = field(0)? == 124 && header.get(56..60)? == b"DEBM";
    is_embedded.then(|| icc_profile(header.get(field(112)?..)?.get(..field(116)?)?))?
}
