//! The collector's settings, at their edges.

use fastrand::Rng;
use serde_json::json;
use tantivy::aggregation::AggregationCollector;
use tantivy::collector::{Count, FacetCollector, MultiCollector, TopDocs};
use tantivy::query::{AllQuery, BooleanQuery, ConstScoreQuery, Query, QueryParser};
use tantivy::schema::{FAST, Facet, FacetOptions, OwnedValue, Schema};
use tantivy::{DocAddress, Index, IndexWriter, doc};
use tantivy_likeness::search::{Hit, SimilarityQuery, TopImages};
use tantivy_likeness::{
    Boost, Descriptor, Fusion, ImageField, ImageQuery, Metric, Region, Signature, store,
};

use crate::random;
use crate::shop::{self, Product, Shop};

fn line() -> Descriptor {
    Descriptor::vectors("line", Metric::euclidean(1, 1.0).unwrap())
}

fn at(x: f32) -> Signature {
    line().signature(&[Region::whole(vec![x])]).unwrap()
}

fn docs(hits: &[Hit]) -> Vec<u32> {
    hits.iter().map(|hit| hit.address.doc_id).collect()
}

#[test]
fn pages_of_equal_scores_keep_their_order_through_a_merge() {
    let mut shop = Shop::in_ram(&line());
    for id in (0..90).map(|id| id * 37 % 90) {
        let images = vec![at(1.0)];
        shop.put(
            id,
            Product {
                images,
                ..Product::default()
            },
        );
        if id % 20 == 0 {
            shop.commit();
        }
    }
    shop.commit();
    let mut ids = Vec::new();
    for page in 0..13 {
        let top = shop.photo.similar_to(&at(2.0)).top(7);
        let top = top.and_offset(page * 7).break_ties_by("id");
        let searcher = shop.searcher();
        let hits = searcher.search(&AllQuery, &top).unwrap();
        ids.extend(hits.iter().map(|hit| shop::id(&searcher, hit.address)));
        shop.merge(2).unwrap();
    }
    assert_eq!(ids, Vec::from_iter(0..90));
}

#[test]
fn any_limit_and_offset_are_safe() {
    let mut shop = Shop::in_ram(&line());
    shop.stock(&[at(3.0), at(1.0), at(2.0)]);
    let search = |limit, offset| {
        let top = shop.photo.similar_to(&at(0.0)).top(limit);
        docs(
            &shop
                .searcher()
                .search(&AllQuery, &top.and_offset(offset))
                .unwrap(),
        )
    };
    assert_eq!(search(0, 0), [0; 0]);
    assert_eq!(search(usize::MAX, 0), [1, 2, 0]);
    assert_eq!(search(usize::MAX, 2), [0]);
    assert_eq!(search(usize::MAX, usize::MAX), [0; 0]);
}

#[test]
fn more_like_a_chosen_image_leaves_its_document_out() {
    let mut shop = Shop::in_ram(&line());
    let images = vec![at(1.0), at(9.0)];
    shop.put(
        0,
        Product {
            images,
            ..Product::default()
        },
    );
    shop.stock(&[at(2.0), at(8.0)]);
    let (searcher, own) = (shop.searcher(), DocAddress::new(0, 0));
    let like = |image| {
        let similar = shop.photo.similar_to_document(&searcher, own, image)?;
        searcher.search(&AllQuery, &similar.top(5))
    };
    assert_eq!(docs(&like(0).unwrap()), [1, 2]);
    assert_eq!(docs(&like(1).unwrap()), [2, 1]);
    assert!(like(2).unwrap_err().to_string().contains("no image 2"));
}

