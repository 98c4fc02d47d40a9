//! One decoder a format. Each gives its rows to a canvas, which keeps what was asked for.

mod canvas;
mod directory;
mod exif;
#[cfg(feature = "heif")]
mod heif;
mod jpeg;
mod png;
mod segments;
mod simple;
mod tiff;
mod webp;

use std::panic::{AssertUnwindSafe, catch_unwind};

use image::{ImageFormat, RgbImage};

pub(super) use self::canvas::{Detail, Request};
use super::error::{PictureErrorKind, Result};
use super::format::Format;
use super::limits::at_most;
use super::metadata::MetadataBlocks;
use super::window::Window;

/// The upright pixels that were asked for, at no less than their detail and not needlessly more;
/// and the part of the picture that they show.
pub(super) fn decode(bytes: &[u8], request: Request) -> Result<(RgbImage, Window)> {
    at_most("bytes", bytes.len() as u64, request.limits.file_bytes)?;
    let decode = || match Format::of(bytes)? {
        Format::Jpeg => jpeg::decode(bytes, request),
        Format::Png => png::decode(bytes, request),
        Format::WebP => webp::decode(bytes, request),
        Format::Tiff => tiff::decode(bytes, request),
        Format::Gif => simple::decode(bytes, request, ImageFormat::Gif, "GIF"),
        Format::Bmp => simple::decode(bytes, request, ImageFormat::Bmp, "BMP"),
        Format::Ico => simple::decode_icon(bytes, request),
        #[cfg(feature = "heif")]
        Format::Heif(name) => heif::decode(bytes, request, name),
    };
    // A decoder's bug on one odd file must not end a run over a hundred thousand others.
    catch_unwind(AssertUnwindSafe(|| decode()?.finish()))
        .unwrap_or_else(|_| Err(PictureErrorKind::damaged("the decoder failed on it")))
}

impl MetadataBlocks {
    /// Finds the blocks in a file's bytes, without decoding any pixels. A block that cannot be
    /// found is left out.
    pub fn read(file: &[u8]) -> Self {
        let read = || match Format::of(file).ok()? {
            Format::Jpeg => Some(segments::metadata(file)),
            Format::Png => Some(png::metadata(file)),
            Format::WebP => webp::metadata(file),
            Format::Tiff => tiff::metadata(file),
            Format::Gif => simple::gif_metadata(file),
            #[cfg(feature = "heif")]
            Format::Heif(_) => heif::metadata(file),
            Format::Bmp | Format::Ico => None,
        };
        catch_unwind(read).ok().flatten().unwrap_or_default()
    }
}
