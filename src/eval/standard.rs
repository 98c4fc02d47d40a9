//! Fitting the projections of `standard`.

use std::path::Path;

use ndarray::{Array1, Array2, ArrayView1, Axis, s};

use super::folder::{find_files, steps, with_picture};
use super::{Edit, EvalError, Observer};
use crate::describe::DescriptorError;
use crate::describe::projection::Projection;
use crate::describe::standard::features::{self, Features};
use crate::describe::standard::view::View;
use crate::picture::Picture;
use crate::vision::axes::{Moments, leading_axes};

const FEWEST_PICTURES: usize = 50;
/// Of more files than this, an even spread is read.
const MOST_PICTURES: usize = 2000;
const EDITS: [Edit; 5] = [
    Edit::Noise,
    Edit::SmallJpeg,
    Edit::Brighter,
    Edit::HalfCrop,
    Edit::QuarterCrop,
];
/// What is added to the nuisance on every axis, in its mean variance.
const RIDGE: f64 = 15.0;
const WHITENING: f64 = 0.35;

/// Fits the projection of `standard` to the pictures under `folder`, which need no labels.
///
/// It keeps the axes along which segments differ much between pictures, and little between a
/// picture and an edited copy. The same files give the same bytes on any number of threads.
///
/// ```no_run
/// use tantivy_likeness::describe::standard::StandardSettings;
/// use tantivy_likeness::{Descriptor, eval};
///
/// let projection = eval::fit_standard("fabrics", &|_| ())?;
/// let descriptor = Descriptor::try_from(StandardSettings::with_projection(&projection))?;
/// # Ok::<(), eval::EvalError>(())
/// ```
pub fn fit_standard(folder: impl AsRef<Path>, observer: Observer) -> Result<Vec<u8>, EvalError> {
    let folder = folder.as_ref();
    let files = find_files(folder, observer)?;
    let count = files.len().min(MOST_PICTURES);
    let files = Vec::from_iter((0..count).map(|number| &files[number * files.len() / count]));
    let samples = steps("Describing", &files, observer, |number, path| {
        with_picture(path, observer, |picture| Sample::of(picture, number))
    })?;
    let samples = Vec::from_iter(samples.into_iter().flatten());
    if samples.len() < FEWEST_PICTURES {
        return Err(EvalError::TooFewPictures {
            path: folder.to_owned(),
            found: samples.len(),
            least: FEWEST_PICTURES,
        });
    }

    let moments_of = |part: fn(&Sample) -> &Array2<f32>| {
        let mut moments = Moments::new(features::ALL.len());
        for batch in samples.chunks(32) {
            let rows = Vec::from_iter(batch.iter().map(|sample| part(sample).view()));
            moments.add(
                ndarray::concatenate(Axis(0), &rows)
                    .expect("the lengths agree")
                    .view(),
            );
        }
        moments
    };
    let (segments, changes) = rayon::join(
        || moments_of(|sample| &sample.segments),
        || moments_of(|sample| &sample.changes),
    );
    let (total, nuisance) = (segments.covariance(), changes.mean_square());
    let (mean, scales) = (segments.mean(), family_scales(&total));
    let projections = steps("Solving", &View::ALL, observer, |_, view| {
        let scales = scales.slice(s![view.input()]);
        let scaled = |matrix: &Array2<f64>| {
            &matrix.slice(s![view.input(), view.input()]) * &scales * scales.insert_axis(Axis(1))
        };
        let mut nuisance = scaled(&nuisance);
        let ridge = RIDGE * nuisance.diag().sum() / scales.len() as f64;
        nuisance
            .diag_mut()
            .mapv_inplace(|variance| variance + ridge);
        let axes = leading_axes(&scaled(&total), &nuisance, view.dimensions(), WHITENING);
        let axes = axes.ok_or_else(|| EvalError::TooAlike(folder.to_owned()))? * scales;
        Ok(Projection::encode(
            &mean.slice(s![view.input()]).to_owned(),
            &axes,
        ))
    })?;
    Ok(projections.concat())
}

/// What a picture teaches, a row for each segment.
struct Sample {
    segments: Array2<f32>,
    /// How each segment of its edited copies differs from the nearest of its own.
    changes: Array2<f32>,
}

impl Sample {
    fn of(picture: &Picture, number: usize) -> Result<Self, DescriptorError> {
        let segments = segments_of(picture)?;
        let mut changes = Array2::zeros((0, segments.ncols()));
        for (edit, seed) in EDITS.into_iter().zip((number * EDITS.len()) as u64..) {
            for copy in segments_of(&edit.apply(picture, seed)?)?.rows() {
                let differences = &segments - &copy;
                let length = |row: &ArrayView1<f32>| row.dot(row);
                let least = differences
                    .rows()
                    .into_iter()
                    .min_by(|a, b| length(a).total_cmp(&length(b)));
                changes
                    .push_row(least.expect("a picture has a segment"))
                    .expect("the lengths agree");
            }
        }
        Ok(Self { segments, changes })
    }
}

/// The features of each segment that is large enough for its histograms to be steady.
fn segments_of(picture: &Picture) -> Result<Array2<f32>, DescriptorError> {
    let segments = Features::of(picture)?.segments.into_iter().flatten();
    let large = Vec::from_iter(segments.filter(|segment| segment.size > 0.1));
    Ok(Array2::from_shape_fn(
        (large.len(), features::ALL.len()),
        |(row, at)| large[row].vector[at],
    ))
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
