//! The three ways to look at a vector of features, each with its learned projection.

use std::ops::Range;

use super::features;
use crate::describe::projection::Projection;

/// The length of a region's vector.
pub(super) const DIMENSIONS: usize = 32;

/// Each view has axes of its own, so a region is never near one of another view but by chance.
#[derive(Clone, Copy)]
pub(crate) enum View {
    Full,
    Color,
    Texture,
}

impl View {
    /// In the order of their projections' bytes.
    pub const ALL: [Self; 3] = [Self::Full, Self::Color, Self::Texture];

    /// The length of its projected vector. Colour has enough to fill two regions.
    pub fn dimensions(self) -> usize {
        match self {
            Self::Color => 2 * DIMENSIONS,
            Self::Full | Self::Texture => DIMENSIONS,
        }
    }

    /// The features that it reads.
    pub fn input(self) -> Range<usize> {
        match self {
            Self::Full => features::ALL,
            Self::Color => features::COLOR,
            Self::Texture => features::TEXTURE,
        }
    }
}

pub(super) struct Projections([Projection; 3]);

impl Projections {
    /// Reads the projection of each view, or gives `None` if the bytes are anything else.
    pub fn decode(mut bytes: &[u8]) -> Option<Self> {
        let [full, color, texture] = View::ALL.map(|view| {
            let (len, dimensions) = (view.input().len(), view.dimensions());
            let own = bytes.split_off(..4 * (dimensions + 1) + 2 * dimensions * len)?;
            let projection = Projection::decode(own, len, dimensions)?;
            let probe = projection.apply(&vec![1.0; len]);
            probe
                .iter()
                .all(|value| value.is_normal())
                .then_some(projection)
        });
        bytes.is_empty().then_some(Self([full?, color?, texture?]))
    }

    pub fn apply(&self, view: View, features: &[f32]) -> Vec<f32> {
        self.0[view as usize].apply(&features[view.input()])
    }
}
