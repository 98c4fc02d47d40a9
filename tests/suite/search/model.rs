//! Random histories of an index, searched in every way.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use tantivy::collector::{Count, DocSetCollector, TopDocs};
use tantivy::directory::MmapDirectory;
use tantivy::query::{AllQuery, BooleanQuery, BoostQuery, ConstScoreQuery, Query, QueryParser};
use tantivy_likeness::search::Hit;
use tantivy_likeness::{Boost, ImageQuery, Signature};

use super::any_query;
use crate::random;
use crate::shop::{self, Product, Shop};

type Test = fn(&str) -> bool;

const FILTERS: [(&str, Test); 5] = [
    ("*", |_| true),
    ("common", |tags| tags.contains("common")),
    ("rare", |tags| tags.contains("rare")),
    ("+common -half", |tags| {
        tags.contains("common") && !tags.contains("half")
    }),
    ("half rare", |tags| {
        tags.contains("half") || tags.contains("rare")
    }),
];

#[test]
fn every_search_equals_brute_force_after_any_history() {
    for (seed, metric) in (0..).zip(random::metrics().into_iter().cycle().take(9)) {
        let mut rng = Rng::with_seed(seed);
        let descriptor = random::descriptor(metric);
        let pool = random::signatures(&mut rng, &descriptor, 60);
        let folder = tempfile::tempdir().unwrap();
        let mut shop = match seed % 3 {
            0 => Shop::new(&descriptor, MmapDirectory::open(&folder).unwrap(), 3),
            _ => Shop::in_ram(&descriptor),
        };
        for _ in 0..5 {
            change(&mut rng, &mut shop, &pool, seed % 2 == 0);
            each_document_has_its_images(&shop);
            for _ in 0..8 {
                let query = any_query(&mut rng, &pool);
                check_collector(&mut rng, &shop, &query);
                check_query(&mut rng, &shop, &query);
            }
        }
    }
}

fn change(rng: &mut Rng, shop: &mut Shop, pool: &[Signature], is_one_each: bool) {
    for _ in 0..rng.usize(1..4) {
        for _ in 0..[5, 60, 700][rng.usize(..3)] {
            let id = rng.u64(..900);
            if rng.u8(..5) == 0 {
                shop.delete(id);
                continue;
            }
            let words = [("common", 90), ("half", 50), ("half", 20), ("rare", 3)];
            let words = words.iter().filter(|(_, odds)| rng.u8(..100) < *odds);
            let tags = Vec::from_iter(words.map(|(word, _)| *word)).join(" ");
            let count = if is_one_each { 1 } else { rng.usize(..4) };
            let product = Product {
                tags,
                model: (rng.u8(..4) > 0).then(|| format!("m{}", rng.u8(..40))),
                images: Vec::from_iter((0..count).map(|_| rng.choice(pool).unwrap().clone())),
            };
            shop.put(id, product);
        }
        match rng.u8(..6) {
            0 => shop.rollback(),
            _ => shop.commit(),
        }
    }
    if rng.bool() {
        shop.merge(rng.usize(1..6)).unwrap();
    }
}

fn each_document_has_its_images(shop: &Shop) {
    let searcher = shop.searcher();
    let addresses = searcher.search(&AllQuery, &DocSetCollector).unwrap();
    assert_eq!(addresses.len(), shop.products.len());
    let [pictured, bare] = [shop.photo.exists(), shop.photo.missing()]
        .map(|query| searcher.search(&query, &DocSetCollector).unwrap());
    for address in addresses {
        let product = &shop.products[&shop::id(&searcher, address)];
        let stored = shop.photo.signatures(&searcher, address).unwrap();
        assert_eq!(stored, product.images);
        assert_eq!(bare.contains(&address), stored.is_empty());
        assert_eq!(pictured.contains(&address), !stored.is_empty());
    }
}

#[derive(Debug, PartialEq)]
struct Row {
    id: u64,
    score: f32,
    image: usize,
}

/// The products that pass `filter`, best first. `blend` gives a product's sort key from a visual one.
fn brute_force(
    shop: &Shop,
    query: &ImageQuery,
    filter: Test,
    blend: impl Fn(u64, (f32, f32)) -> (f32, f32),
) -> Vec<Row> {
    let mut rows = Vec::new();
    for (&id, product) in shop.products.iter().filter(|(_, p)| filter(&p.tags)) {
        for (image, signature) in product.images.iter().enumerate() {
            let (score, tie) = query.sort_key(signature).unwrap();
            assert!((0.0..=1.0).contains(&score), "{score} for {query:?}");
            let (score, tie) = blend(id, (score, tie));
            rows.push(((score, tie), Row { id, score, image }));
        }
    }
    rows.sort_by(|one, other| other.0.partial_cmp(&one.0).unwrap());
    let mut seen = HashSet::new();
    let rows = rows.into_iter().map(|(_, row)| row);
    rows.filter(|row| seen.insert(row.id)).collect()
}

