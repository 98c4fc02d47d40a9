//! The part of a picture that is described, at three scales.

use ndarray::Array2;

use super::mount;
use crate::picture::{Picture, PictureError};
use crate::vision::color::{YIQ, mix, yiq};
use crate::vision::window::halve;

/// The pixels of the finest scale. Finer detail adds little, and is the first that a copy loses.
const AREA: u32 = 192 * 128;
/// The side of a cell, in those pixels.
const CELL: u32 = 4;
/// A print in a mount on a scanner's lid has two margins.
const MOST_MARGINS: usize = 2;

/// The planes of one scale.
pub(super) struct Scale {
    pub y: Array2<f32>,
    pub i: Array2<f32>,
    pub q: Array2<f32>,
}

/// Each scale is exactly half the one before.
pub(super) struct Pyramid {
    pub fine: Scale,
    pub middle: Scale,
    /// A value for each cell.
    pub coarse: Scale,
    /// The left, top, right and bottom edges of what is described, as fractions of the picture.
    pub edges: [f32; 4],
    /// The Y, I and Q of a plain backdrop that is known to show within those edges.
    pub backdrop: Option<[f32; 3]>,
}

impl Pyramid {
    /// Leaves out any mount.
    pub fn new(picture: &Picture) -> Result<Self, PictureError> {
        let whole = picture.dimensions();
        let (mut content, mut corner) = (picture.clone(), [0, 0]);
        let (mut margins, mut backdrop) = (0, None);
        let [y, i, q] = loop {
            let (width, height) = content.dimensions();
            let (across, down) = working_size(width, height);
            let image = content.resized(across, down)?;
            let Some(inside) = mount::inside(&image).filter(|_| margins < MOST_MARGINS) else {
                break yiq(&image);
            };
            let pixels = |span: std::ops::Range<u32>, lines: u32, side: u32| {
                let start = u64::from(span.start) * u64::from(side) / u64::from(lines);
                let end = (u64::from(span.end) * u64::from(side)).div_ceil(lines.into());
                (start as u32, (end - start) as u32)
            };
            let ((x, width), (y, height)) = (
                pixels(inside.columns, across, width),
                pixels(inside.rows, down, height),
            );
            content = content.crop(x, y, width, height)?;
            corner = [corner[0] + x, corner[1] + y];
            backdrop = inside.backdrop;
            margins += 1;
        };
        let fine = Scale { y, i, q };
        let middle = fine.halved();
        let ([left, top], (width, height)) = (corner, content.dimensions());
        let across = |x: u32| x as f32 / whole.0 as f32;
        let down = |y: u32| y as f32 / whole.1 as f32;
        Ok(Self {
            coarse: middle.halved(),
            fine,
            middle,
            backdrop: backdrop.map(|color| YIQ.map(|weights| mix(&color, weights))),
            edges: [
                across(left),
                down(top),
                across(left + width),
                down(top + height),
            ],
        })
    }
}

impl Scale {
    fn halved(&self) -> Self {
        let [y, i, q] = self.planes().map(halve);
        Self { y, i, q }
    }

    pub fn planes(&self) -> [&Array2<f32>; 3] {
        [&self.y, &self.i, &self.q]
    }
}

/// About [`AREA`] pixels in whole cells, with the aspect kept up to 96:1.
fn working_size(width: u32, height: u32) -> (u32, u32) {
    let cells = f64::from(AREA / (CELL * CELL));
    let aspect = (f64::from(width) / f64::from(height)).clamp(1.0 / 96.0, 96.0);
    let side = |square: f64| square.sqrt().round() as u32 * CELL;
    (side(cells * aspect), side(cells / aspect))
}
