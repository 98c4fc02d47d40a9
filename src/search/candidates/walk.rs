//! The order in which an inverted file gives its images for one query.
//!
//! A walk's *width* is how many images the cells that it has opened hold. Its *depth* is how many of
//! those it has taken, in the order of their codes' estimates.

use std::iter::zip;

use super::backlog::{Backlog, GONE};
use super::passing::Passing;
use crate::ivf::{BLOCK, Probe, Table};
use crate::store::{InvertedFile, SegmentImages};
use crate::vision::dot;

/// How many centroids are compared with the query at first.
const FIRST_CELLS: usize = 96;

pub(super) struct Walk<'a> {
    file: &'a InvertedFile,
    probe: Probe,
    /// Without one, every image of an open cell is taken.
    table: Option<Table>,
    /// Estimates for the cells that have not been compared, and the distances of the others, nearest last.
    cells: Backlog,
    next_cells: Vec<(f32, usize)>,
    opened: Vec<OpenCell>,
    pub width: usize,
    estimates: Backlog,
    /// Every estimate up to this has been taken.
    radius: f32,
    /// For each image that has been taken: its number, its estimate and the width that reached it.
    pub images: Vec<u32>,
    distances: Vec<f32>,
    widths: Vec<u32>,
}

struct OpenCell {
    /// Where its first block starts among the estimates, and among the members.
    start: usize,
    place: usize,
    /// The width once it was open.
    width: u32,
}

#[derive(Clone, Copy)]
struct Candidate {
    image: u32,
    distance: f32,
    width: u32,
}

impl<'a> Walk<'a> {
    pub fn new(file: &'a InvertedFile, point: &[f32], reads_codes: bool) -> Self {
        let point = file.centred(point);
        let (table, mut cells) = (Table::new(&point), Vec::new());
        table.estimate(&file.centroid_blocks, dot(&point, &point), &mut cells);
        cells[file.centroids.len()..].fill(GONE);
        Self {
            file,
            probe: Probe::new(&point),
            table: reads_codes.then_some(table),
            cells: Backlog(cells),
            next_cells: Vec::new(),
            opened: Vec::with_capacity(128),
            width: 0,
            estimates: Backlog::default(),
            radius: f32::NEG_INFINITY,
            images: Vec::new(),
            distances: Vec::new(),
            widths: Vec::new(),
        }
    }

    /// Goes to at least a width and a depth, and takes only images that pass.
    pub fn advance(
        &mut self,
        [width, depth]: [usize; 2],
        passing: &mut Passing,
        images: &SegmentImages,
    ) -> tantivy::Result<()> {
        let (estimated, mut unchecked) = (self.estimates.0.len(), Vec::new());
        while self.width < width {
            let opened = self.open_next(passing, &mut unchecked);
            opened.ok_or_else(|| images.damage("a cell of its inverted file is not valid"))?;
        }
        if self.estimates.0.len() > estimated {
            self.narrow(depth);
        }
        self.take(estimated, &mut unchecked);
        let mut thinning = passing.thinning();
        // Those that are not yet known to pass count as their likely share.
        let mut likely = self.depth() + (unchecked.len() as f32 / thinning) as usize;
        loop {
            if likely < depth && !self.is_exhausted() {
                let more = (depth - likely) as f32 * thinning * 1.1;
                self.radius = self.estimates.radius(more as usize + 1);
                self.take(0, &mut unchecked);
            }
            passing.retain(&mut unchecked, |candidate| candidate.image, images)?;
            self.images.extend(unchecked.iter().map(|one| one.image));
            self.distances
                .extend(unchecked.iter().map(|one| one.distance));
            self.widths.extend(unchecked.drain(..).map(|one| one.width));
            (likely, thinning) = (self.depth(), 2.0 * thinning);
            if likely >= depth || self.is_exhausted() {
                return Ok(());
            }
        }
    }

    /// Draws the radius in to where it reaches `depth`, before it is used on new estimates.
    fn narrow(&mut self, depth: usize) {
        if depth < self.distances.len() {
            let mut distances = self.distances.clone();
            self.radius = self
                .radius
                .min(*distances.select_nth_unstable_by(depth, f32::total_cmp).1);
        } else if self.is_exhausted() {
            self.radius = f32::NEG_INFINITY;
        }
    }

    /// Whether every image of the open cells has been taken.
    pub fn is_exhausted(&self) -> bool {
        self.radius == f32::MAX
    }

    pub fn depth(&self) -> usize {
        self.depth_of(self.radius) as usize
    }

    /// The width and the depth at which an image was taken.
    pub fn places_of(&self, image: u32) -> Option<[u32; 2]> {
        let (chunk, some) =
            zip(0.., self.images.chunks(32)).find(|(_, some)| some.contains(&image))?;
        let at = 32 * chunk + some.iter().position(|&taken| taken == image)?;
        Some([self.widths[at], self.depth_of(self.distances[at])])
    }

    fn depth_of(&self, radius: f32) -> u32 {
        self.distances
            .iter()
            .map(|&distance| u32::from(distance <= radius))
            .sum()
    }

    /// Opens the nearest cell that is left. There is none if the file is damaged.
    fn open_next(&mut self, passing: &Passing, taken: &mut Vec<Candidate>) -> Option<()> {
        // The codes of the centroids are rough, so more cells are compared than are opened.
        let (spare, opened) = (self.next_cells.len(), self.opened.len());
        if spare <= opened && spare + opened < self.file.centroids.len() {
            let radius = self.cells.radius(2 * opened + FIRST_CELLS);
            let cells = Vec::from_iter(self.cells.take(radius, 0).iter().map(|near| near.1));
            let mut distances = Vec::new();
            (self.file.centroids).distances_of(&self.probe, &cells, &mut distances);
            self.next_cells.extend(zip(distances, cells));
            self.next_cells.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        }
        let (distance, cell) = self.next_cells.pop()?;
        let places = self.file.places(cell)?;
        self.width += places.len();
        let (start, lead, width) = (
            self.estimates.0.len(),
            places.start % BLOCK,
            self.width as u32,
        );
        self.opened.push(OpenCell {
            start,
            place: places.start - lead,
            width,
        });
        if let Some(table) = &self.table {
            table.estimate(self.file.blocks(&places), distance, &mut self.estimates.0);
            // Its first and last blocks may have images of other cells.
            self.estimates.0[start..][..lead].fill(GONE);
            self.estimates.0[start + lead + places.len()..].fill(GONE);
        } else {
            let members = self
                .file
                .members(places)
                .filter(|&image| passing.may_contain(image));
            taken.extend(members.map(|image| Candidate {
                image,
                distance: 0.0,
                width,
            }));
        }
        Some(())
    }

    /// Takes the images within the radius, from the estimate `start` on.
    fn take(&mut self, start: usize, taken: &mut Vec<Candidate>) {
        let mut cells = &self.opened[..];
        let near = self.estimates.take(self.radius, start).into_iter();
        taken.extend(near.map(|(distance, at)| {
            while cells.get(1).is_some_and(|next| next.start <= at) {
                cells = &cells[1..];
            }
            Candidate {
                image: self.file.member(cells[0].place + (at - cells[0].start)),
                distance,
                width: cells[0].width,
            }
        }));
    }
}
