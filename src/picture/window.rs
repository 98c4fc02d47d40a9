//! A part of a picture.

use std::fmt;

use image::metadata::Orientation;

/// Swaps a pair if the orientation swaps the axes.
pub(super) fn turned((across, down): (u32, u32), orientation: Orientation) -> (u32, u32) {
    if orientation.to_exif() >= 5 {
        (down, across)
    } else {
        (across, down)
    }
}

/// A rectangle of a picture, in its upright pixels. As text it is `X,Y,WIDTH,HEIGHT`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Window {
    /// The first column, from the left.
    pub x: u32,
    /// The first row, from the top.
    pub y: u32,
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
}

impl Window {
    pub(super) fn whole((width, height): (u32, u32)) -> Self {
        Self {
            x: 0,
            y: 0,
            width,
            height,
        }
    }

    pub(super) fn size(self) -> (u32, u32) {
        (self.width, self.height)
    }

    /// Whether it is a non-empty part of a picture of this size.
    pub(super) fn is_inside(self, (width, height): (u32, u32)) -> bool {
        let fits = |start: u32, length, side| length > 0 && start.saturating_add(length) <= side;
        fits(self.x, self.width, width) && fits(self.y, self.height, height)
    }

    /// Where this window of the upright picture lies in the stored one, which has the size `stored`.
    pub(super) fn before_turning(mut self, orientation: Orientation, stored: (u32, u32)) -> Self {
        let (width, height) = turned(stored, orientation);
        if matches!(orientation.to_exif(), 2 | 3 | 6 | 7) {
            self.x = width - self.x - self.width;
        }
        if matches!(orientation.to_exif(), 3 | 4 | 7 | 8) {
            self.y = height - self.y - self.height;
        }
        let ((x, y), (width, height)) = (
            turned((self.x, self.y), orientation),
            turned(self.size(), orientation),
        );
        Self {
            x,
            y,
            width,
            height,
        }
    }

    /// The pixels that cover this window once its picture is scaled from one size to another.
    pub(super) fn rescaled(self, from: (u32, u32), to: (u32, u32)) -> Self {
        let span = |start: u32, length: u32, from: u32, to: u32| {
            let first = u64::from(start) * u64::from(to) / u64::from(from);
            let end = (u64::from(start + length) * u64::from(to)).div_ceil(from.into());
            (first as u32, (end - first) as u32)
        };
        let (x, width) = span(self.x, self.width, from.0, to.0);
        let (y, height) = span(self.y, self.height, from.1, to.1);
        Self {
            x,
            y,
            width,
            height,
        }
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{},{}", self.x, self.y, self.width, self.height)
    }
}
