//! k-means with a start that depends neither on chance nor on the order of the points.
//!
//! It begins with one cluster and cuts the most scattered one across its principal axis until there
//! are enough, so a mirrored picture gets the same regions as its source.

use std::iter::zip;

use ndarray::{Array2, ArrayView2};

use super::{flat, vectorized};

/// Points that are handled at once, a lane each.
const LANES: usize = 32;
/// Steps of the power method. The axis only seeds a cut, so it need not be exact.
const POWER_STEPS: usize = 2;
/// A cluster whose points are on average closer to its centre than this (squared) is one point.
const LEAST_VARIANCE: f32 = 1e-10;

/// The cluster of each row of `points`, among at most `k`. Points that are all alike give fewer.
pub(crate) fn k_means(points: ArrayView2<f32>, k: usize, rounds: usize) -> Vec<u8> {
    let mut clusters = Clusters::new(points);
    while clusters.count() < k && clusters.split() {}
    clusters.settle(rounds);
    clusters.labels().collect()
}

/// A partition of points into at most 255 clusters, none of them empty.
pub(crate) struct Clusters {
    /// The points in blocks of [`LANES`]: a block's first coordinates, then its second, and so on.
    blocks: Vec<[f32; LANES]>,
    points: usize,
    dims: usize,
    /// In blocks too. The lanes past the last point hold [`Self::NONE`].
    labels: Vec<[u32; LANES]>,
    /// Each cluster's sum of points, kept up as they move. `f64` makes their order immaterial.
    sums: Vec<f64>,
    sizes: Vec<usize>,
}

impl Clusters {
    const NONE: u32 = u32::MAX;

    /// One cluster of all the rows of `points`, which has at least one row and one column.
    pub fn new(points: ArrayView2<f32>) -> Self {
        let (count, dims) = points.dim();
        let mut blocks = vec![[0.0; LANES]; count.div_ceil(LANES) * dims];
        let mut sums = vec![0.0; dims];
        for (dim, column) in points.columns().into_iter().enumerate() {
            for (point, &value) in column.iter().enumerate() {
                blocks[point / LANES * dims + dim][point % LANES] = value;
            }
            sums[dim] = column.fold(0.0, |sum, &value| sum + f64::from(value));
        }
        let mut labels = vec![[0; LANES]; count.div_ceil(LANES)];
        labels.as_flattened_mut()[count..].fill(Self::NONE);
        Self {
            blocks,
            points: count,
            dims,
            labels,
            sums,
            sizes: vec![count],
        }
    }

    /// The number of clusters.
    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    /// The cluster of each point.
    pub fn labels(&self) -> impl Iterator<Item = u8> {
        self.labels.as_flattened()[..self.points]
            .iter()
            .map(|&label| label as u8)
    }

    /// The mean of each cluster, a row each.
    pub fn centres(&self) -> Array2<f32> {
        Array2::from_shape_fn((self.count(), self.dims), |(cluster, dim)| {
            (self.sums[cluster * self.dims + dim] / self.sizes[cluster] as f64) as f32
        })
    }

    /// The mean distance from a point to the centre of its cluster.
    pub fn mean_distance(&self) -> f32 {
        let centres = self.centres();
        let mut sums = [0.0; LANES];
        for (block, labels) in self.labels.iter().enumerate() {
            let mut own = [0.0; LANES];
            for (cluster, centre) in zip(0.., flat(&centres).chunks_exact(self.dims)) {
                let distances = self.sum_over_dims(block, centre, |_, offset| offset * offset);
                for lane in 0..LANES {
                    own[lane] = if labels[lane] == cluster {
                        distances[lane]
                    } else {
                        own[lane]
                    };
                }
            }
            zip(&mut sums, own).for_each(|(sum, own)| *sum += own.sqrt());
        }
        sums.iter().sum::<f32>() / self.points as f32
    }

    /// Cuts the most scattered cluster in two. Returns `false` if none can be cut.
    pub fn split(&mut self) -> bool {
        self.count() < usize::from(u8::MAX) && vectorized!(self.cut())
    }

