//! How a page is cut into strips or tiles.

use tiff::tags::Tag;

use crate::picture::decode::directory::{Directory, span};
use crate::picture::error::{PictureErrorKind, Result};
use crate::picture::limits::{Limits, MAX_PIXELS, at_most, checked_area};

pub(super) struct Grid {
    pub width: usize,
    pub height: usize,
    pub chunk_width: usize,
    pub chunk_height: usize,
    /// The tags that list where the chunks are and how long.
    lists: [Tag; 2],
}

impl Grid {
    pub fn of(page: &Directory, limits: &Limits) -> Result<Self> {
        let side = |tag| page.number(tag).filter(|&side: &u32| side > 0);
        let (width, height) = side(Tag::ImageWidth)
            .zip(side(Tag::ImageLength))
            .ok_or_else(|| PictureErrorKind::damaged("the TIFF states no size"))?;
        limits.area((width, height))?;
        let ((chunk_width, chunk_height), lists) =
            match side(Tag::TileWidth).zip(side(Tag::TileLength)) {
                Some(tile) => (tile, [Tag::TileOffsets, Tag::TileByteCounts]),
                None => (
                    (width, side(Tag::RowsPerStrip).unwrap_or(height).min(height)),
                    [Tag::StripOffsets, Tag::StripByteCounts],
                ),
            };
        // Tiles reach past the edges, so a small picture may have more pixels in them than its limit.
        let most = limits.pixels.max(MAX_PIXELS);
        checked_area((chunk_width, chunk_height), most)?;
        let padded = u64::from(width.next_multiple_of(chunk_width))
            * u64::from(height.next_multiple_of(chunk_height));
        at_most("pixels in its tiles", padded, most.saturating_mul(2))?;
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

    pub fn across(&self) -> usize {
        self.width.div_ceil(self.chunk_width)
    }

    /// The chunks in one plane.
    pub fn count(&self) -> usize {
        self.across() * self.height.div_ceil(self.chunk_height)
    }

    /// The stored bytes of every chunk, plane after plane.
    pub fn chunks<'a>(
        &self,
        file: &'a [u8],
        page: &Directory,
        planes: usize,
    ) -> Result<Vec<&'a [u8]>> {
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
