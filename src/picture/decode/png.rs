//! PNG, row by row, and the metadata in its chunks.

use std::io::Cursor;

use png::{BitDepth, ColorType, DecodingError, Reader, Transformations};

use super::canvas::{Canvas, Header, Wanted};
use super::exif::Exif;
use crate::picture::budget::{joined, zeros};
use crate::picture::color::{Alpha, Converter, Model, coded_profile};
use crate::picture::error::{PictureErrorKind, Result};
use crate::picture::limits::MAX_BLOCK_BYTES;
use crate::picture::metadata::{MetadataBlocks, bare_exif};

/// No deflate stream unpacks to more than this many times its length.
const MAX_DEFLATE_RATIO: u64 = 1032;

const SIGNATURE_BYTES: usize = 8;

/// The bytes of a chunk beside its data: a length, a name and a checksum.
const FRAME_BYTES: usize = 12;

const END_CHUNK: &[u8] = b"\0\0\0\0IEND\xAE\x42\x60\x82";

pub(super) fn decode(bytes: &[u8], wanted: Wanted) -> Result<Canvas> {
    let Some(end) = missing_end(bytes) else {
        return decode_whole(bytes, wanted);
    };
    // The pixels may all be there. If they are not, the cut is the cause.
    decode_whole(&joined(&bytes[..end], END_CHUNK)?, wanted).map_err(|error| match error {
        PictureErrorKind::Damaged(_) => PictureErrorKind::cut_short(),
        error => error,
    })
}

/// Where the last whole chunk ends, if no chunk follows the pixels.
fn missing_end(bytes: &[u8]) -> Option<usize> {
    let (mut end, mut last) = (SIGNATURE_BYTES, None);
    for (name, data) in chunks(bytes) {
        (end, last) = (end + FRAME_BYTES + data.len(), Some(name));
    }
    (last? == b"IDAT").then_some(end)
}

fn decode_whole(bytes: &[u8], wanted: Wanted) -> Result<Canvas> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    let size = decoder.read_header_info().map_err(fault)?.size();
    let area = wanted.limits.area(size)?;
    let mut reader = decoder.read_info().map_err(fault)?;
    let info = reader.info();
    if area * info.bits_per_pixel() as u64 / 8 > bytes.len() as u64 * MAX_DEFLATE_RATIO {
        return Err(PictureErrorKind::cut_short());
    }
    let exif = exif(bytes);
    let exif = Exif::of(exif.as_deref());
    let coded = info
        .coding_independent_code_points
        .and_then(|code| coded_profile(code.color_primaries, code.transfer_function));
    let is_srgb = info.srgb.is_some() && info.icc_profile.is_none();
    let profile = coded.or_else(|| {
        exif.profile(info.icc_profile.as_deref())
            .filter(|_| !is_srgb)
    });
    let (color, depth) = reader.output_color_type();
    let (model, alpha) = match color {
        ColorType::Grayscale => (Model::Grey, Alpha::None),
        ColorType::GrayscaleAlpha => (Model::Grey, Alpha::Straight),
        ColorType::Rgb | ColorType::Indexed => (Model::Rgb, Alpha::None),
        ColorType::Rgba => (Model::Rgb, Alpha::Straight),
    };
    let is_deep = depth == BitDepth::Sixteen;
    let row_bytes = (size.0 as usize * color.samples()) << u8::from(is_deep);
    let held_rows = if info.interlaced { size.1 } else { 0 };
    let header = Header {
        size,
        divisor: 1,
        orientation: exif.orientation(),
        // The decoder and the converter keep a few rows.
        memory: row_bytes as u64 * u64::from(held_rows + 12),
    };
    let mut canvas = Canvas::new(wanted, header)?;
    if is_deep {
        let (mut colors, mut samples) =
            (Converter::new(model, alpha, profile.as_ref()), Vec::new());
        each_row(&mut reader, row_bytes, &mut |row| {
            samples.clear();
            samples.extend(
                row.as_chunks()
                    .0
                    .iter()
                    .map(|pair| u16::from_be_bytes(*pair)),
            );
            canvas.add_rows(&samples, &mut colors)
        })?;
    } else {
        let mut colors = Converter::new(model, alpha, profile.as_ref());
        each_row(&mut reader, row_bytes, &mut |row| {
            canvas.add_rows(row, &mut colors)
        })?;
    }
    Ok(canvas)
}

