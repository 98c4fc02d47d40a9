//! Fitting the projections of `standard`.

use std::path::Path;

use ndarray::{Array1, Array2, s};

use super::folder::steps;
use super::variation::{Restraint, Variation};
use super::{Edit, EvalError, Observer};
use crate::describe::Descriptor;
use crate::describe::standard::StandardSettings;
use crate::describe::standard::features::{self, Features};
use crate::describe::standard::view::View;
use crate::picture::Picture;

const EDITS: [Edit; 5] = [
    Edit::Noise,
    Edit::SmallJpeg,
    Edit::Brighter,
    Edit::HalfCrop,
    Edit::QuarterCrop,
];
const RESTRAINT: Restraint = Restraint {
    ridge: 15.0,
    whitening: 0.35,
};
/// The histograms of a segment with a smaller share are too unsteady to learn from.
const LEAST_SHARE: f32 = 0.1;

/// `standard`, with its projection fitted to the pictures under `folder`, which need no labels.
///
/// It keeps the axes along which segments differ much between pictures, and little between a
/// picture and an edited copy. The same files give the same descriptor on any number of threads.
///
/// ```no_run
/// let descriptor = tantivy_likeness::eval::fit_standard("fabrics", &|_| ())?;
/// std::fs::write("fabrics.json", serde_json::to_vec(&descriptor)?)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn fit_standard(folder: impl AsRef<Path>, observer: Observer) -> Result<Descriptor, EvalError> {
    let settings = StandardSettings::with_projection(&standard_projection(folder, observer)?);
    Ok(Descriptor::from_settings(&settings)?)
}

/// The bytes of the projection that `standard` has built in, when `folder` is its training set.
pub fn standard_projection(
    folder: impl AsRef<Path>,
    observer: Observer,
) -> Result<Vec<u8>, EvalError> {
    let segments = |picture: &Picture| {
        let all = Features::of(picture)?.segments.into_iter().flatten();
        Ok(all.filter(|segment| segment.size > LEAST_SHARE).collect())
    };
    let variation = Variation::read(folder.as_ref(), |_| EDITS, segments, observer)?;
    let scales = family_scales(&variation.total);
    let projections = steps("Solving", &View::ALL, observer, |_, view| {
        variation.projection(view.input(), &scales, view.dimensions(), RESTRAINT)
    })?;
    Ok(projections.concat())
}

/// The factor for each feature that gives its family the spread that it should have.
fn family_scales(covariance: &Array2<f64>) -> Array1<f64> {
    let mut scales = Vec::new();
    for (len, spread) in features::families() {
        let variance = covariance
            .diag()
            .slice(s![scales.len()..scales.len() + len])
            .sum();
        // The floor is for a family that these pictures lack, as grey ones lack colour.
        scales.resize(scales.len() + len, spread / variance.max(0.01).sqrt());
    }
    scales.into()
}
