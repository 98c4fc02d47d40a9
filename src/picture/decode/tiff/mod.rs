//! TIFF: the first full page, and never the thumbnail of a camera RAW file.

mod chunk;
mod directory;
mod photometric;

use std::iter::successors;

use image::metadata::Orientation;
use tiff::tags::Tag;

pub(super) use directory::Directory;

use super::{Raster, Result};
use crate::picture::embedded::bare_iptc;
use crate::picture::format::CAMERA_RAW;
use crate::picture::limits::{MAX_PIXELS, at_most, checked_area, room_to_decode};
use crate::picture::{Embedded, PictureErrorKind};
use chunk::{Chunk, Coding};
use directory::{Entry, Writer, span};
use photometric::{Photometric, YCBCR};

const XMP: Tag = Tag::Unknown(700);
const IPTC: Tag = Tag::Unknown(33723);
const PHOTOSHOP: Tag = Tag::Unknown(34377);
const INTEROPERABILITY: Tag = Tag::Unknown(40965);
const DNG_VERSION: Tag = Tag::Unknown(50706);

/// How many directories of a list are looked at. A damaged list may be a loop.
const MAX_DIRECTORIES: usize = 16;

/// Photoshop's limit on channels.
const MAX_SAMPLES: usize = 56;

/// The rows of an uncompressed chunk that are unpacked together. One strip may be the whole page.
const BAND_ROWS: usize = 64;

pub(super) fn decode(bytes: &[u8]) -> Result<Raster> {
    let first = Directory::first(bytes).ok_or_else(PictureErrorKind::cut_short)?;
    let pages = successors(Some(first), Directory::next).take(MAX_DIRECTORIES);
    // Phase One's mark follows the header.
    if pages.clone().any(is_camera_raw)
        || matches!(bytes.get(8..12), Some(b"IIII" | b"MMMM")) && is_thumbnail(&first)
    {
        return Err(PictureErrorKind::foreign(CAMERA_RAW));
    }
    decode_page(
        bytes,
        pages
            .clone()
            .find(|page| !is_thumbnail(page))
            .unwrap_or(first),
    )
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

pub(super) fn orientation(directory: &Directory) -> Orientation {
    directory
        .number(Tag::Orientation)
        .and_then(Orientation::from_exif)
        .unwrap_or(Orientation::NoTransforms)
}

/// How a page is cut into strips or tiles.
struct Grid {
    width: usize,
    height: usize,
    chunk_width: usize,
    chunk_height: usize,
    /// The tags that list where the chunks are and how long.
    lists: [Tag; 2],
}

impl Grid {
    fn of(page: &Directory) -> Result<Self> {
        let side = |tag| page.number(tag).filter(|&side: &u32| side > 0);
        let (width, height) = side(Tag::ImageWidth)
            .zip(side(Tag::ImageLength))
            .ok_or_else(|| PictureErrorKind::damaged("the TIFF states no size"))?;
        checked_area(width, height)?;
        let ((chunk_width, chunk_height), lists) =
            match side(Tag::TileWidth).zip(side(Tag::TileLength)) {
                Some(tile) => (tile, [Tag::TileOffsets, Tag::TileByteCounts]),
                None => (
                    (width, side(Tag::RowsPerStrip).unwrap_or(height).min(height)),
                    [Tag::StripOffsets, Tag::StripByteCounts],
                ),
            };
        checked_area(chunk_width, chunk_height)?;
        let padded = u64::from(width.next_multiple_of(chunk_width))
            * u64::from(height.next_multiple_of(chunk_height));
        at_most("pixels in its tiles", padded, 2 * MAX_PIXELS)?;
        let [width, height, chunk_width, chunk_height] =
            [width, height, chunk_width, chunk_height].map(|side| side as usize);
        Ok(Self {
            width,
            height,
            chunk_width,
            chunk_height,
            lists,
        })
    }

    fn across(&self) -> usize {
        self.width.div_ceil(self.chunk_width)
    }

    /// The chunks in one plane.
    fn count(&self) -> usize {
        self.across() * self.height.div_ceil(self.chunk_height)
    }

    /// The stored bytes of every chunk, plane after plane.
    fn chunks<'a>(&self, file: &'a [u8], page: &Directory, planes: usize) -> Result<Vec<&'a [u8]>> {
        let count = self.count().saturating_mul(planes);
        let places = page
            .numbers(self.lists[0])
            .zip(page.numbers(self.lists[1]))
            .take(count);
        let chunks: Vec<_> = places
            .map_while(|(offset, length)| span(file, offset, length))
            .collect();
        // Chunks may share bytes, but not so much that reading them all takes far longer than the page is large.
        let stored: u64 = chunks.iter().map(|chunk| chunk.len() as u64).sum();
        if stored > file.len() as u64 + 64 * (self.width * self.height) as u64 {
            return Err(PictureErrorKind::damaged(
                "the TIFF's strips or tiles overlap",
            ));
        }
        if chunks.len() < count {
            return Err(PictureErrorKind::cut_short());
        }
        Ok(chunks)
    }
}

