//! The ways in which copies of a photo come about.

use fastrand::Rng;
use image::RgbImage;
use image::imageops::flip_horizontal;
use tantivy_likeness::Picture;

/// How many kinds of copy there are.
pub const KINDS: usize = 6;

pub fn picture(image: RgbImage) -> Picture {
    Picture::from_rgb(image.width(), image.height(), image.into_raw()).unwrap()
}

/// A JPEG copy that is resized, recompressed, brightened, mirrored, cropped, or all of these.
pub fn copy(source: &Picture, kind: usize, rng: &mut Rng) -> Vec<u8> {
    let is = |edit: usize| kind % KINDS == edit || kind % KINDS == KINDS - 1;
    let (width, height) = source.dimensions();
    let mut image = source.resized(width, height).unwrap().into_owned();
    if is(2) {
        image
            .iter_mut()
            .for_each(|value| *value = (f32::from(*value) * 1.2) as u8);
    }
    if is(3) {
        image = flip_horizontal(&image);
    }
    let mut copy = picture(image);
    if is(4) {
        let cut = rng.u32(5..=15);
        let [across, down] = [width, height].map(|side| side * cut / 100);
        let (x, y) = (rng.u32(..=across), rng.u32(..=down));
        copy = copy.crop(x, y, width - across, height - down).unwrap();
    }
    let side = width.max(height) / if is(0) { 2 } else { 1 };
    copy.to_jpeg(side, if is(1) { 40 } else { 85 }).unwrap()
}
