//! One segment of a million images, and one of ten million.

use std::hint::black_box;

use anyhow::Result;
use fearless_simd::{Level, dispatch};
use tantivy::query::AllQuery;
use tantivy_likeness::{Descriptor, Signature};

use crate::TOP;
use crate::catalog::Catalog;
use crate::clock::Times;
use crate::corpus::{Corpus, MILLION, blended, mixed};
use crate::table::Table;

pub fn run(corpus: &Corpus) -> Result<Table> {
    let descriptor = Descriptor::standard().without_global_features();
    let images = corpus.million()?;
    let build = |count| Catalog::build(&descriptor, count, |at| mixed(&descriptor, &images, at));
    let queries = &corpus.queries[..100];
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
    let million = approximate(&mut table, &catalog, queries, None)?;
    drop((shared, catalog, words));

    let catalog = build(10 * MILLION)?;
    let whole = catalog.time("all", &queries[..20], 1.0)?;
    table.row(format!("10 million | Exact search | {whole} | "));
    approximate(&mut table, &catalog, queries, Some(&million))?;
    Ok(table)
}

pub fn run_on_blends(corpus: &Corpus) -> Result<Table> {
    let (descriptor, images) = (
        Descriptor::standard().without_global_features(),
        corpus.million()?,
    );
    let (mut table, mut million) = (Table::new("Images | Work | ms | Ratio"), None);
    for (name, count) in [("1 million", MILLION), ("10 million", 10 * MILLION)] {
        let catalog = Catalog::build(&descriptor, count, |at| blended(&descriptor, &images, at))?;
        table.row(format!("{name} | | | "));
        million = Some(approximate(
            &mut table,
            &catalog,
            &corpus.queries[..100],
            million.as_deref(),
        )?);
    }
    Ok(table)
}

fn read_all(words: &[u64]) -> Result<()> {
    black_box(
        dispatch!(Level::new(), _simd => black_box(words).iter().fold(0, |all, word| all ^ word)),
    );
    Ok(())
}

/// The times at two settings, which are compared with those at a `million`.
fn approximate(
    table: &mut Table,
    catalog: &Catalog,
    queries: &[Signature],
    million: Option<&[Times]>,
) -> Result<Vec<Times>> {
    let (asked, mut all) = ([0.8, 0.95], Vec::new());
    for (recall, found) in asked
        .into_iter()
        .zip(catalog.recalls("all", queries, asked)?)
    {
        let times = catalog.time("all", queries, recall)?;
        let ratio = million
            .map(|million| format!("{} the time at a million", times.over(&million[all.len()])));
        table.row(format!(
            " | Asked for {recall}: recall {found:.3} | {times} | {}",
            ratio.unwrap_or_default()
        ));
        all.push(times);
    }
    Ok(all)
}
