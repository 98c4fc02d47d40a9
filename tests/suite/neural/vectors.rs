//! An application's own vectors, against a search in plain floats.

use std::iter::zip;

use fastrand::Rng;
use tantivy::query::AllQuery;
use tantivy_likeness::signature::{Bounds, SignatureError};
use tantivy_likeness::{Descriptor, ImageQuery, Metric, Region};

use crate::shop::{self, Shop};

const TOP: usize = 20;

fn metrics(dimensions: usize) -> [Metric; 2] {
    [
        Metric::cosine(dimensions, 1.0),
        Metric::euclidean(dimensions, 1.0),
    ]
    .map(Result::unwrap)
}

/// The numbers of the `documents` that are nearest to `query`, nearest first.
fn exact(metric: Metric, documents: &[Vec<f32>], query: &[f32]) -> Vec<u64> {
    let length = |vector: &[f32]| match metric.is_cosine() {
        true => vector
            .iter()
            .map(|&value| f64::from(value).powi(2))
            .sum::<f64>()
            .sqrt(),
        false => 1.0,
    };
    let distance = |document: &Vec<f32>| -> f64 {
        let (one, other) = (length(query), length(document));
        zip(query, document)
            .map(|(&a, &b)| (f64::from(a) / one - f64::from(b) / other).powi(2))
            .sum()
    };
    let mut all = Vec::from_iter(documents.iter().map(distance).zip(0..));
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    all.iter().take(TOP).map(|&(_, number)| number).collect()
}

/// The number and score of the best documents in an index, for each query.
fn search(metric: Metric, documents: &[Vec<f32>], queries: &[Vec<f32>]) -> Vec<Vec<(u64, f32)>> {
    let descriptor = Descriptor::vectors("test", metric);
    let regions = |vector: &Vec<f32>| [Region::whole(vector.clone())];
    let mut shop = Shop::in_ram(&descriptor);
    shop.stock(&Vec::from_iter(
        documents
            .iter()
            .map(|vector| descriptor.signature(&regions(vector)).unwrap()),
    ));
    let searcher = shop.searcher();
    let answer = |query| {
        let query = ImageQuery::from_regions(&descriptor, &regions(query)).unwrap();
        let hits = searcher
            .search(&AllQuery, &shop.photo.similar_to(query).top(TOP))
            .unwrap();
        hits.iter()
            .map(|hit| (shop::id(&searcher, hit.address), hit.score))
            .collect()
    };
    queries.iter().map(answer).collect()
}

fn random(rng: &mut Rng, dimensions: usize) -> Vec<f32> {
    (0..dimensions).map(|_| rng.f32() - 0.5).collect()
}

#[test]
fn order_holds_and_scores_do_not_tie_at_any_scale() {
    let mut rng = Rng::with_seed(1);
    for dimensions in [13, 2048, Metric::MAX_DIMENSIONS] {
        let (query, away) = (random(&mut rng, dimensions), random(&mut rng, dimensions));
        let mut steps = Vec::from_iter(1..=30u8);
        rng.shuffle(&mut steps);
        for (metric, scale) in metrics(dimensions)
            .into_iter()
            .flat_map(|metric| SCALES.map(|scale| (metric, scale)))
        {
            let moved = |step: u8| {
                Vec::from_iter(
                    zip(&query, &away)
                        .map(|(at, away)| (at + away * 0.06 * f32::from(step)) * scale),
                )
            };
            let documents = Vec::from_iter(steps.iter().map(|&step| moved(step)));
            let hits = search(metric, &documents, &[moved(0)]).remove(0);
            let case = format!("{metric:?} at {scale:e}: {hits:?}");
            assert_eq!(
                Vec::from_iter(hits.iter().map(|hit| hit.0)),
                exact(metric, &documents, &moved(0)),
                "{case}"
            );
            let scores_differ = hits.is_sorted_by(|a, b| a.1 > b.1);
            assert!(
                hits[TOP - 1].1 > 0.0 && (scores_differ || scale < 1e-3),
                "{case}"
            );
        }
    }
}

/// At the two least, Euclidean scores all round to 1, and only their order is left.
const SCALES: [f32; 7] = [1e-15, 1e-9, 1e-3, 1.0, 255.0, 1e6, 5e11];

