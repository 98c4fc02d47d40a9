//! The collector's settings, at their edges.

use fastrand::Rng;
use serde_json::json;
use tantivy::collector::{FacetCollector, MultiCollector};
use tantivy::query::AllQuery;
use tantivy::schema::{FAST, Facet, FacetOptions, OwnedValue, Schema};
use tantivy::{DocAddress, Index, IndexWriter, doc};
use tantivy_likeness::search::{Hit, SimilarityQuery, TopImages};
use tantivy_likeness::{
    Descriptor, Fusion, ImageField, ImageQuery, Metric, Region, Signature, store,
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
            top().break_ties_by("model"),
            "`model` must be a fast field of numbers",
        ),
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
    shop.index.set_multithread_executor(3).unwrap();
    assert_eq!(alone.len(), 40_000);
    assert!(shop.searcher().search(&AllQuery, &top).unwrap() == alone);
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
