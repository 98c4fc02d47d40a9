//! Putting a segment's images into cells.
//!
//! Comparing every image with every centroid would take most of a merge. So the cells are learned in
//! groups, from a sample, and an image is compared only with the centroids of its nearest groups.

use std::iter::zip;
use std::ops::Range;

use super::centroids::{Centroids, Probe};
use super::codes::{self, BLOCK};
use super::images::Images;
use super::kmeans::{Means, k_means};

/// Fewer images than this take about as long to search exactly as through cells.
const FEWEST_IMAGES: u32 = 4096;
/// How many sampled points each centroid is learned from.
const SAMPLE: usize = 32;
/// How many groups an image's cell is looked for in.
const BEAM: usize = 6;
/// How many bytes of codes are held at once.
const WINDOW: usize = 32 << 20;

/// Whether a segment with this many images gets an inverted file.
pub(crate) fn is_worthwhile(images: u32) -> bool {
    images >= FEWEST_IMAGES
}

/// The cells of a segment. Beside the centroids, it holds six bytes for each image.
pub(crate) struct Partition<'a> {
    pub images: &'a Images,
    /// The mean point, which is the origin of the centroids.
    pub mean: Vec<f32>,
    pub centroids: Centroids,
    /// The cell of each image.
    cells: Vec<u16>,
    /// The images, cell after cell.
    pub members: Vec<u32>,
    /// Where each cell ends among those.
    pub ends: Vec<u32>,
}

impl<'a> Partition<'a> {
    pub fn new(images: &'a Images) -> Self {
        // More cells would spare a search a few codes, and cost it as much in choosing among them.
        let cells = (0.4 * f64::from(images.len()).powf(2.0 / 3.0)).min(60_000.0) as usize;
        let groups = (cells * BEAM).isqrt().min(cells);
        let first = Vec::from_iter(
            images
                .sample(SAMPLE * groups)
                .map(|image| images.point(image)),
        );
        let mut means = Means::new(1, first[0].len());
        first.iter().for_each(|point| means.add(0, point));
        let mut partition = Self {
            images,
            cells: Vec::new(),
            mean: means.iter().flatten().collect(),
            centroids: Centroids::new(first[0].len()),
            members: Vec::new(),
            ends: Vec::new(),
        };
        let first = Vec::from_iter(first.into_iter().map(|point| partition.centred(point)));
        let (leaders, groups) = partition.learn(cells, &k_means(&first, groups));
        partition.fill(&leaders, &groups);
        partition
    }

    pub fn centred(&self, mut point: Vec<f32>) -> Vec<f32> {
        zip(&mut point, &self.mean).for_each(|(value, mean)| *value -= mean);
        point
    }

    pub fn point(&self, image: u32) -> Vec<f32> {
        self.centred(self.images.point(image))
    }

    pub fn cell_of(&self, image: u32) -> usize {
        self.cells[image as usize].into()
    }

    pub fn size(&self, cell: usize) -> u32 {
        self.ends[cell] - cell.checked_sub(1).map_or(0, |before| self.ends[before])
    }

    /// Learns about `cells` centroids, in a group around each of `seeds`. It gives the centre and the
    /// cells of each group that has any.
    fn learn(&mut self, cells: usize, seeds: &Centroids) -> (Centroids, Vec<Range<usize>>) {
        let (mut samples, mut distances) = (vec![Vec::new(); seeds.len()], Vec::new());
        for image in self.images.sample(SAMPLE * cells) {
            let probe = Probe::new(&self.point(image));
            samples[seeds.nearest(&probe, 0..seeds.len(), &mut distances).0].push(image);
        }
        // A crowd of copies must not make one group's k-means quadratic.
        let most = 8 * SAMPLE * (cells / BEAM).isqrt().max(1);
        let (mut leaders, mut groups) = (Centroids::new(seeds.dimensions), Vec::new());
        for (seed, sample) in samples
            .iter()
            .enumerate()
            .filter(|(_, all)| !all.is_empty())
        {
            let sample = sample.iter().step_by(sample.len().div_ceil(most));
            let points = Vec::from_iter(sample.map(|&image| self.point(image)));
            let start = self.centroids.len();
            let own = k_means(&points, (points.len() / SAMPLE).max(1));
            self.centroids.rows.extend(own.rows);
            groups.push(start..self.centroids.len());
            leaders.push(&seeds.get(seed));
        }
        (leaders, groups)
    }

    /// Gives each image its cell, moves each centroid to the mean of its images, and drops empty cells.
    fn fill(&mut self, leaders: &Centroids, groups: &[Range<usize>]) {
        let mut means = Means::new(self.centroids.len(), leaders.dimensions);
        let (mut distances, mut nearest) = (Vec::new(), Vec::new());
        let cell_of = |image| {
            let point = self.point(image);
            let probe = Probe::new(&point);
            leaders.distances(&probe, 0..groups.len(), &mut distances);
            nearest.splice(.., zip(distances.iter().copied(), groups));
            let beam = BEAM.min(groups.len());
            nearest.select_nth_unstable_by(beam - 1, |a, b| a.0.total_cmp(&b.0));
            let found = nearest[..beam].iter();
            let found = found.map(|(_, cells)| {
                self.centroids
                    .nearest(&probe, (*cells).clone(), &mut distances)
            });
            let cell = found
                .min_by(|a, b| a.1.total_cmp(&b.1))
                .map_or(0, |best| best.0);
            means.add(cell, &point);
            cell as u16
        };
        self.cells = Vec::from_iter((0..self.images.len()).map(cell_of));

        // For each cell: its number once the empty ones are gone, and its next free place.
        let (mut next, mut end) = (Vec::new(), 0);
        for &size in &means.sizes {
            next.push((self.ends.len() as u16, end as usize));
            end += size;
            self.ends.extend((size > 0).then_some(end));
        }
        self.members = vec![0; self.cells.len()];
        for (image, cell) in zip(0.., &mut self.cells) {
            let (number, place) = &mut next[usize::from(*cell)];
            (*cell, self.members[*place]) = (*number, image);
            *place += 1;
        }
        self.centroids = means.centroids();
    }

    /// The codes of the centroids, as points of one cell around the origin.
    pub fn centroid_blocks(&self) -> Vec<u8> {
        let (block_len, origin) = (
            codes::block_len(self.mean.len()),
            vec![0.0; self.mean.len()],
        );
        let mut blocks = vec![0; self.ends.len().div_ceil(BLOCK) * block_len];
        for cell in 0..self.ends.len() {
            let block = &mut blocks[cell / BLOCK * block_len..][..block_len];
            codes::write(self.centroids.get(cell), &origin, block, cell % BLOCK);
        }
        blocks
    }

    /// The blocks of codes of all members, some at a time. The images of each part are read in their
    /// own order, which suits a file that is larger than memory.
    pub fn blocks(&self) -> impl Iterator<Item = Vec<u8>> {
        let block_len = codes::block_len(self.mean.len());
        let window = WINDOW / block_len * BLOCK;
        self.members.chunks(window).map(move |members| {
            let mut blocks = vec![0; members.len().div_ceil(BLOCK) * block_len];
            let mut order = Vec::from_iter(zip(members.iter().copied(), 0u32..));
            order.sort_unstable();
            for (image, at) in order {
                let block = &mut blocks[at as usize / BLOCK * block_len..][..block_len];
                let (point, centroid) =
                    (self.point(image), self.centroids.get(self.cell_of(image)));
                codes::write(point, &centroid, block, at as usize % BLOCK);
            }
            blocks
        })
    }
}
