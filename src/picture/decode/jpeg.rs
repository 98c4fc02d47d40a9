//! JPEG, reduced while it is decoded. An MPO file is its first picture.

use libjpeg_turbo_rs::{
    DecodeLimits, Decoder, JpegError, MarkerSaveConfig, PixelFormat, ScalingFactor,
};

use super::{Raster, Result, Scale, exif_orientation};
use crate::picture::color::{Alpha, Converter, Model, icc_profile};
use crate::picture::embedded::{PHOTOSHOP_LABEL, bare_iptc};
use crate::picture::limits::{checked_area, room_to_decode};
use crate::picture::{Embedded, PictureErrorKind};

/// Each scan is a pass over the whole picture. Encoders write about ten.
const MAX_SCANS: usize = 100;

pub(super) fn decode(bytes: &[u8], scale: Scale) -> Result<Raster> {
    let mut decoder = open(bytes)?;
    let frame = decoder.header();
    let size = (u32::from(frame.width), u32::from(frame.height));
    let area = checked_area(size.0, size.1)?;
    if !may_be_whole(&decoder, bytes, area) {
        return Err(PictureErrorKind::cut_short());
    }
    let is_reducible = frame.precision == 8 && !frame.is_lossless;
    let divisor = [8, 4, 2]
        .into_iter()
        .find(|&divisor| is_reducible && scale(size) * f64::from(divisor) <= 1.0)
        .unwrap_or(1);
    // Planes, upsampled planes and the output; and for some kinds, two bytes a sample at full size.
    let samples = area * frame.components.len() as u64;
    let unreduced = if frame.is_progressive || !is_reducible {
        2 * samples
    } else {
        0
    };
    let memory =
        room_to_decode((2 * samples + 3 * area) / u64::from(divisor * divisor) + unreduced)?;

    decoder.set_scale(ScalingFactor::try_new(1, divisor).map_err(fault)?);
    let mut image = decoder.decode_image().map_err(fault)?;
    let model = match image.pixel_format {
        PixelFormat::Grayscale => Model::Grey,
        PixelFormat::Cmyk => {
            // JPEG files follow Photoshop, in which zero is full ink.
            image.data.iter_mut().for_each(|ink| *ink = !*ink);
            Model::Cmyk
        }
        _ => Model::Rgb,
    };
    let profile = image.icc_profile.as_deref().and_then(icc_profile);
    let reduced = (image.width as u32, image.height as u32);
    let rgb = Converter::new(model, Alpha::None, profile.as_ref())
        .convert_owned(image.data, reduced.0)?;
    Ok(Raster {
        size,
        ..Raster::new(reduced, rgb, exif_orientation(decoder.exif_data()), memory)?
    })
}

pub(super) fn embedded(bytes: &[u8]) -> Option<Embedded> {
    const END: &[u8] = b"</x:xmpmeta>";
    const APP13: u8 = 0xED;
    let mut decoder = open(bytes).ok()?;
    // Photoshop's resources run on from one segment to the next, and the decoder reads each alone.
    decoder.save_markers(MarkerSaveConfig::Specific(vec![APP13]));
    let segments = decoder.saved_markers().iter();
    let resources = segments.filter_map(|segment| segment.data.strip_prefix(PHOTOSHOP_LABEL));
    let resources = Vec::from_iter(resources).concat();
    // The decoder appends extended XMP, such as a phone's depth map, as a second XML document.
    let first_packet = |xmp: &[u8]| {
        let end = xmp.windows(END.len()).position(|window| window == END);
        xmp[..end.map_or(xmp.len(), |at| at + END.len())].to_vec()
    };
    Some(Embedded {
        exif: decoder.exif_data().map(Vec::from),
        xmp: decoder.xmp_data().map(first_packet),
        iptc: bare_iptc(&resources),
    })
}

pub(super) fn open(bytes: &[u8]) -> Result<Decoder<'_>> {
    Decoder::new_with_limits(
        bytes,
        DecodeLimits {
            max_scans: MAX_SCANS,
            ..DecodeLimits::default()
        },
    )
    .map_err(fault)
}

/// What can be told about truncation before anything is allocated.
fn may_be_whole(decoder: &Decoder, bytes: &[u8], area: u64) -> bool {
    const START_OF_SCAN: u8 = 0xDA;
    const END_OF_IMAGE: u8 = 0xD9;
    if decoder.is_arithmetic() {
        // An arithmetic decoder never runs out of input, so only the end marker tells.
        let last = bytes
            .windows(2)
            .rfind(|pair| matches!(pair, [0xFF, START_OF_SCAN | END_OF_IMAGE]));
        last.is_some_and(|marker| marker[1] == END_OF_IMAGE)
    } else {
        // A block of 64 pixels takes at least a bit.
        area <= bytes.len() as u64 * 8 * 64
    }
}

pub(super) fn fault(error: JpegError) -> PictureErrorKind {
    match error {
        JpegError::UnexpectedEof => PictureErrorKind::cut_short(),
        JpegError::Unsupported(_) | JpegError::LimitExceeded { .. } => {
            PictureErrorKind::variant("JPEG", error)
        }
        _ => PictureErrorKind::damaged(error),
    }
}
