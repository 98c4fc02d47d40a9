//! What EXIF says about the pixels: which way up they are, and in which colour space.

use image::metadata::Orientation;
use moxcms::ColorProfile;
use tiff::tags::Tag;

use super::directory::Directory;
use crate::picture::color::icc_profile;

pub(super) const INTEROPERABILITY: Tag = Tag::Unknown(0xA005);
const COLOR_SPACE: Tag = Tag::Unknown(0xA001);
const INTEROPERABILITY_INDEX: Tag = Tag::Unknown(1);

/// The first directory of an EXIF block or a TIFF, if there is one.
#[derive(Clone, Copy)]
pub(super) struct Exif<'a>(pub Option<Directory<'a>>);

impl<'a> Exif<'a> {
    pub fn of(block: Option<&'a [u8]>) -> Self {
        Self(block.and_then(Directory::first))
    }

    pub fn orientation(self) -> Orientation {
        let stated = self.0.and_then(|first| first.number(Tag::Orientation));
        (stated.and_then(Orientation::from_exif)).unwrap_or(Orientation::NoTransforms)
    }

    /// The file's ICC profile, or else the colour space that the camera names.
    pub fn profile(self, icc: Option<&[u8]>) -> Option<ColorProfile> {
        let named = || self.is_adobe_rgb()?.then(ColorProfile::new_adobe_rgb);
        icc.and_then(icc_profile).or_else(named)
    }

    /// Cameras embed no profile for Adobe RGB. By the DCF standard they call the space uncalibrated
    /// and the file `R03`. Some write 2 for the space instead.
    fn is_adobe_rgb(self) -> Option<bool> {
        let photo = self.0?.child(Tag::ExifDirectory)?;
        Some(match photo.number(COLOR_SPACE) {
            Some(1u16) => false,
            Some(2) => true,
            _ => (photo
                .child(INTEROPERABILITY)?
                .bytes(INTEROPERABILITY_INDEX)?)
            .starts_with(b"R03"),
        })
    }
}
