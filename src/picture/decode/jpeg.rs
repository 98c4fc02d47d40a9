//! JPEG, reduced while it is decoded. An MPO file is its first picture.

use libjpeg_turbo_rs::{DecodeLimits, Decoder, JpegError, PixelFormat, ScalingFactor};

use super::canvas::{Canvas, Header, Wanted};
use super::exif::Exif;
use super::segments::{END_OF_IMAGE, START_OF_SCAN, has_every_scan, without_detail};
use crate::picture::budget::joined;
use crate::picture::color::{Alpha, Converter, Model};
use crate::picture::error::{PictureErrorKind, Result};
use crate::picture::format::without_padding;

/// Each scan is a pass over the whole picture. Encoders write about ten.
const MAX_SCANS: usize = 100;

pub(super) fn decode(file: &[u8], wanted: Wanted) -> Result<Canvas> {
    let bytes = without_padding(file);
    let (mended, coarse);
    let mut decoder = match open(bytes) {
        // With several scans, the decoder asks for the end marker. It notices a short scan by itself.
        Err(PictureErrorKind::Damaged(_)) if has_every_scan(bytes) => {
            mended = joined(bytes, &[0xFF, END_OF_IMAGE])?;
            open(&mended)?
        }
        opened => opened?,
    };
    let frame = decoder.header();
    let size = (u32::from(frame.width), u32::from(frame.height));
    let area = wanted.limits.area(size)?;
    if !may_be_whole(&decoder, bytes, area) {
        return Err(PictureErrorKind::cut_short());
    }
    let is_reducible = frame.precision == 8 && !frame.is_lossless;
    let divisor = [8, 4, 2]
        .into_iter()
        .find(|&divisor| is_reducible && wanted.scale(size) * f64::from(divisor) <= 1.0)
        .unwrap_or(1);
    // Planes, upsampled planes and the output; and for some kinds, two bytes a sample at full size.
    let samples = area * frame.components.len() as u64;
    let unreduced = if decoder.has_multiple_scans() || frame.is_progressive || !is_reducible {
        2 * samples
    } else {
        0
    };
    let header = Header {
        size,
        divisor,
        orientation: Exif::of(decoder.exif_data()).orientation(),
        memory: (2 * samples + 3 * area) / u64::from(divisor * divisor) + unreduced,
    };
    let mut canvas = Canvas::new(wanted, header)?;

    // At an eighth, a block of a component that has the full resolution is only its mean.
    if divisor == 8
        && frame.is_progressive
        && let Some(file) = without_detail(bytes, &finest_components(&decoder))
    {
        coarse = file;
        decoder = open(&coarse)?;
    }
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
    let profile = Exif::of(decoder.exif_data()).profile(image.icc_profile.as_deref());
    canvas.add_rows(
        &image.data,
        &mut Converter::new(model, Alpha::None, profile.as_ref()),
    )?;
    Ok(canvas)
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

/// The ids of the components that are not subsampled in both directions.
fn finest_components(decoder: &Decoder) -> Vec<u8> {
    let all = &decoder.header().components;
    let finest = all.iter().filter(|one| {
        all.iter()
            .all(|other| other.horizontal_sampling <= one.horizontal_sampling)
            || all
                .iter()
                .all(|other| other.vertical_sampling <= one.vertical_sampling)
    });
    finest.map(|component| component.id).collect()
}

/// What can be told about truncation before anything is allocated.
fn may_be_whole(decoder: &Decoder, bytes: &[u8], area: u64) -> bool {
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
        JpegError::AllocationFailed { bytes, .. } => PictureErrorKind::out_of_memory(bytes),
        JpegError::Unsupported(_) | JpegError::LimitExceeded { .. } => {
            PictureErrorKind::variant("JPEG", error)
        }
        _ => PictureErrorKind::damaged(error),
    }
}
