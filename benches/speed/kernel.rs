//! Each back end of the kernel against the plain scorer, on random vectors. It needs no photos.

use anyhow::Result;
use fastrand::Rng;
use tantivy::collector::TopDocs;
use tantivy::query::BoostQuery;
use tantivy_likeness::score::Backend;
use tantivy_likeness::{Descriptor, ImageQuery, Metric, Region};

use crate::TOP;
use crate::catalog::Catalog;
use crate::clock::Times;
use crate::table::Table;

pub fn run() -> Result<Table> {
    let mut table = Table::new("Signature | Scorer | ms | Faster by");
    let shapes = [
        (
            "`standard`: 7 regions of 32",
            *Descriptor::standard().metric(),
        ),
        (
            "`classic`: 8 regions of 9 + 10",
            *Descriptor::classic().metric(),
        ),
        ("One embedding of 512", Metric::cosine(512, 1.0)?),
    ];
    for (shape, metric) in shapes {
        let descriptor = Descriptor::vectors("random", metric);
        let signature = |number: usize| {
            let mut rng = Rng::with_seed(number as u64);
            let region = |_| Region {
                size: 0.2 + rng.f32(),
                ..Region::whole(Vec::from_iter(
                    (0..metric.dimensions()).map(|_| rng.f32() - 0.5),
                ))
            };
            let regions = Vec::from_iter((0..metric.max_regions()).map(region));
            descriptor
                .signature(&regions)
                .expect("the regions fit the metric")
        };
        let catalog = Catalog::build(&descriptor, 100_000, signature)?;
        let queries = Vec::from_iter((100_000..100_100).map(signature));

        // Inside another query, every document gets its plain score.
        let plain = Times::of(&queries[..20], |example| {
            let query = BoostQuery::new(Box::new(catalog.photo.similar_to(example)), 2.0);
            Ok(catalog
                .searcher
                .search(&query, &TopDocs::with_limit(TOP).order_by_score())?)
        })?;
        table.row(format!("{shape} | plain `f32` | {plain} | "));
        for backend in Backend::available() {
            let times = Times::of(&queries, |example| {
                catalog.search("all", ImageQuery::new(example).on_backend(backend), 1.0)
            })?;
            table.row(format!(" | {backend:?} | {times} | {}", plain.over(&times)));
        }
    }
    Ok(table)
}
