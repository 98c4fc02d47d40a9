//! Scores, against the papers' formulas worked out here.

mod integrals;
mod signatures;

use fastrand::Rng;
use tantivy_likeness::score::{Decider, QueryError};
use tantivy_likeness::signature::{Bounds, Significance};
use tantivy_likeness::{
    Descriptor, Fusion, FuzzyMeasure, ImageQuery, Metric, Region, Signature, Source,
};

use crate::random;

fn assert_close(found: f32, expected: f32) {
    assert!((found - expected).abs() < 2e-5, "{found} is not {expected}");
}

/// Regions on a line, each at a place and with a size.
fn on_line(significance: Significance, regions: &[(f32, f32)]) -> Signature {
    let metric = Metric::euclidean(1, 1.0).unwrap().with_max_regions(3);
    let metric = metric.unwrap().with_significance(significance);
    let region = |&(place, size): &(f32, f32)| Region {
        vector: vec![place],
        size,
        bounds: Bounds::WHOLE,
    };
    let regions = Vec::from_iter(regions.iter().map(region));
    Descriptor::vectors("line", metric)
        .signature(&regions)
        .unwrap()
}

#[test]
fn each_region_counts_by_its_nearest() {
    let score = |significance| {
        let example = on_line(significance, &[(0.0, 0.75), (10.0, 0.25)]);
        let image = on_line(significance, &[(1.0, 0.5), (8.0, 0.1), (20.0, 0.4)]);
        ImageQuery::new(&example).score(&image).unwrap()
    };
    let (one_away, two_away) = (f32::exp(-1.0), f32::exp(-2.0));
    assert_close(
        score(Significance::ExampleShare),
        0.75 * one_away + 0.25 * two_away,
    );
    // The mean of the two shares, times the smaller over the larger.
    let lambdas = [0.625 * 0.5 / 0.75, 0.175 * 0.1 / 0.25];
    assert_close(
        score(Significance::BothShares),
        lambdas[0] * one_away + lambdas[1] * two_away,
    );
}

#[test]
fn the_score_is_that_of_a_naive_model_and_exactly_one_for_the_image_itself() {
    let mut rng = Rng::with_seed(7);
    let metric = Metric::two_groups([(9, 0.7), (10, 0.8)]).unwrap();
    let descriptor = Descriptor::vectors("groups", metric.with_max_regions(8).unwrap());
    let length = |one: &[f32], other: &[f32]| {
        let squares = one.iter().zip(other).map(|(a, b)| (a - b).powi(2));
        squares.sum::<f32>().sqrt()
    };
    for pair in random::signatures(&mut rng, &descriptor, 100).chunks(2) {
        let model = |[color, texture]: [f32; 2]| {
            let part = |own: &Region| {
                let distances = pair[1].regions().into_iter().map(|other| {
                    color * length(&own.vector[..9], &other.vector[..9])
                        + texture * length(&own.vector[9..], &other.vector[9..])
                });
                own.size * (-distances.fold(f32::INFINITY, f32::min)).exp()
            };
            pair[0].regions().iter().map(part).sum()
        };
        let query = ImageQuery::new(&pair[0]);
        assert_close(query.score(&pair[1]).unwrap(), model([0.7, 0.8]));
        let texture_alone = query.with_weights(&[0.0, 2.0]).unwrap();
        assert_close(texture_alone.score(&pair[1]).unwrap(), model([0.0, 2.0]));
    }
    for metric in random::metrics() {
        for image in random::signatures(&mut rng, &random::descriptor(metric), 8) {
            let query = ImageQuery::new(&image);
            assert_eq!(query.score(&image), Ok(1.0));
            let fused = query.fused(Fusion::default()).unwrap();
            assert_eq!(fused.score(&image), Ok(1.0));
        }
    }
}

