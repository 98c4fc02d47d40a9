//! Lloyd's k-means on long points, with the byte products that a search uses.

use std::iter::zip;

use super::centroids::{Centroids, Probe};

const ROUNDS: usize = 8;

/// The sum and the number of the points in each cell.
pub(super) struct Means {
    sums: Vec<f32>,
    pub sizes: Vec<u32>,
    dimensions: usize,
}

impl Means {
    pub fn new(cells: usize, dimensions: usize) -> Self {
        Self {
            sums: vec![0.0; cells * dimensions],
            sizes: vec![0; cells],
            dimensions,
        }
    }

    pub fn add(&mut self, cell: usize, point: &[f32]) {
        let sums = &mut self.sums[cell * self.dimensions..];
        zip(sums, point).for_each(|(sum, value)| *sum += value);
        self.sizes[cell] += 1;
    }

    /// The mean of each cell that has a point.
    pub fn iter(&self) -> impl Iterator<Item = Vec<f32>> {
        let cells = zip(self.sums.chunks(self.dimensions), &self.sizes);
        let cells = cells.filter(|&(_, &size)| size > 0);
        cells.map(|(sums, &size)| sums.iter().map(|sum| sum / size as f32).collect())
    }

    pub fn centroids(&self) -> Centroids {
        let mut centroids = Centroids::new(self.dimensions);
        self.iter().for_each(|mean| centroids.push(&mean));
        centroids
    }
}

/// From one to `k` centroids of `points`, which are not empty.
pub(super) fn k_means(points: &[Vec<f32>], k: usize) -> Centroids {
    let probes = Vec::from_iter(points.iter().map(|point| Probe::new(point)));
    let (mut centroids, mut distances) = (Centroids::new(points[0].len()), Vec::new());
    (0..k).for_each(|at| centroids.push(&points[at * points.len() / k]));
    for _ in 0..ROUNDS {
        let mut means = Means::new(centroids.len(), centroids.dimensions);
        for (point, probe) in zip(points, &probes) {
            let (cell, _) = centroids.nearest(probe, 0..centroids.len(), &mut distances);
            means.add(cell, point);
        }
        centroids = means.centroids();
    }
    centroids
}
