//! One segment of a million images, and one of ten million.

use std::hint::black_box;

use anyhow::Result;
use fearless_simd::{Level, dispatch};
use tantivy::query::AllQuery;
use tantivy_likeness::{Descriptor, Signature};

use crate::TOP;
use crate::catalog::Catalog;
use crate::clock::Times;
use crate::corpus::{Corpus, mixed};
use crate::table::Table;

const MILLION: usize = 1_000_000;

pub fn run(corpus: &Corpus) -> Result<Table> {
    let descriptor = Descriptor::standard().without_global_features();
    let views = corpus.many_views()?;
    let build = |count| Catalog::build(&descriptor, count, |at| mixed(&descriptor, &views, at));
    let (queries, crops) = (&corpus.queries[..100], &corpus.crops[..100]);
    let mut table = Table::new("Images | Work | ms | Ratio");

    let mut catalog = build(MILLION)?;
    catalog.index.set_multithread_executor(2)?;
    let shared = catalog.index.reader()?.searcher();
    let words = Vec::from_iter(0..MILLION as u64 * 240 / 8);
    let similar = |query: &Signature| catalog.photo.similar_to(query);
    let [whole, kernel, read, two] = Times::by_turns(
        queries,
        [
            &|query| catalog.search("all", query, 1.0).map(drop),
            &|query| Ok(similar(query).run_kernel(catalog.searcher.segment_reader(0))?),
            &|_| read_all(&words),
            &|query| {
                Ok(shared
                    .search(&AllQuery, &similar(query).top(TOP))
                    .map(drop)?)
            },
        ],
    )?;
    table.row(format!("1 million | Exact search | {whole} | "));
    table.row(format!(
        " | The kernel alone | {kernel} | the search takes {}",
        whole.over(&kernel)
    ));
    table.row(format!(
        " | Reading 240 bytes an image | {read} | the search takes {}",
        whole.over(&read)
    ));
    table.row(format!(
        " | Exact, on two threads | {two} | {} as fast",
        whole.over(&two)
    ));
    approximate(&mut table, &catalog, &whole, queries, crops)?;
    drop((shared, catalog, words));

    let catalog = build(10 * MILLION)?;
    let whole = catalog.time("all", &queries[..40], 1.0)?;
    table.row(format!("10 million | Exact search | {whole} | "));
    approximate(&mut table, &catalog, &whole, queries, crops)?;
    Ok(table)
}

fn read_all(words: &[u64]) -> Result<()> {
    black_box(
        dispatch!(Level::new(), _simd => black_box(words).iter().fold(0, |all, word| all ^ word)),
    );
    Ok(())
}

fn approximate(
    table: &mut Table,
    catalog: &Catalog,
    exact: &Times,
    queries: &[Signature],
    crops: &[Signature],
) -> Result<()> {
    for (kind, queries) in [("Approximate", queries), ("Approximate, by a crop", crops)] {
        let (times, found) = (
            catalog.time("all", queries, 0.95)?,
            catalog.recall("all", queries, 0.95)?,
        );
        table.row(format!(
            " | {kind}: recall {found:.3} | {times} | {} as fast",
            exact.over(&times)
        ));
    }
    let (setting, found) = catalog.least_setting("all", queries, 0.95)?;
    let times = catalog.time("all", queries, setting)?;
    table.row(format!(
        " | Approximate, asked for {setting}: recall {found:.3} | {times} | {} as fast",
        exact.over(&times)
    ));
    Ok(())
}
