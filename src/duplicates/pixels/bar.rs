//! A caption on a bar beside a photo, which would make the photo look like a crop.

use super::align::Alignment;
use super::plane::Plane;

/// In pixels: the thinnest bar that holds text, and how far a blurred edge reaches.
const THINNEST: usize = 9;
const REACH: usize = 2;
/// In levels: the noise of a plain bar, and the contrast of the edge and of the print.
const PLAIN: f32 = 6.0;
const EDGE: f32 = 12.0;
const PRINT: f32 = 30.0;

/// Whether the other picture ends exactly where a plain bar with marks on it starts in this one.
/// `other` says where its edges fall in this blurred luma.
pub(super) fn has_caption_bar(luma: &Plane, other: &Alignment) -> bool {
    let sides = [luma.width, luma.height];
    (0..2).any(|axis| {
        let (depth, length) = (sides[axis], sides[1 - axis]);
        let [one, other] = other.0[axis];
        [(false, one.min(other)), (true, 1.0 - one.max(other))]
            .into_iter()
            .any(|(is_far, share)| {
                let thickness = (share * depth as f32).round() as usize;
                // The values along the line that lies this far in from the side.
                let line = |inwards: usize| {
                    let at = if is_far { depth - 1 - inwards } else { inwards };
                    (0..length).map(move |along| match axis {
                        0 => luma.row(along)[at],
                        _ => luma.row(at)[along],
                    })
                };
                if thickness < THINNEST || thickness + REACH >= depth {
                    return false;
                }
                let mut rim = Vec::from_iter(line(thickness - 1 - REACH));
                let ground = *rim.select_nth_unstable_by(length / 2, f32::total_cmp).1;
                let unlike = |inwards, gap| {
                    line(inwards)
                        .filter(|value| (value - ground).abs() > gap)
                        .count()
                };
                unlike(thickness - 1 - REACH, PLAIN) < length / 3
                    && unlike(thickness + REACH, EDGE) > length / 2
                    && (0..thickness - REACH).any(|inwards| unlike(inwards, PRINT) > 0)
            })
    })
}
