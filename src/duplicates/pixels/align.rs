//! Laying one picture over another to a fraction of a pixel.

use std::ops::Range;

use super::plane::Plane;
use crate::duplicates::overlay::{UNKNOWNS, dot, solve};
use crate::vision::vectorized;

/// The longest side at which the thumbnails' overlay is within a pixel or so.
const COARSEST: usize = 128;
const MOST_STEPS: usize = 6;
/// A step of fewer pixels ends the search at one scale.
const SETTLED: f32 = 0.15;
/// A step looks at about this many rows, however many there are.
const ROWS: usize = 96;

/// Where the edges of one picture fall in another, across and down, in shares of the other's sides.
#[derive(Clone, Copy, Debug)]
pub(super) struct Alignment(pub [[f32; 2]; 2]);

/// The pixels of one plane that another covers too, and the other's values there.
pub(super) struct Overlap<'a> {
    planes: [&'a Plane; 2],
    pub xs: Range<usize>,
    pub ys: Range<usize>,
    /// For each column and row, the other's pixel before it, and the weight of the next.
    columns: Vec<(u32, f32)>,
    rows: Vec<(u32, f32)>,
    between_rows: Vec<f32>,
}

impl Alignment {
    /// From where the same part starts and ends in each picture.
    pub fn between(one: [[f32; 2]; 2], other: [[f32; 2]; 2]) -> Self {
        Self([0, 1].map(|axis| {
            let [start, end] = one[axis];
            [0.0, 1.0].map(|edge| along(other[axis], (edge - start) / (end - start)))
        }))
    }

    pub fn inverse(self) -> Self {
        Self::between(self.0, [[0.0, 1.0]; 2])
    }

    pub fn place(&self, axis: usize, share: f32) -> f32 {
        along(self.0[axis], share)
    }

    /// Improves it on two blurred planes, from a small scale up to theirs.
    pub fn refine(&mut self, [one, other]: [&Plane; 2]) {
        let has_room = |plane: &Plane| plane.width.min(plane.height) >= 32;
        if one.width.max(one.height) > COARSEST && has_room(one) && has_room(other) {
            let halves = vectorized!([one.halved().blurred(), other.halved().blurred()]);
            self.refine(halves.each_ref());
        }
        for _ in 0..MOST_STEPS {
            let step = vectorized!(gauss_newton_step(Overlap::new([one, other], self, 1)));
            if !step.iter().all(|step| step.abs() < 4.0) {
                return;
            }
            for axis in 0..2 {
                let edges = [step[2 * axis], one.extent[axis] + step[2 * axis + 1]];
                self.0[axis] = edges.map(|edge| self.place(axis, edge / one.extent[axis]));
            }
            if step.iter().all(|step| step.abs() < SETTLED) {
                return;
            }
        }
    }
}

fn along([start, end]: [f32; 2], share: f32) -> f32 {
    start + (end - start) * share
}

impl<'a> Overlap<'a> {
    /// Leaves out `margin` pixels at the edges of both planes.
    #[inline(always)]
    pub fn new(
        planes @ [one, other]: [&'a Plane; 2],
        alignment: &Alignment,
        margin: usize,
    ) -> Self {
        let taps = |axis: usize, length: usize, other_length: usize| {
            let (mut taps, mut end) = (Vec::with_capacity(length), 0);
            let inside = margin as f32 - 0.01..other_length as f32 - 0.99 - margin as f32;
            for at in margin..length.saturating_sub(margin) {
                let share = alignment.place(axis, (at as f32 + 0.5) / one.extent[axis]);
                let place = share * other.extent[axis] - 0.5;
                if inside.contains(&place) && other_length > 1 {
                    let before = (place as u32).min(other_length as u32 - 2);
                    taps.push((before, place - before as f32));
                    end = at + 1;
                }
            }
            (end - taps.len()..end, taps)
        };
        let (xs, columns) = taps(0, one.width, other.width);
        let (ys, rows) = taps(1, one.height, other.height);
        Self {
            planes,
            xs,
            ys,
            columns,
            rows,
            between_rows: vec![0.0; other.width],
        }
    }

    /// Gives the first plane's part of a row, and draws the other's into `out`.
    #[inline(always)]
    pub fn row(&mut self, y: usize, out: &mut [f32]) -> &'a [f32] {
        let [one, other] = self.planes;
        let (above, weight) = self.rows[y - self.ys.start];
        let rows = other
            .row(above as usize)
            .iter()
            .zip(other.row(above as usize + 1));
        for (value, (above, below)) in self.between_rows.iter_mut().zip(rows) {
            *value = above + weight * (below - above);
        }
        for (value, &(left, weight)) in out.iter_mut().zip(&self.columns) {
            let pair = &self.between_rows[left as usize..][..2];
            *value = pair[0] + weight * (pair[1] - pair[0]);
        }
        &one.row(y)[self.xs.clone()]
    }
}

/// The pixels by which the left, right, top and bottom edges should move, as in Lucas and Kanade's
/// registration. Three more unknowns take up any change of tone.
#[inline(always)]
fn gauss_newton_step(mut common: Overlap) -> [f32; 4] {
    let (one, xs, ys) = (common.planes[0], common.xs.clone(), common.ys.clone());
    let count = xs.len();
    // Zeros fill the rows up to a length that `dot` takes.
    let mut terms = [(); UNKNOWNS + 1].map(|()| vec![0.0; count.next_multiple_of(32)]);
    let shares = Vec::from_iter(xs.clone().map(|x| (x as f32 + 0.5) / one.extent[0]));
    let mut other = vec![0.0; count];
    let mut equations = [[0.0; UNKNOWNS + 1]; UNKNOWNS];
    // An odd step does not keep pace with lines of print.
    let step = (ys.len() / ROWS).max(3) | 1;
    for y in ys.step_by(step).filter(|_| count > 0) {
        let here = &common.row(y, &mut other)[..count];
        let near = |y: usize, x: usize| &one.row(y)[x..][..count];
        let (left, right) = (near(y, xs.start - 1), near(y, xs.start + 1));
        let (above, below) = (near(y - 1, xs.start), near(y + 1, xs.start));
        let share = (y as f32 + 0.5) / one.extent[1];
        let [t0, t1, t2, t3, t4, t5, t6, t7] = terms.each_mut().map(|term| &mut term[..count]);
        let (shares, other) = (&shares[..count], &other[..count]);
        for x in 0..count {
            let (across, down) = (0.5 * (right[x] - left[x]), 0.5 * (below[x] - above[x]));
            let tone = (here[x] + other[x]) / 256.0 - 1.0;
            (t0[x], t1[x]) = (across * (1.0 - shares[x]), across * shares[x]);
            (t2[x], t3[x]) = (down * (1.0 - share), down * share);
            (t4[x], t5[x], t6[x]) = (10.0, 30.0 * tone, 30.0 * tone * tone);
            t7[x] = here[x] - other[x];
        }
        for (row, equation) in equations.iter_mut().enumerate() {
            for column in row..=UNKNOWNS {
                equation[column] += dot(&terms[row], &terms[column]);
            }
        }
    }
    // Stripes say nothing about a move along them, which then is none.
    for (row, equation) in equations.iter_mut().enumerate() {
        equation[row] = 1.001 * equation[row] + 20.0;
    }
    let [left, right, top, bottom, ..] = solve(equations);
    [left, right, top, bottom]
}