#[test]
fn each_vector_keeps_its_own_scale() {
    let direction = random(&mut Rng::with_seed(2), 2048);
    let times = |factor: f32| Vec::from_iter(direction.iter().map(|value| value * factor));
    let documents = Vec::from_iter((-9..=9).map(|power| times(10f32.powi(power))));
    let queries = Vec::from_iter((-9..=9).map(|power| times(1.1 * 10f32.powi(power))));
    let [cosine, euclidean] = metrics(2048).map(|metric| search(metric, &documents, &queries));
    assert!(cosine.iter().flatten().all(|&(_, score)| score > 0.98));
    assert_eq!(
        Vec::from_iter(euclidean.iter().map(|hits| hits[0].0)),
        Vec::from_iter(0..19)
    );
}

#[test]
fn bad_regions_are_refused_as_documents_and_as_queries() {
    let descriptor = Descriptor::vectors("test", metrics(3)[0]);
    let good = || Region::whole(vec![1.0, 2.0, 3.0]);
    let pixels = Bounds {
        width: 640.0,
        ..Bounds::WHOLE
    };
    for (regions, cause) in [
        (vec![], "at least one region"),
        (vec![good(), good()], "with_max_regions"),
        (
            vec![Region::whole(vec![1.0; 4])],
            "has 4 dimensions, but the metric has 3",
        ),
        (vec![Region::whole(vec![1.0, f32::NAN, 0.0])], "holds NaN"),
        (
            vec![Region::whole(vec![1.0, f32::INFINITY, 0.0])],
            "holds inf",
        ),
        (vec![Region::whole(vec![0.0; 3])], "all zeros"),
        (
            vec![Region {
                size: 0.0,
                ..good()
            }],
            "has size 0",
        ),
        (
            vec![Region {
                size: f32::NAN,
                ..good()
            }],
            "has size NaN",
        ),
        (
            vec![Region {
                bounds: pixels,
                ..good()
            }],
            "fractions between 0 and 1",
        ),
    ] {
        let error = descriptor.signature(&regions).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(
            ImageQuery::from_regions(&descriptor, &regions)
                .unwrap_err()
                .to_string(),
            error
        );
    }

    let other = Descriptor::vectors("other", metrics(3)[0])
        .signature(&[good()])
        .unwrap();
    let put = Shop::in_ram(&descriptor)
        .photo
        .put(&mut tantivy::doc!(), &other);
    assert_eq!(put, Err(SignatureError::OtherDescriptor));
}

/// Prints the share. `LIKENESS_EMBEDDER` names another of the exported models.
#[cfg(feature = "cli")]
#[test]
#[ignore = "needs LIKENESS_DATA and LIKENESS_EXPORTS"]
fn rounding_keeps_the_top_twenty_of_real_embeddings() {
    use rayon::prelude::*;
    use tantivy_likeness::Picture;
    use tantivy_likeness::describe::neural::OnnxSettings;

    let model = std::env::var("LIKENESS_EMBEDDER").unwrap_or("mobilenet.onnx".to_owned());
    let mut settings = OnnxSettings::new(super::export(&model));
    settings.regions = Some(1);
    let embedder = Descriptor::try_from(settings).unwrap();
    let files = walkdir::WalkDir::new(crate::data().join("corel-1000"))
        .min_depth(2)
        .sort_by_file_name();
    let files = Vec::from_iter(files.into_iter().map(|entry| entry.unwrap().into_path()));
    let embed = |path| {
        embedder
            .segment(&Picture::open(path).unwrap())
            .unwrap()
            .regions
            .remove(0)
            .vector
    };
    let vectors: Vec<_> = files.par_iter().map(embed).collect();

    // Every fifth photo is a query, and is not in the index.
    let queries = Vec::from_iter(vectors.chunks(5).map(|five| five[0].clone()));
    let documents = Vec::from_iter(vectors.chunks(5).flat_map(|five| five[1..].to_vec()));
    for metric in metrics(vectors[0].len()) {
        let kept = zip(&queries, search(metric, &documents, &queries)).map(|(query, hits)| {
            let exact = exact(metric, &documents, query);
            hits.iter().filter(|hit| exact.contains(&hit.0)).count()
        });
        let share = kept.sum::<usize>() as f32 / (TOP * queries.len()) as f32;
        println!("{model}, cosine {}: {share}", metric.is_cosine());
        assert!(share >= 0.99, "{share}");
    }
}
