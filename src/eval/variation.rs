//! What unlabelled pictures teach: how regions differ between pictures, and under edits.

use std::ops::Range;
use std::path::Path;

use ndarray::{Array1, Array2, ArrayView1, Axis, s};

use super::folder::{find_files, steps, with_picture};
use super::{Edit, EvalError, Observer};
use crate::describe::DescriptorError;
use crate::describe::projection::Projection;
use crate::picture::Picture;
use crate::signature::Region;
use crate::vision::axes::{Moments, leading_axes};

const FEWEST_PICTURES: usize = 50;
/// Of more files than this, an even spread is read.
const MOST_PICTURES: usize = 2000;

/// The statistics of the regions of a folder's pictures.
pub(super) struct Variation<'a> {
    folder: &'a Path,
    mean: Array1<f64>,
    /// The covariance of all regions.
    pub total: Array2<f64>,
    /// The covariance of the difference between a region of a copy and the nearest of its source.
    nuisance: Array2<f64>,
}

/// How far a fit trusts its pictures.
#[derive(Clone, Copy)]
pub(super) struct Restraint {
    /// What is added to the nuisance on every axis, in its mean variance.
    pub ridge: f64,
    /// See [`leading_axes`].
    pub whitening: f64,
}

impl<'a> Variation<'a> {
    /// `edits` gives the copies to make of a picture by its number, and `regions` gives at least
    /// one region, all of one length.
    pub fn read<const N: usize>(
        folder: &'a Path,
        edits: impl Fn(usize) -> [Edit; N] + Sync,
        regions: impl Fn(&Picture) -> Result<Vec<Region>, DescriptorError> + Sync,
        observer: Observer,
    ) -> Result<Self, EvalError> {
        let vectors = |picture: &Picture| {
            let regions = regions(picture)?;
            let shape = (regions.len(), regions[0].vector.len());
            Ok::<_, DescriptorError>(Array2::from_shape_fn(shape, |(row, at)| {
                regions[row].vector[at]
            }))
        };
        let files = find_files(folder, observer)?;
        let count = files.len().min(MOST_PICTURES);
        let files = Vec::from_iter((0..count).map(|number| &files[number * files.len() / count]));
        let samples = steps("Describing", &files, observer, |number, path| {
            with_picture(path, observer, |picture| {
                let own = vectors(picture)?;
                let mut changes = Array2::zeros((0, own.ncols()));
                for (edit, seed) in edits(number).into_iter().zip((number * N) as u64..) {
                    for copy in vectors(&edit.apply(picture, seed)?)?.rows() {
                        let change = shortest(&own - &copy);
                        changes.push_row(change.view()).expect("the lengths agree");
                    }
                }
                Ok((own, changes))
            })
        })?;
        let (own, changes): (Vec<_>, Vec<_>) = samples.into_iter().flatten().unzip();
        if own.len() < FEWEST_PICTURES {
            return Err(EvalError::TooFewPictures {
                path: folder.to_owned(),
                found: own.len(),
                least: FEWEST_PICTURES,
            });
        }
        let (own, changes) = rayon::join(|| moments(&own), || moments(&changes));
        Ok(Self {
            folder,
            mean: own.mean(),
            total: own.covariance(),
            nuisance: changes.mean_square(),
        })
    }

    /// The bytes of a projection of the features in `input`, once each is multiplied by its entry
    /// of `scales`. It keeps the axes with the most total variance for their nuisance.
    pub fn projection(
        &self,
        input: Range<usize>,
        scales: &Array1<f64>,
        dimensions: usize,
        restraint: Restraint,
    ) -> Result<Vec<u8>, EvalError> {
        let scales = scales.slice(s![input.clone()]);
        let scaled = |matrix: &Array2<f64>| {
            &matrix.slice(s![input.clone(), input.clone()]) * &scales * scales.insert_axis(Axis(1))
        };
        let mut nuisance = scaled(&self.nuisance);
        let ridge = restraint.ridge * nuisance.diag().sum() / scales.len() as f64;
        nuisance
            .diag_mut()
            .mapv_inplace(|variance| variance + ridge);
        let axes = leading_axes(
            &scaled(&self.total),
            &nuisance,
            dimensions,
            restraint.whitening,
        );
        let axes = axes.ok_or_else(|| EvalError::TooAlike(self.folder.to_owned()))? * scales;
        Ok(Projection::encode(
            &self.mean.slice(s![input]).to_owned(),
            &axes,
        ))
    }
}

fn shortest(vectors: Array2<f32>) -> Array1<f32> {
    let square = |row: &ArrayView1<f32>| row.dot(row);
    let rows = vectors.rows().into_iter();
    let least = rows.min_by(|a, b| square(a).total_cmp(&square(b)));
    least.expect("a picture has a region").to_owned()
}

/// Adds the rows in batches, which are several times faster than single pictures.
fn moments(samples: &[Array2<f32>]) -> Moments {
    let mut moments = Moments::new(samples[0].ncols());
    for batch in samples.chunks(32) {
        let views = Vec::from_iter(batch.iter().map(|rows| rows.view()));
        moments.add(
            ndarray::concatenate(Axis(0), &views)
                .expect("the lengths agree")
                .view(),
        );
    }
    moments
}