    /// Moves each point to its nearest centre, until none moves or for at most `rounds` rounds.
    pub fn settle(&mut self, rounds: usize) {
        for _ in 0..rounds {
            if !vectorized!(self.reassign()) {
                break;
            }
        }
    }

    #[inline(always)]
    fn reassign(&mut self) -> bool {
        let centres = self.centres();
        let mut moved = false;
        for block in 0..self.labels.len() {
            let (mut least, mut nearest) = ([f32::INFINITY; LANES], [0; LANES]);
            for (cluster, centre) in zip(0.., flat(&centres).chunks_exact(self.dims)) {
                let distances = self.sum_over_dims(block, centre, |_, offset| offset * offset);
                for lane in 0..LANES {
                    let nearer = distances[lane] < least[lane];
                    nearest[lane] = if nearer { cluster } else { nearest[lane] };
                    least[lane] = if nearer { distances[lane] } else { least[lane] };
                }
            }
            moved |= self.relabel(block, &nearest);
        }
        moved
    }

    #[inline(always)]
    fn cut(&mut self) -> bool {
        let centres = self.centres();
        let mut widest = (0, 0.0, vec![0.0; self.dims]);
        for (cluster, centre) in zip(0.., flat(&centres).chunks_exact(self.dims)) {
            let scatter = self.sum_over_members(cluster, centre, None);
            let total: f32 = scatter.iter().sum();
            if total > widest.1 && total > LEAST_VARIANCE * self.sizes[cluster as usize] as f32 {
                widest = (cluster, total, scatter);
            }
        }
        let (cluster, total, scatter) = widest;
        if total == 0.0 {
            return false;
        }
        let centre = &flat(&centres)[cluster as usize * self.dims..][..self.dims];
        let most = scatter.iter().copied().fold(0.0, f32::max);
        let start = scatter.iter().position(|&value| value == most);
        let mut axis: Vec<f32> = (0..self.dims)
            .map(|dim| f32::from(Some(dim) == start))
            .collect();
        for _ in 0..POWER_STEPS {
            axis = self.sum_over_members(cluster, centre, Some(&axis));
            axis.iter_mut().for_each(|value| *value /= total);
        }

        let fresh = self.count();
        self.sizes.push(0);
        self.sums.resize(self.sums.len() + self.dims, 0.0);
        for block in 0..self.labels.len() {
            let along = self.sum_over_dims(block, centre, |dim, offset| axis[dim] * offset);
            let mut labels = self.labels[block];
            for (label, along) in zip(&mut labels, along) {
                *label = if *label == cluster && along > 0.0 {
                    fresh as u32
                } else {
                    *label
                };
            }
            self.relabel(block, &labels);
        }
        // Rounding can leave every point on one side.
        if self.sizes[fresh] == 0 {
            self.sizes.pop();
            self.sums.truncate(fresh * self.dims);
        }
        self.count() > fresh
    }

    /// For each point of a block, the sum of a term of its offset from `centre` in each dimension.
    #[inline(always)]
    fn sum_over_dims(
        &self,
        block: usize,
        centre: &[f32],
        term: impl Fn(usize, f32) -> f32,
    ) -> [f32; LANES] {
        let mut sums = [0.0; LANES];
        for (dim, (values, centre)) in zip(&self.blocks[block * self.dims..], centre).enumerate() {
            for lane in 0..LANES {
                sums[lane] += term(dim, values[lane] - centre);
            }
        }
        sums
    }

    /// A cluster's scatter matrix times `axis`, or without one the diagonal of that matrix.
    #[inline(always)]
    fn sum_over_members(&self, cluster: u32, centre: &[f32], axis: Option<&[f32]>) -> Vec<f32> {
        let mut sums = vec![[0.0; LANES]; self.dims];
        for (block, labels) in self.labels.iter().enumerate() {
            let along = match axis {
                Some(axis) => self.sum_over_dims(block, centre, |dim, offset| axis[dim] * offset),
                None => [0.0; LANES],
            };
            for ((values, centre), sums) in
                zip(zip(&self.blocks[block * self.dims..], centre), &mut sums)
            {
                for lane in 0..LANES {
                    let offset = values[lane] - centre;
                    let term = offset * if axis.is_some() { along[lane] } else { offset };
                    sums[lane] += if labels[lane] == cluster { term } else { 0.0 };
                }
            }
        }
        sums.iter().map(|lanes| lanes.iter().sum()).collect()
    }