#[test]
fn feedback_moves_towards_the_liked_and_away_from_the_unliked() {
    let at = |place| on_line(Significance::ExampleShare, &[(place, 1.0)]);
    let score = |example: Option<f32>, liked: &[f32], unliked: &[f32], place| {
        let all = |places: &[f32]| Vec::from_iter(places.iter().copied().map(at));
        let query = ImageQuery::with_feedback(example.map(at).as_ref(), &all(liked), &all(unliked));
        query.unwrap().score(&at(place)).unwrap()
    };
    // (4.3): the mean of 0, 1 and 5 is 2.
    assert_close(score(Some(0.0), &[1.0, 5.0], &[], 2.0), 1.0);
    assert_close(score(None, &[0.0, 1.0, 5.0], &[], 3.0), f32::exp(-1.0));
    assert_close(score(None, &[], &[1.0, 7.0], 3.0), 1.0 - f32::exp(-2.0));
    // One unliked image at 2 pushes 0 to −0.5, and likeness to it counts 0.3 against.
    let repelled = (1.0 + 0.3 * (1.0 - f32::exp(-2.5))) / 1.3;
    assert_close(score(Some(0.0), &[], &[2.0], -0.5), repelled);
    assert!(score(Some(0.0), &[], &[2.0], -1.0) > score(Some(0.0), &[], &[2.0], 1.0));
}

#[test]
fn feedback_weighs_the_region_that_tells_the_unliked_apart() {
    let image = |sky, ground| on_line(Significance::ExampleShare, &[(sky, 0.5), (ground, 0.5)]);
    let unliked = [image(0.0, 26.0)];
    let query = ImageQuery::with_feedback(Some(&image(0.0, 20.0)), &[], &unliked).unwrap();
    let matches = query.explain(&image(0.0, 20.0)).unwrap().matches;
    assert_eq!(matches[0].example_region, 1);
    // (4.4) weighs the ground (0.25 + 6) / 0.25 times as much, and it is pushed 6 / 4 away.
    let ratio = matches[0].share / matches[1].share;
    assert_close(ratio / 25.0, f32::exp(-1.5));
}

#[test]
fn a_choice_of_regions_ignores_the_others() {
    let example = on_line(Significance::ExampleShare, &[(0.0, 0.9), (10.0, 0.1)]);
    let image = on_line(Significance::ExampleShare, &[(11.0, 1.0)]);
    let only = |regions: &[usize]| ImageQuery::new(&example).only_regions(regions);
    assert_close(only(&[1]).unwrap().score(&image).unwrap(), f32::exp(-1.0));
    let missing = QueryError::NoSuchRegion {
        region: 2,
        count: 2,
    };
    assert_eq!(only(&[2]).unwrap_err(), missing);
    assert!(only(&[]).is_err());
}

#[test]
fn unusable_queries_are_refused() {
    let bare = on_line(Significance::ExampleShare, &[(0.0, 1.0)]);
    let other = [on_line(Significance::BothShares, &[(0.0, 1.0)])];
    for weights in [
        &[-1.0][..],
        &[f32::NAN],
        &[0.0],
        &[f32::INFINITY],
        &[1.0, 1.0],
    ] {
        let error = ImageQuery::new(&bare).with_weights(weights).unwrap_err();
        assert!(error.to_string().contains("weight"), "{error}");
    }
    assert!(ImageQuery::with_feedback(None, &[], &[]).is_err());
    assert!(ImageQuery::with_feedback(Some(&bare), &other, &[]).is_err());
    assert!(ImageQuery::with_feedback(None, &vec![bare.clone(); 257], &[]).is_err());
    assert!(ImageQuery::new(&bare).fused(Fusion::default()).is_err());
}

#[test]
fn an_explanation_adds_up_and_names_what_decided() {
    let mut rng = Rng::with_seed(8);
    for metric in random::metrics() {
        let pool = random::signatures(&mut rng, &random::descriptor(metric), 8);
        for (round, image) in pool.iter().enumerate() {
            let (liked, unliked) = (&pool[1..1 + round % 3], &pool[4..4 + round % 2]);
            let query = ImageQuery::with_feedback(Some(&pool[0]), liked, unliked).unwrap();
            let why = query.explain(image).unwrap();
            let shares = why.matches.iter().map(|found| found.share);
            assert_close(
                shares.chain(why.unliked_share).sum(),
                query.score(image).unwrap(),
            );
            for found in &why.matches {
                assert_eq!(found.bounds, image.regions()[found.region].bounds);
            }

            let fused = query
                .fused(Fusion::default())
                .unwrap()
                .explain(image)
                .unwrap();
            let fusion = fused.fusion.unwrap();
            let of = |source| {
                fusion
                    .sources
                    .iter()
                    .find(|own| own.source == source)
                    .unwrap()
                    .score
            };
            assert_eq!(of(Source::Regions), why.score);
            let decisive = match &fusion.decided_by {
                Decider::Source(source) => of(*source),
                Decider::Subset(sources) => FuzzyMeasure::default().of(sources),
            };
            assert_eq!(decisive, fused.score);
        }
    }
}
