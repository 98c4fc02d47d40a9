//! Decoding one page of a TIFF, a band of rows at a time.

use tiff::tags::Tag;

use super::chunk::{Chunk, Coding};
use super::grid::Grid;
use super::levels::Levels;
use super::photometric::{Photometric, YCBCR};
use crate::picture::decode::canvas::{Canvas, Header, Wanted};
use crate::picture::decode::directory::{Directory, span};
use crate::picture::decode::exif::Exif;
use crate::picture::error::{PictureErrorKind, Result};
use crate::picture::limits::at_most;

/// Photoshop's limit on channels.
const MAX_SAMPLES: u64 = 56;

/// The rows of an uncompressed chunk that are unpacked together. One strip may be the whole page.
const BAND_ROWS: usize = 64;

struct Page<'a> {
    grid: Grid,
    coding: Coding<'a>,
    planes: usize,
    /// The stored bytes of every chunk, plane after plane.
    chunks: Vec<&'a [u8]>,
}

pub(super) fn decode(file: &[u8], tags: Directory, wanted: Wanted) -> Result<Canvas> {
    let grid = Grid::of(&tags, wanted.limits)?;
    let samples = tags.number(Tag::SamplesPerPixel).unwrap_or(1).max(1);
    at_most("channels", samples as u64, MAX_SAMPLES)?;
    let is_planar = tags.number(Tag::PlanarConfiguration) == Some(2);
    let planes = if is_planar { samples } else { 1 };
    let is_ycbcr = tags.number(Tag::PhotometricInterpretation) == Some(YCBCR);
    let coding = Coding::new(tags, grid.chunk_width, samples / planes, is_ycbcr)?;
    let mut photometric = Photometric::new(&tags, &coding, samples, planes > 1)?;
    let page = Page {
        chunks: grid.chunks(file, &tags, planes)?,
        grid,
        coding,
        planes,
    };
    let header = Header {
        size: (page.grid.width as u32, page.grid.height as u32),
        divisor: 1,
        orientation: Exif(Some(tags)).orientation(),
        memory: page.memory(),
    };
    let mut canvas = Canvas::new(wanted, header)?;
    let levels = Levels::of(&tags, &page.coding, &|visit| page.each_sample(visit))?;
    let mut wide = Vec::new();
    page.each_row(&mut |band, row| {
        canvas.add_row(|rgb| {
            let mut tiles = band
                .chunks(planes)
                .zip(rgb.chunks_mut(3 * page.grid.chunk_width));
            tiles.try_for_each(|(tile, rgb)| match &mut photometric {
                Photometric::Bytes(colors) => colors.convert(tile[0].byte_row(row), rgb),
                Photometric::Wide(colors) => {
                    wide.resize(rgb.len() / 3 * samples, 0);
                    for (plane, chunk) in tile.iter().enumerate() {
                        let places = wide[plane..].iter_mut().step_by(planes);
                        chunk.zip_row(row, places, |place, sample| *place = levels.stretch(sample));
                    }
                    colors.convert(&wide, rgb)
                }
            })
        })
    })?;
    Ok(canvas)
}

impl Page<'_> {
    fn band_rows(&self) -> usize {
        match self.coding.is_compressed() {
            true => self.grid.chunk_height,
            false => BAND_ROWS.min(self.grid.chunk_height),
        }
    }

    /// A band's chunks, and the one that is being unpacked.
    fn memory(&self) -> u64 {
        let chunk = self.coding.row_bytes() as u64 * self.band_rows() as u64;
        let chunks = self.grid.across() as u64 * self.planes as u64;
        let unpacking = match self.coding.is_compressed() {
            true => self.chunks.iter().map(|chunk| chunk.len() as u64).max(),
            false => Some(chunk),
        };
        // A JPEG decoder has planes of its own.
        let decoder = if self.coding.is_jpeg() { 3 * chunk } else { 0 };
        chunks * (chunk + size_of::<Chunk>() as u64) + 2 * unpacking.unwrap_or(0) + decoder
    }

    /// Gives each row from the top, as its number in a band: the planes of one tile after another.
    fn each_row(&self, take: &mut dyn FnMut(&[Chunk], usize) -> Result<()>) -> Result<()> {
        let Self { grid, coding, .. } = self;
        for (down, top) in (0..grid.height).step_by(grid.chunk_height).enumerate() {
            let height = grid.chunk_height.min(grid.height - top);
            for first_row in (0..height).step_by(self.band_rows()) {
                let rows = self.band_rows().min(height - first_row);
                let band = (0..grid.across() * self.planes).map(|at| {
                    let (across, plane) = (at / self.planes, at % self.planes);
                    let mut data =
                        self.chunks[plane * grid.count() + down * grid.across() + across];
                    if !coding.is_compressed() {
                        let [offset, length] =
                            [first_row, rows].map(|rows| rows as u64 * coding.row_bytes() as u64);
                        data =
                            span(data, offset, length).ok_or_else(PictureErrorKind::cut_short)?;
                    }
                    coding.unpack(data, rows, grid.chunk_height)
                });
                let band = band.collect::<Result<Vec<Chunk>>>()?;
                (0..rows).try_for_each(|row| take(&band, row))?;
            }
        }
        Ok(())
    }

    /// Gives every sample but the padding of tiles.
    fn each_sample(&self, visit: &mut dyn FnMut(f64)) -> Result<()> {
        self.each_row(&mut |band, row| {
            for (at, chunk) in band.iter().enumerate() {
                let left = at / self.planes * self.grid.chunk_width;
                let inside = 0..(self.grid.width - left) * self.coding.samples;
                chunk.zip_row(row, inside, |_, sample| visit(sample));
            }
            Ok(())
        })
    }
}