    /// Gives a block's points new labels, except that a cluster keeps its last point.
    #[inline(always)]
    fn relabel(&mut self, block: usize, labels: &[u32; LANES]) -> bool {
        let mut changed = 0u32;
        for (lane, (&old, &new)) in zip(&self.labels[block], labels).enumerate() {
            changed |= u32::from(old != new && old != Self::NONE) << lane;
        }
        let mut moved = false;
        while changed != 0 {
            let lane = changed.trailing_zeros() as usize;
            changed &= changed - 1;
            let (from, to) = (self.labels[block][lane] as usize, labels[lane] as usize);
            if self.sizes[from] == 1 {
                continue;
            }
            self.labels[block][lane] = labels[lane];
            self.sizes[from] -= 1;
            self.sizes[to] += 1;
            for (dim, values) in self.blocks[block * self.dims..][..self.dims]
                .iter()
                .enumerate()
            {
                self.sums[from * self.dims + dim] -= f64::from(values[lane]);
                self.sums[to * self.dims + dim] += f64::from(values[lane]);
            }
            moved = true;
        }
        moved
    }
}

#[cfg(test)]
mod tests {
    use ndarray::s;

    use super::*;

    /// Points scattered round four corners, which take turns.
    fn blobs(count: usize, dims: usize) -> Array2<f32> {
        let mut random = fastrand::Rng::with_seed(2);
        Array2::from_shape_fn((count, dims), |(point, dim)| {
            f32::from(dim % 4 == point % 4) * (3 + point % 4) as f32 + random.f32() * 0.3
        })
    }

    #[test]
    fn finds_separate_blobs_in_few_and_many_dimensions() {
        for dims in [4, 300] {
            let labels = k_means(blobs(101, dims).view(), 4, 20);
            let mut first = labels[..4].to_vec();
            assert!(
                labels
                    .iter()
                    .enumerate()
                    .all(|(point, &label)| label == first[point % 4])
            );
            first.sort_unstable();
            assert_eq!(first, [0, 1, 2, 3]);
        }
    }

    #[test]
    fn the_order_of_the_points_does_not_matter() {
        let points = blobs(333, 5);
        let mut reversed = k_means(points.slice(s![..;-1, ..]), 7, 20);
        reversed.reverse();
        assert_eq!(k_means(points.view(), 7, 20), reversed);
    }

    #[test]
    fn settled_points_are_nearest_to_the_mean_of_their_own_cluster() {
        let points = blobs(200, 3);
        let mut clusters = Clusters::new(points.view());
        (0..5).for_each(|_| assert!(clusters.split()));
        clusters.settle(100);
        let (labels, centres): (Vec<u8>, _) = (clusters.labels().collect(), clusters.centres());
        for (cluster, centre) in zip(0.., centres.rows()) {
            let members: Vec<usize> = (0..200).filter(|&point| labels[point] == cluster).collect();
            let members = points.select(ndarray::Axis(0), &members);
            assert!(
                (members.mean_axis(ndarray::Axis(0)).unwrap() - centre)
                    .pow2()
                    .sum()
                    < 1e-9
            );
            for point in members.rows() {
                let own = (&point - &centre).pow2().sum();
                assert!(
                    centres
                        .rows()
                        .into_iter()
                        .all(|other| own <= (&point - &other).pow2().sum() + 1e-6)
                );
            }
        }
    }

    #[test]
    fn the_mean_distance_of_two_pairs() {
        let mut clusters = Clusters::new(ndarray::array![[0.0], [2.0], [20.0], [26.0]].view());
        assert!(clusters.split());
        assert_eq!(clusters.mean_distance(), (1.0 + 1.0 + 3.0 + 3.0) / 4.0);
    }

    #[test]
    fn identical_points_stay_one_cluster() {
        assert_eq!(
            k_means(Array2::from_elem((40, 3), 0.7).view(), 5, 10),
            [0; 40]
        );
        assert_eq!(k_means(Array2::zeros((1, 3)).view(), 5, 10), [0]);
    }
}
