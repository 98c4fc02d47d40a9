//! TIFF: the first full page, and never the thumbnail of a camera RAW file.

mod chunk;
mod grid;
mod levels;
mod page;
mod photometric;

use std::iter::successors;

use tiff::tags::Tag;

use super::canvas::{Canvas, Wanted};
use super::directory::{Directory, Entry, Writer};
use super::exif::INTEROPERABILITY;
use crate::picture::error::{PictureErrorKind, Result};
use crate::picture::format::CAMERA_RAW;
use crate::picture::metadata::MetadataBlocks;

const XMP: Tag = Tag::Unknown(700);
const IPTC: Tag = Tag::Unknown(33723);
const PHOTOSHOP: Tag = Tag::Unknown(34377);
const DNG_VERSION: Tag = Tag::Unknown(50706);

/// How many directories of a list are looked at. A damaged list may be a loop.
const MAX_DIRECTORIES: usize = 16;

pub(super) fn decode(bytes: &[u8], wanted: Wanted) -> Result<Canvas> {
    let first = Directory::first(bytes).ok_or_else(PictureErrorKind::cut_short)?;
    let pages = successors(Some(first), Directory::next).take(MAX_DIRECTORIES);
    // Phase One's mark follows the header.
    if pages.clone().any(is_camera_raw)
        || matches!(bytes.get(8..12), Some(b"IIII" | b"MMMM")) && is_thumbnail(&first)
    {
        return Err(PictureErrorKind::foreign(CAMERA_RAW));
    }
    let page = pages.clone().find(|page| !is_thumbnail(page));
    page::decode(bytes, page.unwrap_or(first), wanted)
}

fn is_thumbnail(page: &Directory) -> bool {
    page.number(Tag::NewSubfileType)
        .is_some_and(|kind: u64| kind & 1 == 1)
}

/// A RAW file has sensor data somewhere, or a thumbnail in front and the picture in a subdirectory.
fn is_camera_raw(page: Directory) -> bool {
    const COLOR_FILTER_ARRAY: u16 = 32803;
    const LINEAR_RAW: u16 = 34892;
    let is_sensor_data = |directory: Directory| {
        matches!(
            directory.number(Tag::PhotometricInterpretation),
            Some(COLOR_FILTER_ARRAY | LINEAR_RAW)
        )
    };
    let mut children = page
        .numbers(Tag::SubIfd)
        .take(MAX_DIRECTORIES)
        .filter_map(|offset| page.at(offset));
    page.bytes(DNG_VERSION).is_some()
        || is_sensor_data(page)
        || is_thumbnail(&page) && page.bytes(Tag::SubIfd).is_some()
        || children.any(is_sensor_data)
}

pub(super) fn metadata(bytes: &[u8]) -> Option<MetadataBlocks> {
    let first = Directory::first(bytes)?;
    let iptc = [IPTC, PHOTOSHOP].map(|tag| first.bytes(tag));
    Some(MetadataBlocks {
        exif: Some(exif(&first)),
        xmp: Vec::from_iter(first.bytes(XMP).map(Vec::from)),
        ..MetadataBlocks::from_iptc(iptc.into_iter().flatten())
    })
}

/// A TIFF's EXIF is spread over the file. This gathers it, to save a copy of the pixels.
fn exif(first: &Directory) -> Vec<u8> {
    const MAX_ENTRIES: usize = 256;
    const MAX_VALUE_BYTES: usize = 1 << 16;
    fn describing<'a>(directory: &Directory<'a>) -> Vec<Entry<'a>> {
        let left_out = [
            Tag::ExifDirectory,
            Tag::GpsDirectory,
            INTEROPERABILITY,
            Tag::SubIfd,
            Tag::StripOffsets,
            Tag::StripByteCounts,
            Tag::TileOffsets,
            Tag::TileByteCounts,
            Tag::IccProfile,
            XMP,
            IPTC,
            PHOTOSHOP,
        ]
        .map(|tag| tag.to_u16());
        let is_kept =
            |entry: &Entry| entry.values.len() <= MAX_VALUE_BYTES && !left_out.contains(&entry.tag);
        directory
            .entries()
            .filter(is_kept)
            .take(MAX_ENTRIES)
            .collect()
    }
    let mut block = Writer::new(first.order());
    let child = first.child(Tag::ExifDirectory);
    let pointer = child.map(|child| first.order().write(block.directory(describing(&child))));
    let mut entries = describing(first);
    entries.extend(
        pointer
            .as_ref()
            .map(|offset| Entry::long(Tag::ExifDirectory, offset)),
    );
    block.finish(entries)
}
