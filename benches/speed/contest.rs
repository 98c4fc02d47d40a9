//! One set of images and queries, in the forms that this crate and the peers take, with its true hits.

use std::iter::zip;

use anyhow::Result;
use ndarray::{Array2, ArrayView1, Axis};
use tantivy_likeness::{Descriptor, Metric, Region, Signature};

use crate::TOP;
use crate::catalog::{self, Catalog, FILTERS};
use crate::clock::cpu_seconds;
use crate::corpus::{Corpus, PHOTOS};

/// How many regions of `standard` describe the whole picture. They come last.
const VIEWS: usize = 3;

pub struct Contest {
    pub catalog: Catalog,
    pub build_seconds: f64,
    pub queries: Vec<Signature>,
    /// For each filter and query, the numbers of the best images by `f32` scores.
    pub truth: Vec<Vec<Vec<u32>>>,
    /// One vector for each image and query.
    pub points: [Array2<f32>; 2],
    /// The images, if they have several regions. The points are then pooled from those.
    pub regions: Option<Vec<Signature>>,
}

impl Contest {
    pub fn of_embeddings(corpus: &Corpus, network: &str, count: usize) -> Result<Self> {
        let images = corpus.image_embeddings(network, count)?;
        let queries = corpus.embeddings(network, "queries")?;
        let (build_seconds, catalog) = cpu_seconds(|| catalog_of(&images))?;
        let percentiles = Vec::from_iter((0..count).map(catalog::percentile));
        let mut truth = vec![Vec::new(); FILTERS.len()];
        for some in queries.axis_chunks_iter(Axis(0), 100) {
            for cosines in some.dot(&images.t()).rows() {
                for (hits, (_, share)) in zip(&mut truth, FILTERS) {
                    let passing = (0..count as u32).filter(|&at| percentiles[at as usize] < share);
                    let (mut all, cosine) =
                        (Vec::from_iter(passing), |at: &u32| cosines[*at as usize]);
                    all.select_nth_unstable_by(TOP, |a, b| cosine(b).total_cmp(&cosine(a)));
                    hits.push(all[..TOP].to_vec());
                }
            }
        }
        Ok(Self {
            queries: signatures_of(&catalog, &queries),
            catalog,
            build_seconds,
            truth,
            points: [images, queries],
            regions: None,
        })
    }

    /// An exact search is the truth here, since it ranks by the `f32` scores of the regions.
    pub fn of_regions(corpus: &Corpus, count: usize) -> Result<Self> {
        // The peers hold nothing but the regions either.
        let descriptor = Descriptor::standard().without_global_features();
        let images = match count {
            PHOTOS => corpus.images.clone(),
            _ => corpus.million()?,
        };
        let queries = corpus.queries_by(&descriptor)?;
        let (build_seconds, catalog) =
            cpu_seconds(|| Catalog::build(&descriptor, count, |at| images[at].clone()))?;
        let hits = |word| {
            queries
                .iter()
                .map(|query| catalog.numbers(word, query, 1.0))
                .collect()
        };
        let truth = FILTERS
            .into_iter()
            .map(|(word, _)| hits(word))
            .collect::<Result<_>>()?;
        Ok(Self {
            points: [&images, &queries].map(|all| pooled(descriptor.metric(), all)),
            catalog,
            build_seconds,
            queries,
            truth,
            regions: Some(images),
        })
    }
}

pub fn catalog_of(embeddings: &Array2<f32>) -> Result<Catalog> {
    let descriptor = Descriptor::vectors("embedding", Metric::cosine(embeddings.ncols(), 1.0)?);
    Catalog::build(&descriptor, embeddings.nrows(), |at| {
        signature(&descriptor, embeddings.row(at))
    })
}

pub fn signatures_of(catalog: &Catalog, embeddings: &Array2<f32>) -> Vec<Signature> {
    let rows = embeddings.rows().into_iter();
    rows.map(|row| signature(catalog.photo.descriptor(), row))
        .collect()
}

fn signature(descriptor: &Descriptor, embedding: ArrayView1<f32>) -> Signature {
    let signature = descriptor.signature(&[Region::whole(embedding.to_vec())]);
    signature.expect("the embedding fits the metric")
}

/// Each view, and the weighted sum of the other regions, each as long as the root of its share.
fn pooled(metric: &Metric, all: &[Signature]) -> Array2<f32> {
    let mut points = Array2::zeros((all.len(), (VIEWS + 1) * metric.dimensions()));
    for (mut point, signature) in zip(points.rows_mut(), all) {
        let regions = signature.regions();
        let total: f32 = regions.iter().map(|region| region.size).sum();
        let (segments, views) = regions.split_at(regions.len().saturating_sub(VIEWS));
        let parts = views.chunks(1).chain([segments]);
        for (mut sum, part) in zip(point.exact_chunks_mut(metric.dimensions()), parts) {
            for region in part {
                sum.scaled_add(region.size, &ArrayView1::from(&region.vector));
            }
            let share = part.iter().map(|region| region.size).sum::<f32>() / total;
            sum *= (share / sum.dot(&sum).max(f32::MIN_POSITIVE)).sqrt();
        }
    }
    points
}
