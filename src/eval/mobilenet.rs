//! Fitting the projection of `mobilenet`.

use std::path::Path;

use ndarray::Array1;

use super::variation::{Restraint, Variation};
use super::{Edit, EvalError, Observer};
use crate::describe::neural::mobilenet::{DIMENSIONS, FEATURES, Mobilenet};
use crate::picture::Picture;

/// Each photo is cropped twice, and also gets one of these in turn.
const BLEMISHES: [Edit; 3] = [Edit::Noise, Edit::SmallJpeg, Edit::Brighter];
const RESTRAINT: Restraint = Restraint {
    ridge: 1.0,
    whitening: 0.3,
};

/// The bytes of the projection that `mobilenet` has built in, when `folder` is its training set.
///
/// It keeps the axes along which regions differ much between photos, and little between a photo
/// and an edited copy. It needs no labels.
pub fn mobilenet_projection(
    folder: impl AsRef<Path>,
    observer: Observer,
) -> Result<Vec<u8>, EvalError> {
    let mobilenet = Mobilenet::new(None);
    let edits = |number: usize| {
        [
            Edit::QuarterCrop,
            Edit::QuarterCrop,
            BLEMISHES[number % BLEMISHES.len()],
        ]
    };
    let regions = |picture: &Picture| Ok(mobilenet.unprojected(picture)?.0.regions);
    let variation = Variation::read(folder.as_ref(), edits, regions, observer)?;
    variation.projection(0..FEATURES, &Array1::ones(FEATURES), DIMENSIONS, RESTRAINT)
}
