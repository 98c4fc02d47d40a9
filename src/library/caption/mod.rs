//! What people and cameras have written about a photo: XMP, IPTC and EXIF.

mod embedded;
mod exif;
mod fields;
mod iptc;
mod text;
mod xml;
mod xmp;

use std::path::Path;

pub(super) use self::fields::{COLUMNS, Caption};
pub(super) use self::text::{items, joined, local_time, tidy};
use self::xmp::Xmp;
pub(super) use self::xmp::XmpError;
use super::text_file;

/// The largest sidecar that is read.
const MAX_MIB: u64 = 16;

impl Caption {
    /// What a picture file says of itself. A block that cannot be mended says nothing.
    pub fn embedded(file: &[u8]) -> Self {
        embedded::read(file)
    }

    /// What an `.xmp` file says of the photo that it lies beside. A camera's RAW file and its JPEG
    /// share the name `photo.xmp`, so that may be about the other one, and then says nothing.
    pub fn sidecar(path: &Path, photo: &Path) -> Result<Self, XmpError> {
        let xmp = Xmp::read(&text_file::read(path, MAX_MIB).map_err(XmpError::Io)?)?;
        // `jpg` and `JPEG` are one format, and so are `tif` and `TIFF`.
        let format = |extension: &str| {
            extension
                .to_lowercase()
                .replace("jpeg", "jpg")
                .replace("tiff", "tif")
        };
        let own = format(&photo.extension().unwrap_or_default().to_string_lossy());
        let is_named_in_full = (path.file_stem().zip(photo.file_name()))
            .is_some_and(|(stem, name)| stem.eq_ignore_ascii_case(name));
        if !is_named_in_full
            && xmp
                .extension
                .as_ref()
                .is_some_and(|stated| format(stated) != own)
        {
            return Ok(Self::default());
        }
        let keywords = xmp.keywords(&xmp.caption.keywords);
        Ok(Self::merged([Self {
            keywords,
            ..xmp.caption
        }]))
    }
}