fn decode_page(file: &[u8], page: Directory) -> Result<Raster> {
    let grid = Grid::of(&page)?;
    let samples = page.number(Tag::SamplesPerPixel).unwrap_or(1).max(1);
    at_most("channels", samples as u64, MAX_SAMPLES as u64)?;
    let planes = if page.number(Tag::PlanarConfiguration) == Some(2) {
        samples
    } else {
        1
    };
    let is_ycbcr = page.number(Tag::PhotometricInterpretation) == Some(YCBCR);
    let coding = Coding::new(page, grid.chunk_width, samples / planes, is_ycbcr)?;
    let mut photometric = Photometric::new(&page, &coding, samples, planes > 1)?;
    let chunks = grid.chunks(file, &page, planes)?;

    let band_rows = if coding.is_compressed() {
        grid.chunk_height
    } else {
        BAND_ROWS
    };
    // The output, and a band of each plane both packed and unpacked.
    let band_bytes = coding.row_bytes() as u64 * (band_rows * planes) as u64;
    let memory = room_to_decode((grid.width * grid.height * 3) as u64 + 2 * band_bytes)?;
    let mut rgb = vec![0; grid.width * grid.height * 3];
    let mut wide = Vec::new();
    for index in 0..grid.count() {
        let (left, top) = (
            index % grid.across() * grid.chunk_width,
            index / grid.across() * grid.chunk_height,
        );
        let (width, height) = (
            grid.chunk_width.min(grid.width - left),
            grid.chunk_height.min(grid.height - top),
        );
        for first_row in (0..height).step_by(band_rows) {
            let rows = band_rows.min(height - first_row);
            let unpack = |plane: usize| {
                let mut data = chunks[plane * grid.count() + index];
                if !coding.is_compressed() {
                    let [offset, length] =
                        [first_row, rows].map(|rows| rows as u64 * coding.row_bytes() as u64);
                    data = span(data, offset, length).ok_or_else(PictureErrorKind::cut_short)?;
                }
                coding.unpack(data, rows, grid.chunk_height)
            };
            let band = (0..planes).map(unpack).collect::<Result<Vec<Chunk>>>()?;
            for row in 0..rows {
                let rgb =
                    &mut rgb[((top + first_row + row) * grid.width + left) * 3..][..width * 3];
                match &mut photometric {
                    Photometric::Bytes(converter) => {
                        converter.convert(band[0].byte_row(row).unwrap_or_default(), rgb)?
                    }
                    Photometric::Wide(converter) => {
                        wide.resize(width * samples, 0);
                        for (plane, chunk) in band.iter().enumerate() {
                            chunk.wide_row(row, wide[plane..].iter_mut().step_by(planes));
                        }
                        converter.convert(&wide, rgb)?;
                    }
                }
            }
        }
    }
    Raster::new(
        (grid.width as u32, grid.height as u32),
        rgb,
        orientation(&page),
        memory,
    )
}

pub(super) fn embedded(bytes: &[u8]) -> Option<Embedded> {
    let first = Directory::first(bytes)?;
    Some(Embedded {
        exif: Some(exif(&first)),
        xmp: first.bytes(XMP).map(Vec::from),
        iptc: [IPTC, PHOTOSHOP]
            .into_iter()
            .find_map(|tag| bare_iptc(first.bytes(tag)?)),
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
    let child = first
        .number(Tag::ExifDirectory)
        .and_then(|offset| first.at(offset));
    let pointer = child.map(|child| first.order().write(block.directory(describing(&child))));
    let mut entries = describing(first);
    entries.extend(
        pointer
            .as_ref()
            .map(|offset| Entry::long(Tag::ExifDirectory, offset)),
    );
    block.finish(entries)
}
