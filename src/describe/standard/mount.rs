//! Finding the picture inside a mount, a letterbox or a white ground.

use std::iter::zip;
use std::ops::Range;

use image::RgbImage;

/// How far a channel may stray from the margin's colour: paper, noise and JPEG all add some.
const TOLERANCE: u8 = 14;
/// The share of a line of the margin that may be dust.
const DUST: f32 = 0.03;
/// A margin with no channel below this is a backdrop, and is cut whatever the shape of its content.
const PALE: u8 = 195;
/// A block with this share of the content is the picture, and the rest is captions and stamps.
const MAIN_BLOCK: f32 = 0.85;
/// The share of a mounted picture's outline that differs from the mount.
const OUTLINE: f32 = 0.7;
/// Thinner margins than leave this share of the area do no harm, and stay.
const MOST_KEPT: f32 = 0.9;

/// What lies inside a plain margin.
#[derive(Debug, PartialEq)]
pub(super) struct Content {
    pub columns: Range<u32>,
    pub rows: Range<u32>,
    /// The margin's colour, if the content is no rectangle and so leaves some of it in the box.
    pub backdrop: Option<[u8; 3]>,
}

/// Finds the content of an image that has a plain margin.
///
/// A margin of any colour is cut from around a rectangle. Around another shape, only a pale one
/// is: the blue sky around a bird belongs to the photo.
pub(super) fn inside(image: &RgbImage) -> Option<Content> {
    let (width, height) = image.dimensions();
    let color = corner_color(image);
    let is_content = |x, y| zip(image[(x, y)].0, color).any(|(a, b)| a.abs_diff(b) > TOLERANCE);
    let in_row = |y, columns: &Range<u32>| share(columns, |x| is_content(x, y));
    let in_column = |x, rows: &Range<u32>| share(rows, |y| is_content(x, y));

    // Most photos have no margin at all, and are known by their outermost lines.
    let outermost = [
        in_row(0, &(0..width)),
        in_row(height - 1, &(0..width)),
        in_column(0, &(0..height)),
        in_column(width - 1, &(0..height)),
    ];
    if outermost.iter().all(|&share| share > DUST) {
        return None;
    }
    let rows = span(height, |y| in_row(y, &(0..width)))?;
    let columns = span(width, |x| in_column(x, &rows))?;
    let is_cut_twice = |span: &Range<u32>, side| span.start > 0 && span.end < side;
    let is_framed = is_cut_twice(&rows, height) || is_cut_twice(&columns, width);
    let is_cornered = rows.len() < height as usize && columns.len() < width as usize;
    let kept = (rows.len() * columns.len()) as f32 / (width * height) as f32;
    if !(is_framed || is_cornered) || kept > MOST_KEPT {
        return None;
    }

    let (columns, rows) = (past_blend(columns, width)?, past_blend(rows, height)?);
    let sides = [
        in_row(rows.start, &columns),
        in_row(rows.end - 1, &columns),
        in_column(columns.start, &rows),
        in_column(columns.end - 1, &rows),
    ];
    let is_rectangle = sides.iter().sum::<f32>() / 4.0 >= OUTLINE;
    let backdrop = (!is_rectangle).then_some(color);
    let is_pale = color.iter().all(|&channel| channel >= PALE);
    (is_rectangle || is_pale).then_some(Content {
        columns,
        rows,
        backdrop,
    })
}

/// The colour that the corners of the image most agree on.
fn corner_color(image: &RgbImage) -> [u8; 3] {
    let ends = |side: u32| (0..side.min(2)).flat_map(move |step| [step, side - 1 - step]);
    [0, 1, 2].map(|channel| {
        let row = |y| ends(image.width()).map(move |x| image[(x, y)][channel]);
        let mut values: Vec<u8> = ends(image.height()).flat_map(row).collect();
        values.sort_unstable();
        values[values.len() / 2]
    })
}

/// The main block of lines with content, or if there is none, from the first to the last.
fn span(lines: u32, content_of: impl Fn(u32) -> f32) -> Option<Range<u32>> {
    let mut blocks: Vec<(Range<u32>, f32)> = Vec::new();
    for line in 0..lines {
        match (content_of(line), blocks.last_mut()) {
            (..=DUST, _) => {}
            (content, Some((block, sum))) if block.end == line => {
                (block.end, *sum) = (line + 1, *sum + content)
            }
            (content, _) => blocks.push((line..line + 1, content)),
        }
    }
    let all = blocks.first()?.0.start..blocks.last()?.0.end;
    let total: f32 = blocks.iter().map(|(_, sum)| sum).sum();
    let main = blocks
        .into_iter()
        .find(|&(_, sum)| sum >= MAIN_BLOCK * total);
    Some(main.map_or(all, |(block, _)| block))
}

/// Leaves out the line at each cut end, in which content and margin are mixed.
fn past_blend(span: Range<u32>, side: u32) -> Option<Range<u32>> {
    let span = span.start + u32::from(span.start > 0)..span.end - u32::from(span.end < side);
    (span.len() >= 4).then_some(span)
}

fn share(places: &Range<u32>, is_counted: impl Fn(u32) -> bool) -> f32 {
    places.clone().filter(|&place| is_counted(place)).count() as f32 / places.len() as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on(ground: u8, is_content: impl Fn(i32, i32) -> bool) -> Option<[Range<u32>; 2]> {
        inside(&RgbImage::from_fn(100, 60, |x, y| {
            let is_content = is_content(x as i32, y as i32);
            image::Rgb(if is_content {
                [200, 90, 40]
            } else {
                [ground; 3]
            })
        }))
        .map(|content| [content.columns, content.rows])
    }

    #[test]
    fn a_mount_of_any_colour_is_cut_from_a_rectangle() {
        for ground in [0, 128, 255] {
            let mounted = on(ground, |x, y| (20..70).contains(&x) && (5..40).contains(&y));
            assert_eq!(mounted, Some([21..69, 6..39]));
            let letterbox = on(ground, |_, y| (10..50).contains(&y));
            assert_eq!(letterbox, Some([0..100, 11..49]));
        }
    }

    #[test]
    fn only_a_pale_ground_is_cut_from_another_shape() {
        let disc = |x: i32, y: i32| (x - 50).pow(2) + (y - 30).pow(2) < 400;
        assert_eq!(on(255, disc), Some([32..69, 12..49]));
        assert_eq!(on(220, disc), on(255, disc));
        assert_eq!(on(0, disc), None);
    }

    #[test]
    fn a_caption_goes_with_the_mount_and_a_second_object_stays() {
        let print = |x, y| (20..70).contains(&x) && (5..40).contains(&y);
        let below = |x, y, end| (30..60).contains(&x) && (43..end).contains(&y);
        assert_eq!(
            on(230, |x, y| print(x, y) || below(x, y, 46)),
            on(230, print)
        );
        assert_eq!(
            on(230, |x, y| print(x, y) || below(x, y, 58)),
            Some([21..69, 6..57])
        );
    }

    #[test]
    fn a_sky_a_thin_edge_and_a_blank_page_are_not_mounts() {
        assert_eq!(on(255, |_, y| y > 30), None);
        assert_eq!(on(255, |x, y| x > 0 && y > 0), None);
        assert_eq!(on(255, |_, _| false), None);
    }
}
