//! Painted pages, whose layout comes from their style and whose words come from a seed.

use std::ops::Range;

use fastrand::Rng;
use image::{Rgb, RgbImage};
use tantivy_likeness::Picture;

use super::edits::picture;

#[derive(Clone, Copy, Debug)]
pub enum Style {
    Book,
    Letterhead,
    Form,
    Slide,
    /// One letter, sent to different people.
    Circular,
    Blank,
    /// Blank, but for uneven light and the shadow of the binding.
    BlankScan,
}

struct Page(RgbImage);

pub fn page(style: Style, seed: u64) -> Picture {
    let mut page = Page(RgbImage::from_pixel(420, 594, Rgb([255; 3])));
    let rng = &mut Rng::with_seed(seed);
    match style {
        Style::Book => page.print(40..380, 40..550, 1, rng),
        Style::Letterhead => {
            page.fill(0..420, 0..80, [20, 50, 120]);
            page.fill(30..80, 15..65, [250, 160, 0]);
            page.print(40..380, 130..330, 1, rng);
        }
        Style::Form => {
            for top in (120..480).step_by(30) {
                page.fill(30..390, top..top + 1, [0; 3]);
                page.fill(290..291, top..top + 30, [0; 3]);
                page.print(40..200, top + 10..top + 11, 1, rng);
                page.print(300..350, top + 10..top + 11, 1, rng);
            }
        }
        Style::Slide => {
            page.fill(0..420, 0..90, [120, 20, 20]);
            page.print(40..380, 200..290, 3, rng);
        }
        Style::Circular => {
            page.print(40..200, 50..110, 1, rng);
            page.print(40..380, 170..480, 1, &mut Rng::with_seed(0));
        }
        Style::Blank | Style::BlankScan => {
            for (x, y, pixel) in page.0.enumerate_pixels_mut() {
                let shade = 0.05 * y as f32 + 80.0 * (x as f32 / -10.0).exp();
                let shade = if matches!(style, Style::Blank) {
                    0
                } else {
                    shade as u8
                };
                *pixel = Rgb([250 - shade - rng.u8(..6); 3]);
            }
        }
    }
    picture(page.0)
}

impl Page {
    fn fill(&mut self, xs: Range<u32>, ys: Range<u32>, color: [u8; 3]) {
        for y in ys {
            xs.clone().for_each(|x| self.0[(x, y)] = Rgb(color));
        }
    }

    /// Justified lines of words, whose letters are random dots of side `dot`, 3 by 6.
    fn print(&mut self, xs: Range<u32>, ys: Range<u32>, dot: u32, rng: &mut Rng) {
        for top in ys.step_by(13 * dot as usize) {
            let mut letters_left = rng.u32(2..9);
            for left in xs.clone().step_by(4 * dot as usize) {
                if letters_left == 0 {
                    letters_left = rng.u32(2..9);
                    continue;
                }
                letters_left -= 1;
                for at in (0..18).filter(|_| rng.bool()) {
                    let (x, y) = (left + at % 3 * dot, top + at / 3 * dot);
                    self.fill(x..x + dot, y..y + dot, [0; 3]);
                }
            }
        }
    }
}
