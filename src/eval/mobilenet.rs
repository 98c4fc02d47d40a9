//! Fitting the projection of `mobilenet`.

use std::path::Path;

use ndarray::{Array2, ArrayView1, Axis};

use super::folder::{find_files, steps, with_picture};
use super::{Edit, EvalError, Observer};
use crate::describe::DescriptorError;
use crate::describe::neural::mobilenet::{DIMENSIONS, FEATURES, Mobilenet};
use crate::describe::projection::Projection;
use crate::picture::Picture;
use crate::vision::axes::{Moments, leading_axes};

/// Each photo is cropped twice, and also gets one of these in turn.
const BLEMISHES: [Edit; 3] = [Edit::Noise, Edit::SmallJpeg, Edit::Brighter];
/// What is added to the nuisance on every axis, in its mean variance.
const RIDGE: f64 = 1.0;
const WHITENING: f64 = 0.3;

/// The bytes of the projection that `mobilenet` has built in, when `folder` is its training set.
///
/// It keeps the axes along which regions differ much between photos, and little between a photo
/// and an edited copy. It needs no labels.
pub fn fit_mobilenet(folder: impl AsRef<Path>, observer: Observer) -> Result<Vec<u8>, EvalError> {
    let (folder, mobilenet) = (folder.as_ref(), Mobilenet::new(None));
    let samples = steps(
        "Describing",
        &find_files(folder, observer)?,
        observer,
        |number, path| {
            with_picture(path, observer, |picture| {
                sample(&mobilenet, picture, number)
            })
        },
    )?;
    let (mut regions, mut changes) = (Moments::new(FEATURES), Moments::new(FEATURES));
    for (own, changed) in samples.iter().flatten() {
        regions.add(own.view());
        changes.add(changed.view());
    }
    let mut nuisance = changes.mean_square();
    let ridge = RIDGE * nuisance.diag().sum() / FEATURES as f64;
    nuisance
        .diag_mut()
        .mapv_inplace(|variance| variance + ridge);
    let axes = leading_axes(&regions.covariance(), &nuisance, DIMENSIONS, WHITENING);
    let axes = axes.ok_or_else(|| EvalError::TooAlike(folder.to_owned()))?;
    Ok(Projection::encode(&regions.mean(), &axes))
}

/// A photo's regions, and how each region of its copies differs from the nearest of those.
fn sample(
    mobilenet: &Mobilenet,
    picture: &Picture,
    number: usize,
) -> Result<(Array2<f32>, Array2<f32>), DescriptorError> {
    let vectors = |picture: &Picture| -> Result<Array2<f32>, DescriptorError> {
        let regions = mobilenet.unprojected(picture)?.0.regions;
        Ok(Array2::from_shape_fn(
            (regions.len(), FEATURES),
            |(region, at)| regions[region].vector[at],
        ))
    };
    let own = vectors(picture)?;
    let edits = [
        Edit::QuarterCrop,
        Edit::QuarterCrop,
        BLEMISHES[number % BLEMISHES.len()],
    ];
    let mut changes = Array2::zeros((0, FEATURES));
    for (edit, seed) in edits.into_iter().zip((number * edits.len()) as u64..) {
        for vector in vectors(&edit.apply(picture, seed)?)?.rows() {
            let likeness = |other: &ArrayView1<f32>| other.dot(&vector);
            let nearest = own
                .rows()
                .into_iter()
                .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            let change = &vector - &nearest.expect("a picture has a region");
            changes
                .push(Axis(0), change.view())
                .expect("the lengths agree");
        }
    }
    Ok((own, changes))
}
