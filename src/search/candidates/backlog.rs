//! Many distances, of which the least few are taken at a time. Nothing is sorted.

use std::iter::zip;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

/// The distance of what has been taken, or was never there.
pub(super) const GONE: f32 = f32::INFINITY;

/// There are a multiple of 16 distances.
#[derive(Default)]
pub(super) struct Backlog(pub Vec<f32>);

impl Backlog {
    /// A distance that `count` of those that are left do not exceed, and not many more than that.
    ///
    /// The distances are dealt into some groups. It is enough to look at the least of each.
    pub fn radius(&self, count: usize) -> f32 {
        if count >= self.0.len() {
            return f32::MAX;
        }
        let blocks = self.0.as_chunks::<16>().0;
        let mut least = vec![[GONE; 16]; blocks.len().min(count / 6 + 1)];
        dispatch!(Level::new(), simd => for some in blocks.chunks(least.len()) {
            for (least, block) in zip(&mut least, some) {
                let block = f32x16::load_array_ref(simd, block);
                block.min(f32x16::load_array_ref(simd, least)).store_array(least);
            }
        });
        let least = least.as_flattened_mut();
        let (_, nth, _) = least.select_nth_unstable_by(count.saturating_sub(1), f32::total_cmp);
        nth.min(f32::MAX)
    }

    /// Takes each distance up to `radius`, from the place `start` on, and gives it with its place.
    pub fn take(&mut self, radius: f32, start: usize) -> Vec<(f32, usize)> {
        // Whether a block has any cannot be predicted, so those that do are listed without a branch.
        let blocks = self.0[start..].as_chunks().0;
        let (mut masks, mut len) = (vec![(0, 0); blocks.len()], 0);
        dispatch!(Level::new(), simd => for (at, block) in zip(0u32.., blocks) {
            let near = f32x16::load_array_ref(simd, block).simd_le(radius).to_bitmask() as u32;
            masks[len] = (at, near);
            len += usize::from(near != 0);
        });
        let mut taken = Vec::with_capacity(2 * len);
        for &(at, mut near) in &masks[..len] {
            while near != 0 {
                let place = start + 16 * at as usize + near.trailing_zeros() as usize;
                taken.push((std::mem::replace(&mut self.0[place], GONE), place));
                near &= near - 1;
            }
        }
        taken
    }
}
