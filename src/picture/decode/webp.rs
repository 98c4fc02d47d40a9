//! WebP.

use std::io::Cursor;

use image_webp::{DecodingError, WebPDecoder};

use super::{Raster, Result, exif_orientation};
use crate::picture::color::{Alpha, Converter, Model, icc_profile};
use crate::picture::embedded::bare_exif;
use crate::picture::limits::{checked_area, room_to_decode};
use crate::picture::{Embedded, PictureErrorKind};

type Decoder<'a> = WebPDecoder<Cursor<&'a [u8]>>;

pub(super) fn decode(bytes: &[u8]) -> Result<Raster> {
    // The lossy decoder makes up the last bytes if they are missing, so ask the container.
    let stated = bytes
        .get(4..)
        .and_then(<[u8]>::first_chunk)
        .map_or(0, |length| u32::from_le_bytes(*length));
    if (bytes.len() as u64) < u64::from(stated) + 7 {
        return Err(PictureErrorKind::cut_short());
    }
    let mut decoder = open(bytes)?;
    let (width, height) = decoder.dimensions();
    let area = checked_area(width, height)?;
    // At worst a frame, the animation's canvas, the samples and the output.
    let memory = room_to_decode(area * 15)?;
    let profile = decoder
        .icc_profile()
        .ok()
        .flatten()
        .as_deref()
        .and_then(icc_profile);
    let alpha = if decoder.has_alpha() {
        Alpha::Straight
    } else {
        Alpha::None
    };
    let mut converter = Converter::new(Model::Rgb, alpha, profile.as_ref());
    let mut samples = vec![0; area as usize * converter.channels()];
    decoder.read_image(&mut samples).map_err(fault)?;
    let orientation = exif_orientation(exif(&mut decoder).as_deref());
    Raster::new(
        (width, height),
        converter.convert_owned(samples, width)?,
        orientation,
        memory,
    )
}

pub(super) fn embedded(bytes: &[u8]) -> Option<Embedded> {
    let mut decoder = open(bytes).ok()?;
    Some(Embedded {
        exif: exif(&mut decoder),
        xmp: decoder.xmp_metadata().ok().flatten(),
        iptc: None,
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
