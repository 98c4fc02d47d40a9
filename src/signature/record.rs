//! The bytes that a scan reads of an image: its region vectors, rounded.
//!
//! A value is a code from −127 to 127, stored plus 128 because the CPUs' byte products take one
//! unsigned side. `schema/format.md` draws both layouts.

use super::{Metric, Region, SignatureError, Significance, region};

/// Each group of codes is padded with zeros to a multiple of this.
pub(crate) const STEP: usize = 8;
/// What is added to a code to store it.
pub(crate) const BIAS: i32 = 128;
const PEAK: f32 = 127.0;
/// Below this, sums of squares stay finite at any number of dimensions.
const LARGEST_VALUE: f32 = 1e12;

/// Region vectors and sizes as floats: what the plain scorer reads.
#[derive(Debug, Clone, Default)]
pub(crate) struct Vectors {
    pub dimensions: usize,
    pub values: Vec<f32>,
    pub sizes: Vec<f32>,
}

impl Vectors {
    /// Checks `regions`, turns sizes into shares and, for a cosine, scales vectors to unit length.
    pub fn from_regions(metric: &Metric, regions: &[Region]) -> Result<Self, SignatureError> {
        let (found, max) = (regions.len(), metric.max_regions());
        if found == 0 {
            return Err(SignatureError::NoRegions);
        } else if found > max {
            return Err(SignatureError::TooManyRegions { found, max });
        }
        let total: f64 = regions.iter().map(|region| f64::from(region.size)).sum();
        let mut vectors = Self {
            dimensions: metric.dimensions(),
            ..Self::default()
        };
        for (index, region) in regions.iter().enumerate() {
            let length = checked_length(metric, index, region)?;
            let divisor = if metric.is_cosine { length } else { 1.0 };
            let scaled = region
                .vector
                .iter()
                .map(|&value| (f64::from(value) / divisor) as f32);
            vectors.values.extend(scaled);
            // A share never rounds to 0, which marks an unused slot.
            vectors
                .sizes
                .push(((f64::from(region.size) / total) as f32).max(1e-12));
        }
        Ok(vectors)
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &[f32]> + Clone {
        self.values.chunks_exact(self.dimensions)
    }

    pub fn get(&self, region: usize) -> &[f32] {
        &self.values[region * self.dimensions..][..self.dimensions]
    }

    /// Takes the regions of a signature's rows.
    #[inline(always)]
    pub fn read(&mut self, metric: &Metric, record: &[u8], places: &[u8]) {
        RecordLayout::of(metric).read(record, self);
        let slots = self.sizes.len();
        self.sizes.clear();
        let sizes = region::read_places(places).map(|(size, _)| size);
        self.sizes.extend(sizes.take(slots));
        self.values.truncate(self.sizes.len() * self.dimensions);
    }
}

/// The Euclidean length of a region's vector, once all about the region is found in order.
fn checked_length(metric: &Metric, region: usize, given: &Region) -> Result<f64, SignatureError> {
    let Region {
        vector,
        size,
        bounds,
    } = given;
    let (found, expected) = (vector.len(), metric.dimensions());
    let is_usable = |value: f32| value.abs() <= LARGEST_VALUE;
    let length = vector
        .iter()
        .map(|&value| f64::from(value).powi(2))
        .sum::<f64>()
        .sqrt();
    if found != expected {
        Err(SignatureError::Length {
            region,
            found,
            expected,
        })
    } else if let Some(&value) = vector.iter().find(|&&value| !is_usable(value)) {
        Err(SignatureError::Value { region, value })
    } else if metric.is_cosine && length == 0.0 {
        Err(SignatureError::ZeroVector { region })
    } else if !(size.is_finite() && *size > 0.0) {
        Err(SignatureError::Size {
            region,
            size: *size,
        })
    } else if !bounds.is_inside() {
        Err(SignatureError::Bounds { region })
    } else {
        Ok(length)
    }
}

/// Where things are in the records of one metric.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RecordLayout {
    metric: Metric,
    /// Whether only directions matter. A slot is then bare codes, all slots share one scale, unused
    /// slots repeat the first, and the record ends with the least and greatest `1 / ‖codes‖`.
    ///
    /// Otherwise each group's codes are followed by their scale and squared length, and a slot ends
    /// with the region's size. An unused slot has size 0 and is infinitely long.
    pub is_bare: bool,
    pub slots: usize,
    pub slot_len: usize,
    pub len: usize,
}

