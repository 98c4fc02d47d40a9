//! Do two pictures say the same, when they are compared pixel by pixel?
//!
//! They are brought to one scale, laid over each other by [`align`] and given the same [`tone`]. The
//! [`errors`] that remain must all be within the [`tolerance`] that their own noise sets.

mod align;
mod bar;
mod changes;
mod errors;
mod plane;
mod tolerance;
mod tone;

use image::RgbImage;

use self::align::{Alignment, Overlap};
use self::bar::has_caption_bar;
pub(super) use self::changes::Changes;
use self::errors::{CELL, Cell, Errors};
use self::plane::{Plane, YCBCR};
use self::tolerance::{CHROMA, LUMA, Tolerance, is_same_color};
use self::tone::ToneCurve;
use super::compare::{BLANK, best_overlay};
use crate::picture::{Picture, PictureError};
use crate::signature::thumbnail::Thumbnail;
use crate::vision::cosines::analyse;
use crate::vision::vectorized;

/// Larger pictures are compared at this many pixels, at which the print of a page is still legible.
const MOST_PIXELS: f32 = 2.1e6;
/// The thumbnails' difference up to which their overlay is fitted in full.
const ROUGHEST_OVERLAY: f32 = 10.0;
/// A smaller share of a side has no room for a caption.
const THINNEST_CROP: f32 = 0.015;
/// A wide photo may have been squeezed into a square, but no further.
const MOST_STRETCH: f32 = 2.5;
/// The pixels at each edge that are left out, because blur and JPEG mix in what lies beyond a crop.
const MARGIN: usize = 3;
/// A smaller picture is enlarged, so that something is left within its margins.
const SHORTEST_SIDE: u32 = 16;

pub(super) struct Comparison {
    pub is_copy: bool,
    /// The largest error in luma, of which a copy has 1 at most.
    pub misfit: f32,
    /// Whether the second picture goes on beyond an edge of the first.
    pub shows_more: bool,
    /// How the second picture differs, in the frame of the first.
    pub changes: Changes,
}

pub(super) fn compare(pictures: [&Picture; 2]) -> Result<Comparison, PictureError> {
    let thumbnails = [thumbnail(pictures[0])?, thumbnail(pictures[1])?];
    let (difference, overlay) = vectorized!(best_overlay(thumbnails.each_ref(), ROUGHEST_OVERLAY));
    let spans = [0, 1].map(|picture| overlay.spans(picture));
    let images = at_one_scale(pictures, spans)?;
    let luma = images.each_ref().map(blurred_luma);
    let mut alignment = Alignment::between(spans[0], spans[1]);
    alignment.refine(luma.each_ref());
    // A tone curve could turn any blank picture into any other.
    let may_retone = difference < BLANK;
    let mut comparison = vectorized!(compare_aligned(images, luma, &alignment, may_retone));
    let [one, other] = pictures
        .map(Picture::dimensions)
        .map(|(width, height)| width as f32 / height as f32);
    comparison.is_copy &= (1.0 / MOST_STRETCH..MOST_STRETCH).contains(&(one / other));
    Ok(comparison)
}

#[inline(always)]
fn compare_aligned(
    mut images: [RgbImage; 2],
    mut luma: [Plane; 2],
    alignment: &Alignment,
    may_retone: bool,
) -> Comparison {
    let mut colors = [Plane::colors(&images[0]), Plane::colors(&images[1])];
    let mut tone = 0.0;
    if may_retone && let Some(curve) = ToneCurve::fit(&colors, alignment) {
        let image = &mut images[curve.picture];
        image
            .iter_mut()
            .for_each(|value| *value = curve.levels[usize::from(*value)]);
        (luma[curve.picture], colors[curve.picture]) = (blurred_luma(image), Plane::colors(image));
        tone = curve.strength();
    }
    drop(images);

    let common = Overlap::new(luma.each_ref(), alignment, MARGIN);
    let corner = [common.xs.start, common.ys.start];
    let errors = Errors::new(common);
    let mut cells = errors.cells();
    let tolerance = Tolerance::new(&LUMA, &cells, tone);
    if tolerance.is_noisy() {
        allow_for_saturation(&mut cells, &errors, &colors[0], corner);
    }
    let changes = Changes::new(&errors, &cells, &tolerance, corner, luma[0].extent);
    let mut is_copy = !cells.is_empty()
        && tolerance.admits(&cells)
        && !has_caption_bar(&luma[0], &alignment.inverse())
        && !has_caption_bar(&luma[1], alignment);
    if is_copy {
        let mut channels = [Vec::new(), Vec::new()];
        for (cells, &weights) in channels.iter_mut().zip(&YCBCR[1..]) {
            let planes = [
                Plane::mixed(&colors[0], weights).blurred(),
                Plane::mixed(&colors[1], weights).blurred(),
            ];
            *cells = Errors::new(Overlap::new(planes.each_ref(), alignment, MARGIN)).cells();
            is_copy &= Tolerance::new(&CHROMA, cells, tone).admits(cells);
        }
        is_copy &= is_same_color(&channels, tone);
    }
    let is_inside = |edge: &f32| (THINNEST_CROP..1.0 - THINNEST_CROP).contains(edge);
    let shows_more = alignment.0.as_flattened().iter().any(is_inside);
    Comparison {
        is_copy,
        misfit: tolerance.worst(&cells),
        shows_more,
        changes,
    }
}

