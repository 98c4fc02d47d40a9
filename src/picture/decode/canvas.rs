//! Where a decoder puts its rows. Only the part that is wanted is kept, and at a reduced size.

use image::metadata::Orientation;
use image::{DynamicImage, RgbImage};

use crate::picture::budget::{Share, zeros};
use crate::picture::color::{Converter, Sample};
use crate::picture::error::{PictureErrorKind, Result};
use crate::picture::limits::Limits;
use crate::picture::pixels::{resample, scale_to_area, scaled};
use crate::picture::shrink::{OPEN_ROWS, Shrinker};
use crate::picture::window::{Window, turned};

/// What is wanted of a file.
#[derive(Clone, Copy)]
pub(in crate::picture) struct Wanted<'a> {
    pub limits: &'a Limits,
    /// A part of the upright picture, or all of it.
    pub part: Option<Window>,
    pub detail: Detail,
}

/// The least size at which the part is wanted.
#[derive(Clone, Copy)]
pub(in crate::picture) enum Detail {
    Area(u32),
    Scale(f64),
}

impl Wanted<'_> {
    /// The least scale that serves, for a picture with this width and height in either order.
    pub(super) fn scale(&self, size: (u32, u32)) -> f64 {
        match self.detail {
            Detail::Area(area) => scale_to_area(self.part.map_or(size, Window::size), area),
            Detail::Scale(scale) => scale,
        }
    }
}

/// What a decoder knows from the file's header.
pub(super) struct Header {
    /// The size that the file states, before it is turned.
    pub size: (u32, u32),
    /// The decoder divides both sides by this, and rounds up.
    pub divisor: u32,
    pub orientation: Orientation,
    /// The bytes that the decoder is about to allocate.
    pub memory: u64,
}

pub(super) struct Canvas {
    /// The part that is wanted, in the upright picture.
    part: Window,
    /// That part in the decoder's rows.
    source: Window,
    /// The size that it gets, before it is turned.
    size: (u32, u32),
    orientation: Orientation,
    /// Present if `size` is not that of `source`.
    shrinker: Option<Shrinker>,
    /// The rows of `source`; or with a shrinker, whole rows at the final height.
    pixels: Vec<u8>,
    row: Vec<u8>,
    rows_seen: u32,
    _memory: Share,
}

impl Canvas {
    /// Checks the limits, and waits until there is memory for the decoder and for the result.
    pub fn new(wanted: Wanted, header: Header) -> Result<Self> {
        wanted.limits.area(header.size)?;
        let upright = turned(header.size, header.orientation);
        let part = wanted.part.unwrap_or(Window::whole(upright));
        PictureErrorKind::check_crop(part, upright)?;
        let [width, height] = [header.size.0, header.size.1].map(|it| it.div_ceil(header.divisor));
        let stored = part.before_turning(header.orientation, header.size);
        let source = stored.rescaled(header.size, (width, height));
        let scale = wanted.scale(header.size);
        // Going by way of three times the final size leaves no visible trace.
        let is_large = f64::from(source.width) > 4.0 * scale * f64::from(stored.width);
        let (size, kept_width) = match is_large {
            true => (scaled(stored.size(), 3.0 * scale), width),
            false => (source.size(), source.width),
        };

        let bytes = |width: u32, height: u32| 3 * u64::from(width) * u64::from(height);
        let (kept, row) = (bytes(kept_width, size.1), bytes(width, 1));
        // Beside the kept rows: their resampled or turned copy, and the sums of open rows.
        let memory = header.memory + kept + bytes(size.0, size.1) + 4 * OPEN_ROWS * row;
        let _memory = wanted.limits.room_to_decode(memory)?;
        let mut pixels = zeros(kept)?;
        pixels.clear();
        let rows = source.y..source.y + source.height;
        Ok(Self {
            part,
            source,
            size,
            orientation: header.orientation,
            shrinker: is_large.then(|| Shrinker::new(height, rows, size.1)),
            pixels,
            row: zeros(row)?,
            rows_seen: 0,
            _memory,
        })
    }

    /// Takes the next row, which `fill` writes as sRGB.
    pub fn add_row(&mut self, fill: impl FnOnce(&mut [u8]) -> Result<()>) -> Result<()> {
        let (y, source) = (self.rows_seen, self.source);
        self.rows_seen += 1;
        if let Some(shrinker) = &mut self.shrinker {
            fill(&mut self.row)?;
            shrinker.add(y, &self.row, &mut self.pixels);
        } else if (source.y..source.y + source.height).contains(&y) {
            fill(&mut self.row)?;
            let part = &self.row[source.x as usize * 3..][..source.width as usize * 3];
            self.pixels.extend_from_slice(part);
        }
        Ok(())
    }

    /// Takes the next rows, from samples without padding.
    pub fn add_rows<T: Sample>(&mut self, samples: &[T], colors: &mut Converter<T>) -> Result<()> {
        let mut rows = samples.chunks(self.row.len() / 3 * colors.channels());
        rows.try_for_each(|row| self.add_row(|rgb| colors.convert(row, rgb)))
    }

    /// The upright pixels, and the part of the upright picture that they show.
    pub fn finish(self) -> Result<(RgbImage, Window)> {
        let (width, height) = self.size;
        let rows = |width| {
            RgbImage::from_raw(width, height, self.pixels).ok_or_else(PictureErrorKind::cut_short)
        };
        let pixels = if self.shrinker.is_some() {
            let columns = Window {
                y: 0,
                height,
                ..self.source
            };
            resample(&rows(self.row.len() as u32 / 3)?, columns, self.size)?
        } else {
            rows(width)?
        };
        let mut image = DynamicImage::ImageRgb8(pixels);
        image.apply_orientation(self.orientation);
        Ok((image.into_rgb8(), self.part))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::picture::color::{Alpha, Model};

    #[test]
    fn row_by_row_gives_what_resampling_the_whole_gives() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..300 {
            let size = (random.u32(1..40), random.u32(1..600));
            let mut image = RgbImage::new(size.0, size.1);
            random.fill(&mut image);
            let (x, y) = (random.u32(..size.0), random.u32(..size.1));
            let part = Window {
                x,
                y,
                width: random.u32(1..=size.0 - x),
                height: random.u32(1..=size.1 - y),
            };
            let part = random.choice([part, Window::whole(size)]).unwrap();
            let scale = 0.24 * random.f64().powi(2);
            let wanted = Wanted {
                limits: &Limits::default(),
                part: Some(part),
                detail: Detail::Scale(scale),
            };
            let header = Header {
                size,
                divisor: 1,
                orientation: Orientation::NoTransforms,
                memory: 0,
            };
            let mut canvas = Canvas::new(wanted, header).unwrap();
            let mut colors = Converter::new(Model::Rgb, Alpha::None, None);
            canvas.add_rows(&image, &mut colors).unwrap();
            let whole = resample(&image, part, scaled(part.size(), 3.0 * scale)).unwrap();
            assert!(
                canvas.finish().unwrap().0 == whole,
                "{part} of {size:?} at {scale}"
            );
        }
    }
}
