//! The approximate search, against the exact one.

use fastrand::Rng;
use tantivy::collector::{Count, DocSetCollector};
use tantivy::query::{AllQuery, QueryParser};
use tantivy_likeness::{Descriptor, ImageQuery, Metric, Region, Signature};

use super::on_each_backend;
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
        // Each filter answers for its own recall, since one with few matches is searched exactly.
        let mut tallies = [(0, 0); 3];
        for (at, filter) in ["*", "third0 third2", "hundredth5"]
            .repeat(8)
            .into_iter()
            .enumerate()
        {
            let (found, asked) = &mut tallies[at % 3];
            let filter = parser.parse_query(filter).unwrap();
            let query = ImageQuery::new(&image(&mut rng, &descriptor));
            let top = |query: &ImageQuery| shop.photo.similar_to(query).top(20);
            let exact = searcher.search(&filter, &top(&query)).unwrap();
            for (_, query) in on_each_backend(&query) {
                let rough = top(&query).approximate(0.95);
                let together = searcher.search(&filter, &(rough.clone(), Count)).unwrap().0;
                for hits in [searcher.search(&filter, &rough).unwrap(), together] {
                    assert_eq!(hits.len(), 20);
                    let is_alive = |hit: &tantivy_likeness::search::Hit| {
                        shop.products
                            .contains_key(&crate::shop::id(&searcher, hit.address))
                    };
                    assert!(hits.iter().all(is_alive));
                    *found += hits.iter().filter(|hit| exact.contains(hit)).count();
                    *asked += exact.len();
                }
            }
            let grouped = top(&query).best_per("model").approximate(0.01);
            assert_eq!(searcher.search(&AllQuery, &grouped).unwrap().len(), 20);
        }
        for (found, asked) in tallies {
            assert!(found * 100 >= asked * 95, "{found} of {asked}");
        }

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

/// Past the first few thousand images, the filter is asked only about those that are promising.
///
/// Threads share a segment from 524,288 documents on, so many documents without an image pad the first.
#[test]
fn a_wide_filter_holds_across_segments_and_threads() {
    let mut rng = Rng::with_seed(12);
    let metric = Metric::cosine(64, 1.4).unwrap();
    let descriptor = Descriptor::vectors("subjects", metric);
    let mut shop = Shop::in_ram(&descriptor);
    for id in 0..24_000 {
        let words = [
            ("half", id % 2 == 0),
            ("early", id < 9_000),
            ("late", id > 15_000),
        ];
        let words = words.iter().filter(|(_, has)| *has).map(|(word, _)| *word);
        let product = Product {
            tags: Vec::from_iter(words).join(" "),
            images: Vec::from_iter((0..id % 5).map(|_| image(&mut rng, &descriptor))),
            model: None,
        };
        shop.put(id, product);
        for _ in 0..if id <= 20_000 { 26 } else { 0 } {
            let words = if id % 2 == 0 { "half" } else { "" };
            shop.writer
                .add_document(tantivy::doc!(shop.tags => words))
                .unwrap();
        }
        if id == 20_000 {
            shop.commit();
            shop.merge(usize::MAX).unwrap();
        }
        if [22_000, 23_990].contains(&id) {
            shop.commit();
        }
    }
    (0..24_000).step_by(7).for_each(|id| shop.delete(id));
    shop.commit();

    for threads in [1, 3] {
        if threads > 1 {
            shop.index.set_multithread_executor(threads).unwrap();
        }
        let searcher = shop.searcher();
        assert!(searcher.segment_reader(0).max_doc() >= 524_288);
        let parser = QueryParser::for_index(&shop.index, vec![shop.tags]);
        for filter in ["half", "early", "early late", "+half +id:[3000 TO 23000]"] {
            let filter = parser.parse_query(filter).unwrap();
            let passing = searcher.search(&filter, &DocSetCollector).unwrap();
            let mut found = 0;
            for _ in 0..10 {
                let example = image(&mut rng, &descriptor);
                let top = shop.photo.similar_to(&example).top(20);
                let exact = searcher.search(&filter, &top).unwrap();
                let top = top.approximate(0.95);
                let hits = searcher.search(&filter, &top).unwrap();
                assert_eq!(hits.len(), 20);
                assert!(hits.iter().all(|hit| passing.contains(&hit.address)));
                assert_eq!(hits, searcher.search(&filter, &top).unwrap());
                found += hits.iter().filter(|hit| exact.contains(hit)).count();
            }
            assert!(found >= 188, "{found} of 200 for {filter:?}");
        }
    }
}
