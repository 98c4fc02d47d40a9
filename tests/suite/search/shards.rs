//! A request that travels as JSON to several indexes, against one index with all their documents.

use fastrand::Rng;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tantivy::query::AllQuery;
use tantivy_likeness::{Boost, ImageQuery, KeyedHit, Request};

use super::any_query;
use crate::random;
use crate::shop::{self, Product, Shop};

fn through_json<T: Serialize + DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}

fn any_request(rng: &mut Rng, examples: Vec<ImageQuery>) -> Request {
    let mut request = Request::default();
    request.examples = examples;
    (request.limit, request.offset) = ([1, 6, 500][rng.usize(..3)], rng.usize(..3) * 4);
    request.min_score = rng.f32() * 0.2;
    request.break_ties_by = Some("id".to_owned());
    request.best_per = rng.bool().then(|| "model".to_owned());
    request.collapse = rng.bool().then(|| rng.f32());
    request.boost_by = (rng.u8(..3) == 0).then(|| ("id".to_owned(), Boost::Factor));
    request
}

#[test]
fn the_hits_of_several_indexes_merge_into_those_of_one() {
    let mut deepened = 0;
    for (seed, metric) in (0..).zip(random::metrics()) {
        let (mut rng, descriptor) = (Rng::with_seed(seed), random::descriptor(metric));
        let pool = random::signatures(&mut rng, &descriptor, 30);
        let mut whole = Shop::in_ram(&descriptor);
        let mut shards = [(); 3].map(|()| Shop::in_ram(&descriptor));
        for id in 0..200 {
            let images = (0..rng.usize(..3)).map(|_| rng.choice(&pool).unwrap().clone());
            let product = Product {
                images: images.collect(),
                model: (id % 3 > 0).then(|| format!("m{}", id % 50)),
                ..Product::default()
            };
            whole.put(id, product.clone());
            shards[rng.usize(..3)].put(id, product);
        }
        shards.iter_mut().chain([&mut whole]).for_each(Shop::commit);
        let (searcher, searchers) = (whole.searcher(), shards.each_ref().map(Shop::searcher));

        for _ in 0..15 {
            let examples = Vec::from_iter((0..rng.usize(1..3)).map(|_| any_query(&mut rng, &pool)));
            let request = any_request(&mut rng, examples);
            let top = whole.photo.search(request.clone());
            let expected = searcher.search(&AllQuery, &top).unwrap().into_iter();
            let expected = expected.map(|hit| {
                (
                    shop::id(&searcher, hit.address),
                    hit.score,
                    hit.image,
                    hit.example,
                )
            });

            let mut rounds = 0;
            let merged = request.merge(|request| {
                let top = whole.photo.search(through_json(request)).with_keys();
                rounds += 1;
                let hits = searchers
                    .iter()
                    .map(|shard| Ok(through_json(&shard.search(&AllQuery, &top)?)));
                hits.collect::<tantivy::Result<_>>()
            });
            let found = merged
                .unwrap()
                .into_iter()
                .map(|KeyedHit { hit, index, .. }| {
                    (
                        shop::id(&searchers[index], hit.address),
                        hit.score,
                        hit.image,
                        hit.example,
                    )
                });
            assert_eq!(
                Vec::from_iter(found),
                Vec::from_iter(expected),
                "{request:?}"
            );
            deepened += usize::from(rounds > 1);
        }
    }
    assert!(deepened > 0);
}

#[test]
fn a_request_from_outside_is_checked() {
    let descriptor = random::descriptor(random::metrics()[0]);
    let signature = random::signatures(&mut Rng::with_seed(0), &descriptor, 1).remove(0);
    let parse = |example: serde_json::Value| {
        serde_json::from_value::<Request>(serde_json::json!({ "examples": [example] }))
    };
    let example = serde_json::json!({ "signature": signature });
    assert_eq!(
        parse(serde_json::json!({ "example": example }))
            .unwrap()
            .limit,
        20
    );
    for (example, cause) in [
        (serde_json::json!({}), "needs an example"),
        (serde_json::json!({ "liked": ["TEtT"] }), "not a signature"),
        (
            serde_json::json!({ "example": example, "weights": [-1] }),
            "weight must be",
        ),
        (
            serde_json::json!({ "example": example, "only_regions": [40] }),
            "no region 40",
        ),
    ] {
        let error = parse(example).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }

    let regions = ImageQuery::from_regions(&descriptor, &signature.regions()).unwrap();
    assert_eq!(
        through_json(&regions).score(&signature),
        regions.score(&signature)
    );
}
