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

pub(super) use self::canvas::{Detail, Wanted};
use super::error::{PictureErrorKind, Result};
use super::format::Format;
use super::limits::at_most;
use super::metadata::MetadataBlocks;
use super::window::Window;

/// The upright pixels that were asked for, at no less than their detail and not needlessly more;
/// and the part of the picture that they show.
pub(super) fn decode(bytes: &[u8], wanted: Wanted) -> Result<(RgbImage, Window)> {
    at_most("bytes", bytes.len() as u64, wanted.limits.file_bytes)?;
    let decode = || match Format::of(bytes)? {
        Format::Jpeg => jpeg::decode(bytes, wanted),
        Format::Png => png::decode(bytes, wanted),
        Format::WebP => webp::decode(bytes, wanted),
        Format::Tiff => tiff::decode(bytes, wanted),
        Format::Gif => simple::decode(bytes, wanted, ImageFormat::Gif, "GIF"),
        Format::Bmp => simple::decode(bytes, wanted, ImageFormat::Bmp, "BMP"),
        Format::Ico => simple::decode_icon(bytes, wanted),
        #[cfg(feature = "heif")]
        Format::Heif(name) => heif::decode(bytes, wanted, name),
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
