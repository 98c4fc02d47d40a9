//! Seeded regions and signatures for every layout of record.

use fastrand::Rng;
use tantivy_likeness::describe::{BoxError, Describe, Segmentation};
use tantivy_likeness::signature::{Bounds, Significance};
use tantivy_likeness::{Descriptor, Metric, Picture, Region, Signature};

/// The default descriptor's shape, the classic one's, and the edges of the kernel's tiles.
pub fn metrics() -> Vec<Metric> {
    let both = |metric: Metric| metric.with_significance(Significance::BothShares);
    let metrics = [
        (Metric::cosine(32, 1.4), 7),
        (Metric::two_groups([(9, 0.7), (10, 0.8)]).map(both), 8),
        (Metric::cosine(13, 3.0).map(both), 3),
        (Metric::cosine(77, 1.0), 11),
        (Metric::cosine(300, 1.0), 1),
        (Metric::euclidean(1, 1.0), 2),
        (Metric::euclidean(130, 0.2), 1),
    ];
    let with_regions = |(metric, regions): (Result<Metric, _>, _)| {
        metric.unwrap().with_max_regions(regions).unwrap()
    };
    metrics.map(with_regions).into()
}

/// Regions that lie near a few centres, so that scores are spread out.
pub fn regions(rng: &mut Rng, metric: &Metric) -> Vec<Region> {
    let count = rng.usize(1..=metric.max_regions());
    let region = |_| {
        let (mut centre, spread) = (Rng::with_seed(rng.u64(..6)), rng.f32());
        let value = |_| centre.f32() - 0.5 + spread * (rng.f32() - 0.5);
        Region {
            vector: (0..metric.dimensions()).map(value).collect(),
            size: 0.05 + rng.f32(),
            bounds: Bounds {
                x: rng.f32() / 2.0,
                y: rng.f32() / 2.0,
                width: 0.5,
                height: 0.25,
            },
        }
    };
    (0..count).map(region).collect()
}

/// A descriptor with global features, whose regions come from a picture's first pixels.
pub fn descriptor(metric: Metric) -> Descriptor {
    struct Seeded(Metric);
    impl Describe for Seeded {
        fn segment(&self, picture: &Picture) -> Result<Segmentation, BoxError> {
            let seed = u64::from_le_bytes(*picture.resized(4, 3)?.first_chunk().unwrap());
            Ok(regions(&mut Rng::with_seed(seed), &self.0).into())
        }
    }
    Descriptor::custom("seeded", metric, Seeded(metric))
}

pub fn signatures(rng: &mut Rng, descriptor: &Descriptor, count: usize) -> Vec<Signature> {
    let signature = |_| {
        if !descriptor.has_global_features() {
            return descriptor
                .signature(&regions(rng, descriptor.metric()))
                .unwrap();
        }
        let (floor, side) = (rng.u8(..200), [4, 12, 96][rng.usize(..3)]);
        let pixels = (0..side * side * 3).map(|_| rng.u8(floor..)).collect();
        let picture = Picture::from_rgb(side, side, pixels).unwrap();
        descriptor.describe(&picture).unwrap()
    };
    (0..count).map(signature).collect()
}