#[test]
fn bad_settings_are_errors_that_name_the_cause() {
    let mut shop = Shop::in_ram(&line());
    shop.stock(&[at(1.0)]);
    let top = || shop.photo.similar_to(&at(0.0)).top(5);
    let other = random::descriptor(random::metrics()[0]);
    let foreign = &random::signatures(&mut Rng::with_seed(0), &other, 1)[0];
    let fused = ImageQuery::new(foreign).fused(Fusion::default()).unwrap();
    for (top, cause) in [
        (top().blend_text(-0.1), "between 0 and 1"),
        (top().blend_text(f32::NAN), "between 0 and 1"),
        (top().min_score(f32::NAN), "must be a number"),
        (top().approximate(0.0), "recall"),
        (top().approximate(f32::NAN), "recall"),
        (
            top().boost_by("model", Boost::Factor),
            "`model` must be a fast field of numbers",
        ),
        (
            top().boost_by(
                "id",
                Boost::Saturating {
                    half: 0.0,
                    weight: 0.5,
                },
            ),
            "`half` above 0",
        ),
        (top().break_ties_by("tags"), "`tags` must be a fast field"),
        (top().collapse(1.5), "between 0 and 1"),
        (top().collapse(0.9).and_offset(5_000), "up to 2000 hits"),
        (top().best_per("tags"), "`tags` must be a fast field"),
        (top().best_per("size"), "size"),
        (
            shop.photo.similar_to(foreign).top(5),
            "describe the picture again",
        ),
        (
            shop.photo.similar_to(fused).top(5),
            "cannot be searched with fusion",
        ),
    ] {
        let error = shop.searcher().search(&AllQuery, &top).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn it_counts_facets_in_the_same_pass_and_groups_by_a_json_path() {
    let mut schema = Schema::builder();
    let aisle = schema.add_facet_field("aisle", FacetOptions::default());
    let details = schema.add_json_field("details", FAST);
    let photo = ImageField::add(&mut schema, "photo", line());
    let index = store::create_in_ram(Index::builder().schema(schema.build())).unwrap();
    let mut writer: IndexWriter = index.writer_with_num_threads(1, 20_000_000).unwrap();
    // The first segment keeps these as integers, and the second as floats.
    let segments = [json!([7, "7", 8, 7]), json!([7, 7.5, "7", null])];
    for (segment, models) in segments.iter().enumerate() {
        for (place, model) in models.as_array().unwrap().iter().enumerate() {
            let mut product = doc!(
                aisle => Facet::from(["/shoes", "/hats"][segment]),
                details => OwnedValue::from(json!({ "model": model })),
            );
            photo
                .put(&mut product, &at((segment * 4 + place) as f32))
                .unwrap();
            writer.add_document(product).unwrap();
        }
        writer.commit().unwrap();
    }

    let (mut both, mut facets) = (MultiCollector::new(), FacetCollector::for_field("aisle"));
    facets.add_facet("/");
    let facets = both.add_collector(facets);
    let hits = both.add_collector(photo.similar_to(&at(0.0)).top(9).best_per("details.model"));
    let searcher = index.reader().unwrap().searcher();
    let mut fruit = searcher.search(&AllQuery, &both).unwrap();
    let distances = hits
        .extract(&mut fruit)
        .into_iter()
        .map(|hit| -hit.score.ln().round() as u8);
    assert_eq!(Vec::from_iter(distances), [0, 1, 2, 5, 7]);
    let counts = facets.extract(&mut fruit);
    assert_eq!(
        Vec::from_iter(counts.get("/").map(|(_, count)| count)),
        [4, 4]
    );
}

#[test]
fn threads_share_one_segment_and_give_the_same_hits() {
    let mut shop = Shop::in_ram(&line());
    shop.stock(&Vec::from_iter((0..50_000).map(|x| at(x as f32))));
    shop.delete(16_665);
    shop.commit();
    shop.merge(usize::MAX).unwrap();
    shop.delete(16_667);
    shop.commit();
    let top = shop.photo.similar_to(&at(16_666.2)).top(40_000);
    let alone = shop.searcher().search(&AllQuery, &top).unwrap();
    assert_eq!(alone.len(), 40_000);
    let pool = tantivy::Executor::multi_thread(2, "own").unwrap();
    let in_tuple = (top.clone().executor(&pool), Count);
    assert!(shop.searcher().search(&AllQuery, &in_tuple).unwrap().0 == alone);
    shop.index.set_multithread_executor(3).unwrap();
    assert!(shop.searcher().search(&AllQuery, &top).unwrap() == alone);
}

#[test]
fn the_nearest_documents_feed_aggregations_and_other_queries() {
    let mut shop = Shop::in_ram(&line());
    shop.stock(&Vec::from_iter((0..100).map(|x| at(x as f32))));
    shop.stock(&Vec::from_iter((100..200).map(|x| at(x as f32))));
    let (searcher, parser) = (shop.searcher(), QueryParser::for_index(&shop.index, vec![]));
    let outside = parser.parse_query("id:[0 TO 97] id:[101 TO 199]").unwrap();
    let nearest = shop.photo.similar_to(&at(99.2)).top(4).among(outside);

    // They are 101, 97, 102 and 96.
    let sum = serde_json::from_value(json!({ "ids": { "sum": { "field": "id" } } })).unwrap();
    let sum = AggregationCollector::from_aggs(sum, Default::default());
    assert_eq!(
        json!(searcher.search(&nearest, &sum).unwrap())["ids"]["value"],
        396.0
    );

    let late = ConstScoreQuery::new(parser.parse_query("id:[97 TO 199]").unwrap(), 0.0);
    let both = BooleanQuery::intersection(vec![Box::new(late), Box::new(nearest.clone())]);
    let hits = searcher.search(&both, &TopDocs::with_limit(9).order_by_score());
    let hits = hits.unwrap().into_iter().map(|(score, address)| {
        assert_eq!(nearest.explain(&searcher, address).unwrap().value(), score);
        assert_eq!(
            nearest.hit(&searcher, address).unwrap().unwrap().score,
            score
        );
        shop::id(&searcher, address)
    });
    assert_eq!(Vec::from_iter(hits), [101, 97, 102]);
    assert!(shop.writer.delete_query(Box::new(nearest)).is_err());
}

#[test]
fn a_boost_takes_any_number_and_is_explained() {
    let mut schema = Schema::builder();
    let factor = schema.add_f64_field("factor", FAST);
    let photo = ImageField::add(&mut schema, "photo", line());
    let index = store::create_in_ram(Index::builder().schema(schema.build())).unwrap();
    let mut writer: IndexWriter = index.writer_with_num_threads(1, 20_000_000).unwrap();
    let values = [Some(f64::NAN), Some(-2.0), None, Some(0.5), Some(1e6)];
    for value in values.into_iter().flat_map(|value| [value; 700]) {
        let mut product = value.map_or(doc!(), |value| doc!(factor => value));
        let distance = if value == Some(1e6) { 9.0 } else { 0.0 };
        photo.put(&mut product, &at(distance)).unwrap();
        writer.add_document(product).unwrap();
    }
    writer.commit().unwrap();
    let searcher = index.reader().unwrap().searcher();
    for (offset, doc, factor) in [
        (0, 2800, 1e6),
        (700, 1400, 1.0),
        (1400, 2100, 0.5),
        (2100, 0, 0.0),
    ] {
        let top = photo.similar_to(&at(0.0)).top(1).and_offset(offset);
        let top = top.boost_by("factor", Boost::Factor).approximate(0.5);
        assert!(top.is_exact());
        let hit = searcher.search(&AllQuery, &top).unwrap()[0];
        let why = top.explain(&searcher, &hit).unwrap();
        assert_eq!((hit.address.doc_id, why.boost), (doc, Some(factor)));
        assert_eq!(why.matches[0].share * factor, why.score);
    }
}

/// Checked by the compiler.
const _: fn() = || {
    fn is_shareable<T: Send + Sync + Clone>() {}
    is_shareable::<(
        ImageField,
        Descriptor,
        Signature,
        ImageQuery,
        SimilarityQuery,
        TopImages,
    )>();
};