/// JPEG smears a vivid colour over the print on it, and clipping the result changes the luma too. So
/// such a colour counts as some contrast, in cells that have any.
fn allow_for_saturation(
    cells: &mut [Cell],
    errors: &Errors,
    colors: &[Plane; 3],
    corner: [usize; 2],
) {
    const VIVID: f32 = 80.0;
    const SHARE: f32 = 0.45;
    let across = errors.errors.width.div_ceil(CELL);
    for (number, cell) in cells.iter_mut().enumerate() {
        let saturation = |offset: usize| {
            let x = ((corner[0] + number % across * CELL + offset) / 2).min(colors[0].width - 1);
            let y = ((corner[1] + number / across * CELL + offset) / 2).min(colors[0].height - 1);
            let [red, green, blue] = colors.each_ref().map(|plane| plane.row(y)[x]);
            red.max(green).max(blue) - red.min(green).min(blue)
        };
        cell.contrast += (SHARE * (saturation(0).max(saturation(CELL)) - VIVID))
            .min(2.0 * cell.contrast)
            .max(0.0);
    }
}

/// The blur takes out most of what resampling and JPEG add, and leaves the strokes of print.
fn blurred_luma(image: &RgbImage) -> Plane {
    vectorized!(Plane::luma(image).blurred())
}

/// Both pictures with as many pixels in their common part as the coarser one has.
fn at_one_scale(
    pictures: [&Picture; 2],
    spans: [[[f32; 2]; 2]; 2],
) -> Result<[RgbImage; 2], PictureError> {
    let sizes =
        pictures.map(|picture| <[u32; 2]>::from(picture.dimensions()).map(|side| side as f32));
    let common = |picture: usize, axis: usize| {
        let [start, end] = spans[picture][axis];
        (end - start).abs() * sizes[picture][axis]
    };
    let coarsest = [0, 1].map(|axis| common(0, axis).min(common(1, axis)));
    let reduction = (MOST_PIXELS / (coarsest[0] * coarsest[1])).sqrt().min(1.0);
    let resized = |picture: usize| {
        let [width, height] = [0, 1].map(|axis| {
            let scale = reduction * coarsest[axis] / common(picture, axis);
            let scale = if scale > 0.95 { 1.0 } else { scale };
            ((scale * sizes[picture][axis]).round() as u32).max(SHORTEST_SIDE)
        });
        pictures[picture]
            .resized(width, height)
            .map(|image| image.into_owned())
    };
    Ok([resized(0)?, resized(1)?])
}

/// The luma alone, which is all that an overlay needs.
fn thumbnail(picture: &Picture) -> Result<Thumbnail, PictureError> {
    const SIDE: u32 = 64;
    let (width, height) = picture.dimensions();
    let image = picture.resized(SIDE, SIDE)?;
    Ok(vectorized!({
        let mut luma = Plane::luma(&image).values;
        luma.iter_mut().for_each(|value| *value /= 255.0);
        Thumbnail {
            side: (width as f32 * height as f32).sqrt(),
            luma: analyse(&luma, SIDE as usize),
            chroma: Default::default(),
        }
    }))
}
