//! Section 3.2: k-means on the cells of the LL band, and the choice of K.

use std::iter::zip;

use ndarray::{Array2, ArrayView1};

use super::pyramid::Pyramid;
use crate::vision::kmeans::Clusters;

/// The least K that is tried.
const FEWEST: usize = 3;
/// The greatest K that is tried.
pub(super) const MOST: usize = 8;
/// Rounds of k-means for each K. Each K starts from the last, so few cells move after these.
const ROUNDS: usize = 10;

/// The region of each cell. A picture with fewer than three distinct cells has fewer regions.
pub(super) fn label(channels: &[Pyramid; 3], weights: [f32; 2]) -> Array2<u8> {
    let points = points(channels, weights);
    let mut clusters = Clusters::new(points.t());
    let mut best = (f32::INFINITY, clusters.labels().collect::<Vec<_>>());
    while clusters.count() < MOST && clusters.split() {
        clusters.settle(ROUNDS);
        let validity = if clusters.count() < FEWEST {
            f32::INFINITY
        } else {
            validity(&clusters)
        };
        if validity <= best.0 {
            best = (validity, clusters.labels().collect());
        }
    }
    Array2::from_shape_vec(channels[0].low().dim(), best.1).expect("there is a label for each cell")
}

/// (3.1), a row for each feature, scaled so that the plain distance between cells is (3.7).
fn points([y, i, q]: &[Pyramid; 3], [luma, chroma]: [f32; 2]) -> Array2<f32> {
    let (height, width) = y.low().dim();
    let details = [i, q]
        .into_iter()
        .flat_map(|channel| channel.levels[0].details());
    let bands = [y, i, q].map(Pyramid::low).into_iter().chain(details);
    let mut points = ndarray::Array3::zeros((9, height, width));
    for (index, (mut feature, band)) in zip(points.outer_iter_mut(), bands).enumerate() {
        // After an odd side, a high band is one cell short.
        let mut covered = feature.slice_mut(ndarray::s![..band.nrows(), ..band.ncols()]);
        covered.scaled_add(if index == 0 { luma } else { chroma }.sqrt(), band);
    }
    points
        .into_shape_with_order((9, height * width))
        .expect("the size is the same")
}

/// (3.6): the mean distance to a cell's own centre (3.4) over the least between two centres (3.5).
fn validity(clusters: &Clusters) -> f32 {
    let distance = |a: ArrayView1<f32>, b: ArrayView1<f32>| (&a - &b).pow2().sum().sqrt();
    let centres = clusters.centres();
    let pairs = (0..clusters.count()).flat_map(|i| (0..i).map(move |j| (i, j)));
    let inter = pairs.map(|(i, j)| distance(centres.row(i), centres.row(j)));
    clusters.mean_distance() / inter.fold(f32::INFINITY, f32::min)
}
