//! GIF, BMP and ICO, through the `image` crate.

use std::io::Cursor;

use image::codecs::gif::GifDecoder;
use image::metadata::Orientation;
use image::{ColorType, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};
use moxcms::ColorProfile;

use super::canvas::{Canvas, Header, Wanted};
use crate::picture::budget::{joined, zeros};
use crate::picture::color::{Converter, icc_profile};
use crate::picture::error::{PictureErrorKind, Result};
use crate::picture::format::Format;
use crate::picture::limits::MAX_BLOCK_BYTES;
use crate::picture::metadata::MetadataBlocks;

/// More than LZW or run lengths can pack into a byte.
const MAX_PIXELS_A_BYTE: u64 = 4096;

/// Up to this area, a file may leave most of its canvas unpainted.
const SMALL_AREA: u64 = 4096 * 4096;

pub(super) fn decode(
    bytes: &[u8],
    wanted: Wanted,
    format: ImageFormat,
    name: &'static str,
) -> Result<Canvas> {
    let fault = |error| match error {
        ImageError::IoError(error) => PictureErrorKind::unreadable(error),
        ImageError::Unsupported(error) => PictureErrorKind::variant(name, error),
        _ => PictureErrorKind::damaged(error),
    };
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format)
        .into_decoder()
        .map_err(fault)?;
    let size = decoder.dimensions();
    let area = wanted.limits.area(size)?;
    if area > SMALL_AREA.max(bytes.len() as u64 * MAX_PIXELS_A_BYTE) {
        return Err(PictureErrorKind::damaged(
            "it states a size that its length cannot hold",
        ));
    }
    // A GIF's frame is decoded beside its canvas, and may claim any size.
    let mut limits = Limits::default();
    limits.max_alloc = Some(decoder.total_bytes() + MAX_BLOCK_BYTES as u64);
    decoder.set_limits(limits).map_err(fault)?;
    let header = Header {
        size,
        divisor: 1,
        orientation: Orientation::NoTransforms,
        memory: 2 * decoder.total_bytes() + area,
    };
    let mut canvas = Canvas::new(wanted, header)?;
    let profile = match format {
        ImageFormat::Bmp => bmp_profile(bytes),
        _ => decoder
            .icc_profile()
            .ok()
            .flatten()
            .as_deref()
            .and_then(icc_profile),
    };
    let (color, mut samples) = (decoder.color_type(), zeros(decoder.total_bytes())?);
    decoder.read_image(&mut samples).map_err(fault)?;
    // Many BMP writers declare an alpha channel and leave it zero. Browsers show those files opaque.
    let pixels = samples.as_chunks_mut::<4>().0;
    if (format, color) == (ImageFormat::Bmp, ColorType::Rgba8)
        && pixels.iter().all(|pixel| pixel[3] == 0)
    {
        pixels.iter_mut().for_each(|pixel| pixel[3] = 255);
    }
    canvas.add_rows(&samples, &mut Converter::of_bytes(color, profile.as_ref()))?;
    Ok(canvas)
}

/// An icon file is the first of its largest pictures. Left alone, `image` takes the last of the deepest.
pub(super) fn decode_icon(bytes: &[u8], wanted: Wanted) -> Result<Canvas> {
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
        return super::png::decode(data, wanted);
    }
    let header = [&[0, 0, 1, 0, 1, 0], &entry[..12], &22u32.to_le_bytes()].concat();
    decode(&joined(&header, data)?, wanted, ImageFormat::Ico, "ICO")
}

pub(super) fn gif_metadata(bytes: &[u8]) -> Option<MetadataBlocks> {
    let mut decoder = GifDecoder::new(Cursor::new(bytes)).ok()?;
    Some(MetadataBlocks {
        xmp: Vec::from_iter(decoder.xmp_metadata().ok()?),
        ..MetadataBlocks::default()
    })
}

/// The profile that a `BITMAPV5HEADER` embeds, which `image` does not hand over.
fn bmp_profile(bytes: &[u8]) -> Option<ColorProfile> {
    let header = bytes.get(14..)?;
    let field = |at: usize| Some(u32::from_le_bytes(*header.get(at..)?.first_chunk()?) as usize);
    let is_embedded = field(0)? == 124 && header.get(56..60)? == b"DEBM";
    is_embedded.then(|| icc_profile(header.get(field(112)?..)?.get(..field(116)?)?))?
}