fn any_filter(rng: &mut Rng, shop: &Shop) -> (Box<dyn Query>, Test) {
    let (text, test) = FILTERS[rng.usize(..FILTERS.len())];
    let parser = QueryParser::for_index(&shop.index, vec![shop.tags]);
    (parser.parse_query(text).unwrap(), test)
}

fn check_collector(rng: &mut Rng, shop: &Shop, query: &ImageQuery) {
    let searcher = shop.searcher();
    let (filter, test) = any_filter(rng, shop);
    let (limit, offset) = ([1, 7, 20, 5000][rng.usize(..4)], rng.usize(..3) * 7);
    let top = shop.photo.similar_to(query).top(limit);
    let mut top = top.and_offset(offset).break_ties_by("id");
    let is_boosted = rng.u8(..4) == 0;
    if is_boosted {
        top = top.boost_by("id", Boost::Factor);
    }
    let factor = |id| if is_boosted { id as f32 } else { 1.0 };

    let mut expected = if rng.u8(..4) == 0 {
        let weight = [0.0, 0.3, 1.0][rng.usize(..3)];
        top = top.blend_text(weight);
        // A tuple keeps tantivy from pruning, which adds in another order.
        let all = (TopDocs::with_limit(1000).order_by_score(), Count);
        let matches = searcher.search(&filter, &all).unwrap().0.into_iter();
        let bm25: HashMap<_, _> = matches
            .map(|(bm25, at)| (shop::id(&searcher, at), bm25))
            .collect();
        brute_force(shop, query, test, |id, (visual, tie)| {
            let score = (1.0 - weight) * visual + weight * (1.0 - 4.0 / (bm25[&id] + 4.0));
            (score * factor(id), if weight == 1.0 { visual } else { tie })
        })
    } else {
        brute_force(shop, query, test, |id, (score, tie)| {
            (score * factor(id), tie)
        })
    };
    if rng.u8(..4) == 0 {
        top = top.best_per("model");
        let mut seen = HashSet::new();
        expected.retain(|row| {
            let model = &shop.products[&row.id].model;
            model.as_ref().is_none_or(|model| seen.insert(model))
        });
    }
    if let Some(least) = expected.get(rng.usize(..150)).map(|row| row.score) {
        top = top.min_score(least);
        expected.retain(|row| row.score >= least);
    }
    let expected = Vec::from_iter(expected.into_iter().skip(offset).take(limit));

    let rows = |hits: Vec<Hit>| {
        let row = |hit: &Hit| Row {
            id: shop::id(&searcher, hit.address),
            score: hit.score,
            image: hit.image,
        };
        Vec::from_iter(hits.iter().map(row))
    };
    let alone = searcher.search(&filter, &top).unwrap();
    assert_eq!(rows(alone), expected, "{top:?}");
    // In a tuple, tantivy feeds the collector itself: one document at a time if any is deleted.
    let (together, count) = searcher.search(&filter, &(top.clone(), Count)).unwrap();
    let as_query = searcher
        .search(&top.among(filter), &DocSetCollector)
        .unwrap();
    assert_eq!(as_query, together.iter().map(|hit| hit.address).collect());
    assert_eq!(rows(together), expected);
    let passing = shop.products.values().filter(|product| test(&product.tags));
    assert_eq!(count, passing.count());
}

fn check_query(rng: &mut Rng, shop: &Shop, query: &ImageQuery) {
    let searcher = shop.searcher();
    let scores = |query: &dyn Query| {
        let hits = searcher.search(query, &TopDocs::with_limit(10).order_by_score());
        let explained = |(score, address)| {
            assert_eq!(query.explain(&searcher, address).unwrap().value(), score);
            score
        };
        Vec::from_iter(hits.unwrap().into_iter().map(explained))
    };
    let best = |test, boost: f32| {
        let rows = brute_force(shop, query, test, |_, (visual, tie)| (visual * boost, tie));
        Vec::from_iter(rows.iter().take(10).map(|row| row.score))
    };
    let visual = shop.photo.similar_to(query);
    assert_eq!(scores(&visual), best(|_| true, 1.0));

    let (filter, test) = any_filter(rng, shop);
    let both = BooleanQuery::intersection(vec![
        Box::new(ConstScoreQuery::new(filter, 0.0)),
        Box::new(BoostQuery::new(Box::new(visual), 2.0)),
    ]);
    assert_eq!(scores(&both), best(test, 2.0));
}