fn each_row(
    reader: &mut Reader<Cursor<&[u8]>>,
    row_bytes: usize,
    take: &mut dyn FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    // No row of an interlaced picture is complete before the last passes.
    if reader.info().interlaced {
        let mut rows = zeros(row_bytes as u64 * u64::from(reader.info().height))?;
        reader.next_frame(&mut rows).map_err(fault)?;
        return rows.chunks(row_bytes).try_for_each(take);
    }
    while let Some(row) = reader.next_row().map_err(fault)? {
        take(row.data())?;
    }
    Ok(())
}

/// The names and data of the chunks, as far as they are whole. The `png` crate shows those behind
/// the pixels only afterwards, and drops a text that has one bad byte.
fn chunks(file: &[u8]) -> impl Iterator<Item = (&[u8; 4], &[u8])> {
    let mut rest = file.get(SIGNATURE_BYTES..).unwrap_or_default();
    std::iter::from_fn(move || {
        let (length, after) = rest.split_first_chunk()?;
        let (name, after) = after.split_first_chunk()?;
        let (data, after) = after.split_at_checked(u32::from_be_bytes(*length) as usize)?;
        rest = after.get(4..)?;
        if name == b"IEND" {
            rest = &[];
        }
        Some((name, data))
    })
}

pub(super) fn metadata(file: &[u8]) -> MetadataBlocks {
    let iptc = ["iptc", "8bim"].map(|name| raw_profile(file, name));
    let xmp = text(file, "XML:com.adobe.xmp").or_else(|| raw_profile(file, "xmp"));
    MetadataBlocks {
        exif: exif(file),
        xmp: Vec::from_iter(xmp),
        ..MetadataBlocks::from_iptc(iptc.iter().flatten().map(Vec::as_slice))
    }
}

fn exif(file: &[u8]) -> Option<Vec<u8>> {
    let as_text = || {
        ["exif", "APP1"]
            .into_iter()
            .find_map(|name| raw_profile(file, name))
    };
    let chunk = chunks(file).find(|chunk| chunk.0 == b"eXIf");
    (chunk.map(|chunk| bare_exif(chunk.1))).or_else(|| Some(bare_exif(&as_text()?)))
}

/// The bytes of the first text with this keyword.
fn text(file: &[u8], keyword: &str) -> Option<Vec<u8>> {
    let (is_packed, text) = chunks(file).find_map(|(name, data)| {
        match (name, data.strip_prefix(keyword.as_bytes())?) {
            (b"tEXt", [0, text @ ..]) => Some((false, text)),
            (b"zTXt", [0, _, text @ ..]) => Some((true, text)),
            // A language and a translated keyword come before the text.
            (b"iTXt", [0, packed, _, rest @ ..]) => {
                Some((*packed != 0, rest.splitn(3, |&byte| byte == 0).nth(2)?))
            }
            _ => None,
        }
    })?;
    match is_packed {
        true => fdeflate::decompress_to_vec_bounded(text, MAX_BLOCK_BYTES).ok(),
        false => Some(text.to_vec()),
    }
}

/// A block as ImageMagick, ExifTool and Exiv2 write it: lines of a name, a length and hexadecimal.
fn raw_profile(file: &[u8], name: &str) -> Option<Vec<u8>> {
    let text = text(file, &format!("Raw profile type {name}"))?;
    let digits = text.splitn(4, |&byte| byte == b'\n').nth(3)?.iter();
    let digits =
        Vec::from_iter(digits.filter_map(|&digit| Some(char::from(digit).to_digit(16)? as u8)));
    let pairs = digits.as_chunks().0.iter();
    Some(pairs.map(|[high, low]| high << 4 | low).collect())
}

fn fault(error: DecodingError) -> PictureErrorKind {
    match error {
        DecodingError::IoError(error) => PictureErrorKind::unreadable(error),
        _ => PictureErrorKind::damaged(error),
    }
}
