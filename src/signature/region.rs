use serde::{Deserialize, Serialize};

/// A part of an image, as a descriptor or an application's own model sees it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Region {
    /// What it looks like.
    pub vector: Vec<f32>,
    /// How much it counts, in any unit: the sizes of an image's regions are scaled to add up to 1.
    pub size: f32,
    /// Where it is. Only explanations use this.
    pub bounds: Bounds,
}

impl Region {
    /// The whole image as one region: an ordinary embedding.
    pub fn whole(vector: Vec<f32>) -> Self {
        Self {
            vector,
            size: 1.0,
            bounds: Bounds::WHOLE,
        }
    }
}

/// A box, in fractions of the upright picture's width and height, from its top left corner.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Bounds {
    /// The left edge.
    pub x: f32,
    /// The top edge.
    pub y: f32,
    /// The width.
    pub width: f32,
    /// The height.
    pub height: f32,
}

impl Bounds {
    /// The whole picture.
    pub const WHOLE: Self = Self {
        x: 0.0,
        y: 0.0,
        width: 1.0,
        height: 1.0,
    };

    /// Whether the box is in the picture, give or take the rounding of its fractions.
    pub(super) fn is_inside(&self) -> bool {
        let fits =
            |start: f32, length: f32| start >= 0.0 && length >= 0.0 && start + length <= 1.001;
        fits(self.x, self.width) && fits(self.y, self.height)
    }
}

/// A region's size as `f32`, then its box as four `u16` fractions. Size 0 marks an unused slot.
pub(super) const PLACE_LEN: usize = 12;
const FULL: f32 = u16::MAX as f32;

pub(super) fn write_places(
    places: impl Iterator<Item = (f32, Bounds)>,
    slots: usize,
    out: &mut Vec<u8>,
) {
    let end = out.len() + slots * PLACE_LEN;
    for (size, bounds) in places {
        out.extend(size.to_le_bytes());
        for fraction in [bounds.x, bounds.y, bounds.width, bounds.height] {
            out.extend(((fraction * FULL).round() as u16).to_le_bytes());
        }
    }
    out.resize(end, 0);
}

pub(super) fn read_places(row: &[u8]) -> impl Iterator<Item = (f32, Bounds)> {
    let places = row.as_chunks::<PLACE_LEN>().0.iter().map(|place| {
        let [x, y, width, height] = [4, 6, 8, 10]
            .map(|at| f32::from(u16::from_le_bytes([place[at], place[at + 1]])) / FULL);
        (
            f32::from_le_bytes([place[0], place[1], place[2], place[3]]),
            Bounds {
                x,
                y,
                width,
                height,
            },
        )
    });
    places.take_while(|&(size, _)| size != 0.0)
}
