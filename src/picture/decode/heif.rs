//! HEIC and AVIF, through the system's libheif.

use std::sync::LazyLock;

use image::metadata::Orientation;
use libheif_rs::{ColorSpace, HeifContext, HeifError, HeifErrorCode, LibHeif, RgbChroma};

use super::canvas::{Canvas, Header, Wanted};
use crate::picture::color::{Alpha, Converter, Model, coded_profile, icc_profile};
use crate::picture::error::{PictureErrorKind, Result};
use crate::picture::format::without_padding;
use crate::picture::metadata::{MetadataBlocks, bare_exif};

/// Starting the library loads its codec plugins, so it is done once.
static LIBRARY: LazyLock<LibHeif> = LazyLock::new(LibHeif::new);

pub(super) fn decode(bytes: &[u8], wanted: Wanted, name: &'static str) -> Result<Canvas> {
    let fault = |error: HeifError| match error.code {
        HeifErrorCode::UnsupportedFeature
        | HeifErrorCode::UnsupportedFileType
        | HeifErrorCode::PluginLoadingError => {
            let advice = "check that libheif's decoder plugins are installed (libde265 for HEIC, dav1d for AVIF)";
            PictureErrorKind::unsupported(
                name,
                format_args!("{}; {advice}", error.message.trim_end()),
            )
        }
        _ => PictureErrorKind::damaged(error.message.trim_end()),
    };
    let library = &*LIBRARY;
    // Zeros at the end may be the last block of metadata, or stand for pixels that were never copied.
    let is_padded = |block: &[u8]| without_padding(block).len() < block.len();
    let exif_is_padded = || {
        metadata(bytes)
            .and_then(|blocks| blocks.exif)
            .is_some_and(|exif| is_padded(&exif))
    };
    let bytes = if is_padded(bytes) && exif_is_padded() {
        bytes
    } else {
        without_padding(bytes)
    };
    let mut context = HeifContext::read_from_bytes(bytes).map_err(fault)?;
    // Callers choose the number of threads, by how many pictures they decode at once.
    context.set_max_decoding_threads(0);
    let handle = context.primary_image_handle().map_err(fault)?;
    let size = (handle.width(), handle.height());
    let header = |size, memory| Header {
        size,
        divisor: 1,
        // libheif turns the picture as the container says, and EXIF only repeats that.
        orientation: Orientation::NoTransforms,
        memory,
    };
    // The codec's planes, and libheif's conversions of them.
    let mut canvas = Canvas::new(wanted, header(size, 13 * wanted.limits.area(size)?))?;
    let (chroma, alpha) = match (handle.has_alpha_channel(), handle.is_premultiplied_alpha()) {
        (false, _) => (RgbChroma::Rgb, Alpha::None),
        (true, false) => (RgbChroma::Rgba, Alpha::Straight),
        (true, true) => (RgbChroma::Rgba, Alpha::Premultiplied),
    };
    let image = library
        .decode(&handle, ColorSpace::Rgb(chroma), None)
        .map_err(fault)?;
    let plane = image
        .planes()
        .interleaved
        .ok_or_else(|| PictureErrorKind::damaged("it holds no pixels"))?;
    let profile = handle
        .color_profile_raw()
        .and_then(|icc| icc_profile(&icc.data))
        .or_else(|| {
            let code = handle.color_profile_nclx()?;
            coded_profile(
                code.color_primaries() as u8,
                code.transfer_characteristics() as u8,
            )
        });
    let mut converter = Converter::new(Model::Rgb, alpha, profile.as_ref());
    // Where the container and the codec disagree about the size, the codec is right.
    if (plane.width, plane.height) != size {
        canvas = Canvas::new(wanted, header((plane.width, plane.height), 0))?;
    }
    for row in plane.data.chunks(plane.stride).take(plane.height as usize) {
        canvas.add_row(|rgb| converter.convert(row, rgb))?;
    }
    Ok(canvas)
}

pub(super) fn metadata(bytes: &[u8]) -> Option<MetadataBlocks> {
    LazyLock::force(&LIBRARY);
    let context = HeifContext::read_from_bytes(bytes).ok()?;
    let blocks = context.primary_image_handle().ok()?.all_metadata();
    let exif = blocks
        .iter()
        .find(|block| block.item_type.0 == *b"Exif")
        .and_then(|block| {
            let (offset, rest) = block.raw_data.split_first_chunk()?;
            rest.get(u32::from_be_bytes(*offset) as usize..)
                .map(bare_exif)
        });
    let xmp = blocks
        .into_iter()
        .filter(|block| block.content_type == "application/rdf+xml");
    Some(MetadataBlocks {
        exif,
        xmp: xmp.map(|block| block.raw_data).collect(),
        ..MetadataBlocks::default()
    })
}
