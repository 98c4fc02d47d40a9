//! WebP.

use std::io::Cursor;

use image_webp::{DecodingError, WebPDecoder};

use super::canvas::{Canvas, Header, Wanted};
use super::exif::Exif;
use crate::picture::budget::zeros;
use crate::picture::color::{Alpha, Converter, Model};
use crate::picture::error::{PictureErrorKind, Result};
use crate::picture::metadata::{MetadataBlocks, bare_exif};

type Decoder<'a> = WebPDecoder<Cursor<&'a [u8]>>;

pub(super) fn decode(bytes: &[u8], wanted: Wanted) -> Result<Canvas> {
    // The lossy decoder makes up the last bytes if they are missing, so ask the container.
    let stated = bytes
        .get(4..)
        .and_then(<[u8]>::first_chunk)
        .map_or(0, |length| u32::from_le_bytes(*length));
    if (bytes.len() as u64) < u64::from(stated) + 7 {
        return Err(PictureErrorKind::cut_short());
    }
    let mut decoder = open(bytes)?;
    let size = decoder.dimensions();
    let area = wanted.limits.area(size)?;
    let exif = exif(&mut decoder);
    let exif = Exif::of(exif.as_deref());
    let header = Header {
        size,
        divisor: 1,
        orientation: exif.orientation(),
        // At worst a frame, the animation's canvas and the samples.
        memory: 12 * area,
    };
    let mut canvas = Canvas::new(wanted, header)?;
    let profile = exif.profile(decoder.icc_profile().ok().flatten().as_deref());
    let alpha = if decoder.has_alpha() {
        Alpha::Straight
    } else {
        Alpha::None
    };
    let mut converter = Converter::new(Model::Rgb, alpha, profile.as_ref());
    let mut samples = zeros(area * converter.channels() as u64)?;
    decoder.read_image(&mut samples).map_err(fault)?;
    canvas.add_rows(&samples, &mut converter)?;
    Ok(canvas)
}

pub(super) fn metadata(bytes: &[u8]) -> Option<MetadataBlocks> {
    let mut decoder = open(bytes).ok()?;
    Some(MetadataBlocks {
        exif: exif(&mut decoder),
        xmp: Vec::from_iter(decoder.xmp_metadata().ok().flatten()),
        ..MetadataBlocks::default()
    })
}

fn open(bytes: &[u8]) -> Result<Decoder<'_>> {
    let mut decoder = WebPDecoder::new(Cursor::new(bytes)).map_err(fault)?;
    // This limits the chunks of metadata, which are allocated at the length that they claim.
    decoder.set_memory_limit(bytes.len());
    Ok(decoder)
}

fn exif(decoder: &mut Decoder) -> Option<Vec<u8>> {
    Some(bare_exif(&decoder.exif_metadata().ok()??))
}

fn fault(error: DecodingError) -> PictureErrorKind {
    match error {
        DecodingError::IoError(error) => PictureErrorKind::unreadable(error),
        _ => PictureErrorKind::damaged(error),
    }
}
