//! The kernel's loop, written once for every back end. It mirrors `score::plain`.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u32x16};

use super::tile::{Tile, TileGroup};
use super::{Dot, Side, halves, sum_pairs};
use crate::score::plain::TAIL;
use crate::signature::record::{RecordLayout, float};

/// The images whose sums are finished together.
pub(crate) const BLOCK: usize = 16;
/// The relative error of [`decay`], and of the sums around it.
pub(crate) const DECAY_ERROR: f32 = 3e-4;
/// The part of a distance's error that grows with the distance.
const RELATIVE_SLACK: f32 = 1e-3;
/// How many bytes of records are asked for before their turn.
const LOOKAHEAD: usize = 4096;

/// Adds the tile's part of each image's bound to `bounds`.
#[inline(always)]
pub(super) fn add_bounds<D: Dot>(
    dot: D,
    tile: &Tile,
    layout: &RecordLayout,
    side: Side,
    records: &[u8],
    images: &[u32],
    bounds: &mut [f32],
) {
    let sign = if side == Side::Upper { 1.0 } else { -1.0 };
    let scan = TilePass {
        dot,
        tile,
        sign,
        slots: layout.slots,
        slot_len: layout.slot_len,
        len: layout.len,
    };
    // With the default descriptor's shape as constants, the loops unroll and the example stays in
    // registers.
    match (layout.is_bare, layout.slots, layout.slot_len) {
        (true, 7, 32) => TilePass {
            slots: 7,
            slot_len: 32,
            len: 7 * 32 + 8,
            ..scan
        }
        .run::<true>(records, images, bounds),
        (true, ..) => scan.run::<true>(records, images, bounds),
        (false, ..) => scan.run::<false>(records, images, bounds),
    }
}

#[derive(Clone, Copy)]
struct TilePass<'a, D> {
    dot: D,
    tile: &'a Tile,
    /// 1 for an upper bound on the score, −1 for a lower.
    sign: f32,
    slots: usize,
    slot_len: usize,
    len: usize,
}

