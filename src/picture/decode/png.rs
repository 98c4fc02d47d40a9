//! PNG, and the metadata in its text chunks.

use std::io::Cursor;

use png::{BitDepth, ColorType, DecodingError, Info, Reader, Transformations};

use super::{Raster, Result, exif_orientation};
use crate::picture::color::{Alpha, Converter, Model, coded_profile, icc_profile};
use crate::picture::embedded::{bare_exif, bare_iptc};
use crate::picture::limits::{MAX_BLOCK_BYTES, checked_area, room_to_decode};
use crate::picture::{Embedded, PictureErrorKind};

/// No deflate stream unpacks to more than this many times its length.
const MAX_DEFLATE_RATIO: u64 = 1032;

pub(super) fn decode(bytes: &[u8]) -> Result<Raster> {
    let mut reader = open(bytes)?;
    let info = reader.info();
    let (width, height) = info.size();
    let area = checked_area(width, height)?;
    if area * info.bits_per_pixel() as u64 / 8 > bytes.len() as u64 * MAX_DEFLATE_RATIO {
        return Err(PictureErrorKind::cut_short());
    }
    let coded = info
        .coding_independent_code_points
        .and_then(|code| coded_profile(code.color_primaries, code.transfer_function));
    let profile = coded.or_else(|| icc_profile(info.icc_profile.as_ref()?));
    let (color, depth) = reader.output_color_type();
    let (model, alpha) = match color {
        ColorType::Grayscale => (Model::Grey, Alpha::None),
        ColorType::GrayscaleAlpha => (Model::Grey, Alpha::Straight),
        ColorType::Rgb | ColorType::Indexed => (Model::Rgb, Alpha::None),
        ColorType::Rgba => (Model::Rgb, Alpha::Straight),
    };
    let length = area * color.samples() as u64;
    let is_deep = depth == BitDepth::Sixteen;
    let memory = room_to_decode((length << u8::from(is_deep)) + 3 * area)?;
    let rgb = if is_deep {
        let mut samples = vec![0u16; length as usize];
        reader
            .next_frame(bytemuck::cast_slice_mut(&mut samples))
            .map_err(fault)?;
        samples
            .iter_mut()
            .for_each(|sample| *sample = u16::from_be(*sample));
        Converter::new(model, alpha, profile.as_ref()).convert_rows(&samples, width)?
    } else {
        let mut samples = vec![0; length as usize];
        reader.next_frame(&mut samples).map_err(fault)?;
        Converter::new(model, alpha, profile.as_ref()).convert_owned(samples, width)?
    };
    let orientation = exif_orientation(exif(to_end(&mut reader)).as_deref());
    Raster::new((width, height), rgb, orientation, memory)
}

pub(super) fn embedded(bytes: &[u8]) -> Option<Embedded> {
    let mut reader = open(bytes).ok()?;
    let info = to_end(&mut reader);
    Some(Embedded {
        exif: exif(info),
        xmp: text(info, "XML:com.adobe.xmp")
            .map(String::into_bytes)
            .or_else(|| raw_profile(info, "xmp")),
        iptc: ["iptc", "8bim"]
            .into_iter()
            .find_map(|name| bare_iptc(&raw_profile(info, name)?)),
    })
}

fn open(bytes: &[u8]) -> Result<Reader<Cursor<&[u8]>>> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::EXPAND);
    let header = decoder.read_header_info().map_err(fault)?;
    checked_area(header.width, header.height)?;
    decoder.read_info().map_err(fault)
}

/// Metadata may follow the pixels. Damage there costs only the chunks behind it.
fn to_end<'a>(reader: &'a mut Reader<Cursor<&[u8]>>) -> &'a Info<'static> {
    reader.finish().ok();
    reader.info()
}

fn exif(info: &Info) -> Option<Vec<u8>> {
    let as_text = || {
        ["exif", "APP1"]
            .into_iter()
            .find_map(|name| raw_profile(info, name))
    };
    info.exif_metadata
        .as_deref()
        .map(bare_exif)
        .or_else(|| Some(bare_exif(&as_text()?)))
}

fn text(info: &Info, keyword: &str) -> Option<String> {
    if let Some(mut chunk) = info
        .utf8_text
        .iter()
        .find(|chunk| chunk.keyword == keyword)
        .cloned()
    {
        chunk.decompress_text_with_limit(MAX_BLOCK_BYTES).ok()?;
        return chunk.get_text().ok();
    }
    if let Some(mut chunk) = info
        .compressed_latin1_text
        .iter()
        .find(|chunk| chunk.keyword == keyword)
        .cloned()
    {
        chunk.decompress_text_with_limit(MAX_BLOCK_BYTES).ok()?;
        return chunk.get_text().ok();
    }
    let chunk = info
        .uncompressed_latin1_text
        .iter()
        .find(|chunk| chunk.keyword == keyword)?;
    Some(chunk.text.clone())
}

/// A block as ImageMagick, ExifTool and Exiv2 write it: lines of a name, a length and hexadecimal.
fn raw_profile(info: &Info, name: &str) -> Option<Vec<u8>> {
    let text = text(info, &format!("Raw profile type {name}"))?;
    let digits: Vec<u8> = text
        .lines()
        .skip(3)
        .flat_map(str::chars)
        .filter_map(|digit| Some(digit.to_digit(16)? as u8))
        .collect();
    Some(
        digits
            .as_chunks()
            .0
            .iter()
            .map(|[high, low]| high << 4 | low)
            .collect(),
    )
}

fn fault(error: DecodingError) -> PictureErrorKind {
    match error {
        DecodingError::IoError(error) => PictureErrorKind::unreadable(error),
        _ => PictureErrorKind::damaged(error),
    }
}