impl RecordLayout {
    /// The bytes that follow a group's codes in a record that is not bare.
    pub const GROUP_TRAILER: usize = 8;

    pub fn of(metric: &Metric) -> Self {
        let is_bare = metric.is_cosine && metric.significance == Significance::ExampleShare;
        let widths = metric.groups().map(|group| padded(group.range.len()));
        let (slot_len, trailer) = if is_bare {
            (widths.sum(), 8)
        } else {
            (
                widths
                    .map(|width| width + Self::GROUP_TRAILER)
                    .sum::<usize>()
                    + 4,
                0,
            )
        };
        let slots = metric.max_regions();
        Self {
            metric: *metric,
            is_bare,
            slots,
            slot_len,
            len: slots * slot_len + trailer,
        }
    }

    pub fn write(&self, vectors: &Vectors, out: &mut Vec<u8>) {
        if self.is_bare {
            self.write_bare(vectors, out);
        } else {
            self.write_scaled(vectors, out);
        }
    }

    fn write_bare(&self, vectors: &Vectors, out: &mut Vec<u8>) {
        let start = out.len();
        let scale = peak(&vectors.values) / PEAK;
        for slot in 0..self.slots {
            let region = if slot < vectors.sizes.len() { slot } else { 0 };
            push_codes(vectors.get(region), scale, out);
        }
        let limits = self.inverse_length_limits(&out[start..]);
        out.extend(limits.into_iter().flat_map(f32::to_le_bytes));
    }

    fn write_scaled(&self, vectors: &Vectors, out: &mut Vec<u8>) {
        let zeros = vec![0.0; vectors.dimensions];
        let regions = vectors.iter().zip(vectors.sizes.iter().copied());
        for (vector, size) in regions
            .chain(std::iter::repeat((&zeros[..], 0.0)))
            .take(self.slots)
        {
            for group in self.metric.groups() {
                let (values, start) = (&vector[group.range], out.len());
                let mut scale = peak(values) / PEAK;
                push_codes(values, scale, out);
                if self.metric.is_cosine && size > 0.0 {
                    scale = inverse_length(&out[start..]);
                }
                let square = if size > 0.0 {
                    square(&out[start..], scale)
                } else {
                    f32::INFINITY
                };
                out.extend([scale, square].into_iter().flat_map(f32::to_le_bytes));
            }
            out.extend(size.to_le_bytes());
        }
    }

    /// Fills `vectors` from a record. A bare record gives every slot, each with size 1.
    #[inline(always)]
    pub fn read(&self, record: &[u8], vectors: &mut Vectors) {
        vectors.dimensions = self.metric.dimensions();
        vectors.values.clear();
        vectors.sizes.clear();
        for slot in record.chunks_exact(self.slot_len).take(self.slots) {
            if self.is_bare {
                push_values(&slot[..vectors.dimensions], inverse_length(slot), vectors);
                vectors.sizes.push(1.0);
            } else if let size @ 1e-12.. = self.size(slot) {
                for (codes, scale, _) in self.scaled_groups(slot) {
                    push_values(codes, scale, vectors);
                }
                vectors.sizes.push(size);
            } else {
                break;
            }
        }
    }

