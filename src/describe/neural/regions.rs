//! From a network's map of features to regions.

use ndarray::{Array1, Array2, ArrayView2, ArrayView3, Axis, s};

use crate::describe::Segmentation;
use crate::signature::{Metric, Region, SignatureError};
use crate::vision::extent::extents;
use crate::vision::kmeans::k_means;

/// How much a cell's place counts in clustering, beside features of unit length.
const POSITION_WEIGHT: f32 = 1.5;
const ROUNDS: usize = 5;
/// The sides of the window around a region, as fractions of the picture's.
const WINDOW: f32 = 0.6;
/// The part of a region's vector that comes from its own cells alone. The rest comes from its
/// window: a crop shows a thing with its surroundings, and then finds its source far more often.
const OWN_PART: f32 = 0.1;
/// The size of the whole picture, as a region beside the others.
const WHOLE_SIZE: f32 = 0.6;
/// Unrelated photos then score about 0.2, as they do under `standard`. With much lower scores, the
/// global features would outvote right hits in a fusion.
const DISTANCE_WEIGHT: f32 = 1.2;

/// How a network's regions are compared.
pub(super) fn metric(dimensions: usize, regions: usize) -> Result<Metric, SignatureError> {
    Metric::cosine(dimensions, DISTANCE_WEIGHT)?.with_max_regions(regions)
}

/// Up to `count` regions of a map that is indexed by row, column and channel, then the whole
/// picture. Cells are clustered on the first `leading` channels, and averaged on all.
pub(super) fn of_map(map: ArrayView3<f32>, leading: usize, count: usize) -> Segmentation {
    let (height, width, channels) = map.dim();
    let cells = map
        .to_shape((height * width, channels))
        .expect("the lengths agree");
    let whole = Region::whole(cells.mean_axis(Axis(0)).expect("a map has cells").to_vec());
    let places = Array2::from_shape_fn((height * width, 2), |(cell, axis)| match axis {
        0 => ((cell % width) as f32 + 0.5) / width as f32,
        _ => ((cell / width) as f32 + 0.5) / height as f32,
    });
    let features = cells.slice(s![.., ..leading]);
    let labels = Array1::from(cluster(features, &places, count.max(1)));
    if labels.iter().all(|&label| label == 0) {
        return vec![whole].into();
    }

    // The floor keeps a size above 0 where the network is silent.
    let activation = features.map_axis(Axis(1), |cell| cell.abs().sum() + 1e-9);
    let grid = labels
        .to_shape((height, width))
        .expect("the lengths agree")
        .to_owned();
    let regions = (0..)
        .zip(extents(grid.view(), count))
        .map(|(label, extent)| {
            let edges = extent?.edges;
            let members = labels.mapv(|other| f32::from(other == label));
            let size = members.dot(&activation) / activation.sum() * (1.0 - WHOLE_SIZE);
            let own = &members / members.sum();
            let centre = own.dot(&places);
            let (across, down) = (window(centre[0], width), window(centre[1], height));
            let mut vector = Array1::zeros(channels);
            for (cell, features) in cells.rows().into_iter().enumerate() {
                let around = across[cell % width] * down[cell / width];
                vector.scaled_add(OWN_PART * own[cell] + (1.0 - OWN_PART) * around, &features);
            }
            let has_direction = vector.iter().any(|&value| value != 0.0);
            has_direction.then(|| Region::within(vector.to_vec(), size, edges))
        });
    let mut segmentation = Segmentation::of_labels(regions, &grid);
    segmentation.regions.push(Region {
        size: WHOLE_SIZE,
        ..whole
    });
    segmentation
}

/// k-means on each cell's square-rooted features at unit length, and its place.
fn cluster(features: ArrayView2<f32>, places: &Array2<f32>, count: usize) -> Vec<u8> {
    let mut points = features.mapv(|value| value.max(0.0).sqrt());
    for mut point in points.rows_mut() {
        point /= point.dot(&point).sqrt().max(f32::MIN_POSITIVE);
    }
    k_means(
        ndarray::concatenate![Axis(1), points, places * POSITION_WEIGHT].view(),
        count,
        ROUNDS,
    )
}

/// Each cell's share of the window around `centre`, along one side. The window stays inside.
fn window(centre: f32, cells: usize) -> Vec<f32> {
    let length = WINDOW * cells as f32;
    let start = (centre - WINDOW / 2.0).clamp(0.0, 1.0 - WINDOW) * cells as f32;
    let overlap = |cell: f32| ((cell + 1.0).min(start + length) - cell.max(start)).max(0.0);
    (0..cells)
        .map(|cell| overlap(cell as f32) / length)
        .collect()
}
