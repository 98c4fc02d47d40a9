//! The approximate search, against the exact one.

use fastrand::Rng;
use tantivy::collector::Count;
use tantivy::query::{AllQuery, QueryParser};
use tantivy_likeness::score::Backend;
use tantivy_likeness::{Descriptor, ImageQuery, Metric, Region, Signature};

use crate::shop::{Product, Shop};

/// Regions about a subject of the image's own, as a photo's are.
fn image(rng: &mut Rng, descriptor: &Descriptor) -> Signature {
    let metric = descriptor.metric();
    let subject = [(); 8].map(|()| rng.f32() - 0.5);
    let region = |_| {
        let value = |at| subject[at % 8] + (rng.f32() - 0.5) * 0.5;
        Region::whole((0..metric.dimensions()).map(value).collect())
    };
    let regions = Vec::from_iter((0..metric.max_regions()).map(region));
    descriptor.signature(&regions).unwrap()
}

#[test]
fn it_finds_most_exact_hits_and_always_enough() {
    let mut rng = Rng::with_seed(11);
    for (dimensions, regions, most_images) in [(32, 7, 1), (72, 5, 3), (200, 1, 1)] {
        let metric = Metric::cosine(dimensions, 1.4)
            .unwrap()
            .with_max_regions(regions);
        let descriptor = Descriptor::vectors("subjects", metric.unwrap());
        let mut shop = Shop::in_ram(&descriptor);
        for id in 0..6007 {
            let count = rng.usize(1..=most_images);
            let product = Product {
                tags: format!("third{} hundredth{}", id % 3, id % 100),
                images: Vec::from_iter((0..count).map(|_| image(&mut rng, &descriptor))),
                model: Some(format!("m{}", id % 40)),
            };
            shop.put(id, product);
        }
        (0..6007).step_by(7).for_each(|id| shop.delete(id));
        shop.commit();

        let searcher = shop.searcher();
        let parser = QueryParser::for_index(&shop.index, vec![shop.tags]);
        let (mut found, mut asked) = (0, 0);
        for filter in ["*", "third1", "hundredth5"].repeat(6) {
            let filter = parser.parse_query(filter).unwrap();
            let query = ImageQuery::new(&image(&mut rng, &descriptor));
            let top = |backend| {
                shop.photo
                    .similar_to(query.clone().on_backend(backend))
                    .top(20)
            };
            let best = Backend::available().next().unwrap();
            let exact = searcher.search(&filter, &top(best)).unwrap();
            for backend in Backend::available() {
                let rough = top(backend).approximate(0.95);
                let together = searcher.search(&filter, &(rough.clone(), Count)).unwrap().0;
                for hits in [searcher.search(&filter, &rough).unwrap(), together] {
                    assert_eq!(hits.len(), 20);
                    let is_alive = |hit: &tantivy_likeness::search::Hit| {
                        shop.products
                            .contains_key(&crate::shop::id(&searcher, hit.address))
                    };
                    assert!(hits.iter().all(is_alive));
                    found += hits.iter().filter(|hit| exact.contains(hit)).count();
                    asked += exact.len();
                }
            }
            let grouped = top(best).best_per("model").approximate(0.01);
            assert_eq!(searcher.search(&AllQuery, &grouped).unwrap().len(), 20);
        }
        assert!(found * 100 >= asked * 95, "{found} of {asked}");

        // A low recall does leave hits out, so the first pass is at work.
        let loses_hits = |_| {
            let top = shop
                .photo
                .similar_to(&image(&mut rng, &descriptor))
                .top(180);
            let exact = searcher.search(&AllQuery, &top).unwrap();
            searcher.search(&AllQuery, &top.approximate(1e-4)).unwrap() != exact
        };
        assert!((0..10).any(loses_hits));
    }
}