    /// Whether a record from outside holds `regions` regions and agrees with itself.
    pub fn is_sound(&self, record: &[u8], regions: usize) -> bool {
        let mut slots = record.chunks_exact(self.slot_len).take(self.slots);
        if self.is_bare {
            let limits = self.inverse_length_limits(record);
            return limits == [float(record, self.len - 8), float(record, self.len - 4)]
                && limits[1].is_finite()
                && slots
                    .clone()
                    .all(|slot| code_square(&slot[self.metric.dimensions()..]) == 0.0)
                && slots.skip(regions).all(|slot| record.starts_with(slot));
        }
        let used_are_sound = slots.by_ref().take(regions).all(|slot| {
            (1e-12..=1.0).contains(&self.size(slot))
                && self.scaled_groups(slot).all(|(codes, scale, stored)| {
                    (0.0..=LARGEST_VALUE / 100.0).contains(&scale) && stored == square(codes, scale)
                })
        });
        used_are_sound
            && slots.all(|slot| {
                self.size(slot) == 0.0
                    && self
                        .scaled_groups(slot)
                        .all(|group| group.2 == f32::INFINITY)
            })
    }

    /// The codes, scale and squared length of each group in a slot that is not bare.
    #[inline(always)]
    fn scaled_groups<'a>(&self, mut slot: &'a [u8]) -> impl Iterator<Item = (&'a [u8], f32, f32)> {
        self.metric.groups().map(move |group| {
            let width = padded(group.range.len());
            let parts = (
                &slot[..group.range.len()],
                float(slot, width),
                float(slot, width + 4),
            );
            slot = &slot[width + Self::GROUP_TRAILER..];
            parts
        })
    }

    #[inline(always)]
    fn size(&self, slot: &[u8]) -> f32 {
        float(slot, self.slot_len - 4)
    }

    fn inverse_length_limits(&self, record: &[u8]) -> [f32; 2] {
        let inverses = record
            .chunks_exact(self.slot_len)
            .take(self.slots)
            .map(inverse_length);
        inverses.fold([f32::INFINITY, 0.0], |[least, greatest], inverse| {
            [least.min(inverse), greatest.max(inverse)]
        })
    }
}

pub(crate) fn padded(length: usize) -> usize {
    length.next_multiple_of(STEP)
}

/// The little-endian `f32` at byte `at`.
#[inline(always)]
pub(crate) fn float(bytes: &[u8], at: usize) -> f32 {
    f32::from_bits(u32::from_le(bytemuck::pod_read_unaligned(
        &bytes[at..at + 4],
    )))
}

/// The greatest magnitude among `values`.
#[inline(always)]
pub(crate) fn peak(values: &[f32]) -> f32 {
    // Magnitudes sort as their bits do, and integers vectorise.
    f32::from_bits((values.iter().map(|value| value.abs().to_bits())).fold(0, u32::max))
}

#[inline(always)]
fn code(byte: u8) -> i32 {
    i32::from(byte) - BIAS
}

#[inline(always)]
fn code_square(codes: &[u8]) -> f32 {
    codes
        .iter()
        .map(|&byte| code(byte) * code(byte))
        .sum::<i32>() as f32
}

#[inline(always)]
fn inverse_length(codes: &[u8]) -> f32 {
    code_square(codes).sqrt().recip()
}

fn square(codes: &[u8], scale: f32) -> f32 {
    code_square(codes) * scale * scale
}

fn push_codes(values: &[f32], scale: f32, out: &mut Vec<u8>) {
    let end = out.len() + padded(values.len());
    // With a scale of 0 the quotient is NaN, which the cast turns into code 0.
    let codes = values
        .iter()
        .map(|value| (value / scale).round().clamp(-PEAK, PEAK) as i32);
    out.extend(codes.map(|code| (code + BIAS) as u8));
    out.resize(end, BIAS as u8);
}

#[inline(always)]
fn push_values(codes: &[u8], scale: f32, vectors: &mut Vectors) {
    let start = vectors.values.len();
    vectors.values.resize(start + codes.len(), 0.0);
    for (value, &byte) in vectors.values[start..].iter_mut().zip(codes) {
        *value = code(byte) as f32 * scale;
    }
}