impl<D: Dot> TilePass<'_, D> {
    #[inline(always)]
    fn run<const IS_BARE: bool>(self, records: &[u8], images: &[u32], bounds: &mut [f32]) {
        let simd = self.dot.simd();
        let record = |index: usize| {
            &records[images[index.min(images.len() - 1)] as usize * self.len..][..self.len]
        };
        let slack = self.lanes(&self.tile.slack) * self.sign;
        let weight = self.lanes(&self.tile.weight) * (1.0 + self.sign * DECAY_ERROR);
        let ahead = (LOOKAHEAD / self.len).max(2);
        for index in 0..ahead.min(images.len()) {
            self.prefetch(record(index));
        }
        for (block, bounds) in bounds.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
            let mut distances = [f32x16::splat(simd, 0.0); BLOCK / 2];
            let mut terms = [weight; BLOCK / 2];
            for pair in 0..BLOCK / 2 {
                let first = block * BLOCK + 2 * pair;
                self.prefetch(record(first + ahead));
                self.prefetch(record(first + ahead + 1));
                if IS_BARE {
                    distances[pair] = self.nearest_direction(record(first), record(first + 1));
                } else {
                    let (distance, agreement) =
                        self.nearest_position(record(first), record(first + 1));
                    (distances[pair], terms[pair]) = (distance, weight * agreement);
                }
            }
            for (term, distance) in terms.iter_mut().zip(&distances) {
                let distance = (*distance - slack) * (1.0 - self.sign * RELATIVE_SLACK);
                *term *= decay(simd, distance.max(0.0));
            }
            (f32x16::load_array_ref(simd, bounds) + sum_eights(terms)).store_array(bounds);
        }
    }

    /// (3.15) for bare records. Their slots are of nearly one length, so the greatest dot product
    /// stands for the nearest, and the record's limits on the length cover the rest.
    #[inline(always)]
    fn nearest_direction(self, one: &[u8], other: &[u8]) -> f32x16<D::Simd> {
        let (simd, group) = (self.dot.simd(), &self.tile.groups[0]);
        let mut greatest = i32x16::splat(simd, i32::MIN);
        for slot in 0..self.slots {
            let codes = slot * self.slot_len..(slot + 1) * self.slot_len;
            greatest = greatest.max(self.dot.dots(
                &group.codes,
                &one[codes.clone()],
                &other[codes],
            ));
        }
        let product = self.product(group, greatest) * self.sign;
        let least = halves(simd, float(one, self.len - 8), float(other, self.len - 8));
        let most = halves(simd, float(one, self.len - 4), float(other, self.len - 4));
        let product = (product * least).max(product * most);
        let square = product.mul_add(-self.sign, self.lanes(&group.square) + 1.0);
        square.max(0.0).sqrt() * group.weight
    }

    /// (3.14), (3.15) and (3.17). Where two regions are too close to call, the agreement is the one
    /// that keeps the bound safe.
    #[inline(always)]
    fn nearest_position(self, one: &[u8], other: &[u8]) -> (f32x16<D::Simd>, f32x16<D::Simd>) {
        let simd = self.dot.simd();
        let mut least = f32x16::splat(simd, 1e30);
        let mut signed_agreement = f32x16::splat(simd, self.sign);
        for (one, other) in one
            .chunks_exact(self.slot_len)
            .zip(other.chunks_exact(self.slot_len))
        {
            let sizes = (
                float(one, self.slot_len - 4),
                float(other, self.slot_len - 4),
            );
            if sizes.0 + sizes.1 == 0.0 {
                break;
            }
            let (mut distance, mut at) = (f32x16::splat(simd, 0.0), 0);
            for group in &self.tile.groups {
                let end = at + group.width;
                let product = self.product(
                    group,
                    self.dot.dots(&group.codes, &one[at..end], &other[at..end]),
                );
                let scale = halves(simd, float(one, end), float(other, end));
                let squares = self.lanes(&group.square)
                    + halves(simd, float(one, end + 4), float(other, end + 4));
                // An unused slot is infinitely far, even in a group of weight 0.
                distance += (squares - product * scale).max(0.0).sqrt()
                    * group.weight.max(f32::MIN_POSITIVE);
                at = end + RecordLayout::GROUP_TRAILER;
            }
            if let Some(inverse_share) = &self.tile.inverse_share {
                let ratio = halves(simd, sizes.0, sizes.1) * self.lanes(inverse_share);
                let larger = ratio.max(1.0);
                let agreement = (ratio + 1.0) * ratio.min(1.0) / larger * (0.5 * self.sign);
                let doubt = least
                    .min(distance)
                    .mul_add(RELATIVE_SLACK, self.lanes(&self.tile.slack))
                    * 2.01;
                let either = distance
                    .simd_le(least + doubt)
                    .select(signed_agreement.max(agreement), signed_agreement);
                signed_agreement = distance.simd_lt(least - doubt).select(agreement, either);
            }
            least = least.min(distance);
        }
        (least, signed_agreement * self.sign)
    }

    /// Twice the product of each row with an image's codes.
    #[inline(always)]
    fn product(self, group: &TileGroup, dots: i32x16<D::Simd>) -> f32x16<D::Simd> {
        let excess = i32x16::load_array_ref(self.dot.simd(), &group.codes.excess);
        (dots - excess).to_float::<f32x16<_>>() * (self.lanes(&group.scale) * 2.0)
    }

    #[inline(always)]
    fn lanes(self, values: &[f32; 16]) -> f32x16<D::Simd> {
        f32x16::load_array_ref(self.dot.simd(), values)
    }

    #[inline(always)]
    fn prefetch(self, record: &[u8]) {
        for line in record.chunks(64) {
            self.dot.prefetch(line);
        }
        self.dot.prefetch(&record[self.len - 1..]);
    }
}

/// The sum of each run of eight lanes, in order.
#[inline(always)]
fn sum_eights<S: Simd>([a, b, c, d, e, f, g, h]: [f32x16<S>; 8]) -> f32x16<S> {
    sum_pairs(
        sum_pairs(sum_pairs(a, b), sum_pairs(c, d)),
        sum_pairs(sum_pairs(e, f), sum_pairs(g, h)),
    )
}

/// [`plain::decay`](crate::score::plain::decay), to within [`DECAY_ERROR`].
#[inline(always)]
pub(crate) fn decay<S: Simd>(simd: S, distance: f32x16<S>) -> f32x16<S> {
    let power = distance.min(TAIL) * -std::f32::consts::LOG2_E;
    let whole = power.floor();
    let rest = power - whole;
    // A cubic for 2ˣ on [0, 1], with the whole powers added to its exponent.
    let cubic = rest
        .mul_add(0.078_024_52, 0.226_067_16)
        .mul_add(rest, 0.695_833_56)
        .mul_add(rest, 0.999_925_2);
    let exponent: u32x16<S> = (whole.to_int::<i32x16<S>>() << 23).bitcast();
    let exponential = f32x16::from_bits(cubic.to_bits() + exponent);
    exponential / (distance - (TAIL - 1.0)).max(f32x16::splat(simd, 1.0))
}
