//! Every back end of this CPU gives the plain scorer's ranking.

use fastrand::Rng;
use tantivy::query::AllQuery;
use tantivy_likeness::{Descriptor, ImageQuery, Metric, Region, Signature};

use super::{any_query, on_each_backend};
use crate::random;
use crate::shop::Shop;

/// A bound that is too low loses the image whose own score is the least allowed.
fn check(shop: &Shop, images: &[Signature], query: &ImageQuery) {
    let searcher = shop.searcher();
    let keys = images.iter().map(|image| query.sort_key(image).unwrap());
    let mut plain = Vec::from_iter(keys.zip(0..));
    plain.sort_by(|one, other| other.0.partial_cmp(&one.0).unwrap());
    let plain = Vec::from_iter(plain.iter().map(|&((score, _), doc)| (score, doc)));
    for (backend, query) in on_each_backend(query) {
        let similar = shop.photo.similar_to(query);
        for last in (0..plain.len()).step_by(7) {
            let top = similar.clone().top(last + 1).min_score(plain[last].0);
            let hits = searcher.search(&AllQuery, &top).unwrap();
            let hits = Vec::from_iter(hits.iter().map(|hit| (hit.score, hit.address.doc_id)));
            assert_eq!(
                hits,
                plain[..=last],
                "{backend} on {:?}",
                images[0].metric()
            );
        }
    }
}

#[test]
fn on_ordinary_vectors() {
    let mut rng = Rng::with_seed(1);
    for metric in random::metrics() {
        let descriptor = random::descriptor(metric);
        let images = random::signatures(&mut rng, &descriptor, 45);
        let mut shop = Shop::in_ram(&descriptor);
        shop.stock(&images);
        for _ in 0..20 {
            check(&shop, &images, &any_query(&mut rng, &images));
        }
    }
}

/// Vectors that saturate byte products, cancel in sums of squares, or overflow them.
fn extreme(rng: &mut Rng, metric: &Metric, size: f32) -> Vec<Region> {
    let mut regions = random::regions(rng, metric);
    for region in &mut regions {
        let (pattern, hot) = (rng.u8(..8), rng.usize(..metric.dimensions()));
        for (at, value) in region.vector.iter_mut().enumerate() {
            *value = size
                * match pattern {
                    0 => 1.0,
                    1 => -1.0,
                    2 => [1.0, -1.0][at % 2],
                    3 => f32::from(at == hot),
                    4 => -f32::from(at / 8 == hot / 8),
                    5 => 1.0 - 0.01 * rng.f32(),
                    6 => value.signum(),
                    _ => *value * 1e-4,
                };
        }
    }
    regions
}

#[test]
fn on_extreme_vectors() {
    let mut rng = Rng::with_seed(2);
    let widest = Metric::cosine(Metric::MAX_DIMENSIONS, 1.0).unwrap();
    let metrics = random::metrics().into_iter();
    for metric in metrics.chain([widest, widest.with_max_regions(2).unwrap()]) {
        for size in [1e-20, 1.0, 40.0, 1e11] {
            let descriptor = Descriptor::vectors("extreme", metric);
            let image = |_| descriptor.signature(&extreme(&mut rng, &metric, size));
            let images: Vec<_> = (0..36).map(image).collect::<Result<_, _>>().unwrap();
            let mut shop = Shop::in_ram(&descriptor);
            shop.stock(&images);
            for _ in 0..4 {
                check(&shop, &images, &any_query(&mut rng, &images));
                let regions = extreme(&mut rng, &metric, size);
                let precise = ImageQuery::from_regions(&descriptor, &regions).unwrap();
                check(&shop, &images, &precise);
            }
        }
    }
}
