//! The built-in descriptors, and the tools that measure and fit them.

mod commands;
mod fitted;
mod pinned;
mod quality;
mod shapes;

use image::RgbImage;
use tantivy_likeness::{Descriptor, ImageQuery, Picture, Signature};

fn both() -> [Descriptor; 2] {
    [Descriptor::standard(), Descriptor::classic()]
}

fn picture(image: RgbImage) -> Picture {
    Picture::from_rgb(image.width(), image.height(), image.into_raw()).unwrap()
}

fn drawn(width: u32, height: u32, color: impl Fn(u32, u32) -> [u8; 3]) -> Picture {
    picture(RgbImage::from_fn(width, height, |x, y| color(x, y).into()))
}

fn score(example: &Signature, image: &Signature) -> f32 {
    ImageQuery::new(example).score(image).unwrap()
}
