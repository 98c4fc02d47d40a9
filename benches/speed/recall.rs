//! What an approximate search finds, by the recall that is asked for and the kind of query.

use anyhow::Result;
use tantivy_likeness::{Descriptor, ImageQuery};

use crate::catalog::Catalog;
use crate::clock::Times;
use crate::corpus::{self, Corpus};
use crate::table::{Table, figure};

pub fn run(corpus: &Corpus) -> Result<Table> {
    let catalog = Catalog::build(&Descriptor::standard(), 100_000, |at| {
        corpus.views[at].clone()
    })?;
    let whole = Vec::from_iter(corpus.queries.iter().map(ImageQuery::new));
    let crops = Vec::from_iter(corpus.crops.iter().map(ImageQuery::new));
    let marked = corpus
        .queries
        .windows(3)
        .map(|three| ImageQuery::with_feedback(Some(&three[0]), &three[1..], &[]));
    let marked = marked.collect::<Result<_, _>>()?;

    let mobilenet = Descriptor::mobilenet();
    let views = corpus::views(&mobilenet, &corpus.photos, 100_000)?;
    let neural = Catalog::build(&mobilenet, views.len(), |at| views[at].clone())?;
    let parts = corpus::views(&mobilenet, &corpus.query_photos, corpus.queries.len())?;
    let parts = Vec::from_iter(parts.iter().map(ImageQuery::new));

    let mut table = Table::new("Recall (and ms) when asked for | 0.8 | 0.95 | 0.99");
    for (kind, catalog, word, queries) in [
        ("A whole photo", &catalog, "all", &whole),
        ("A quarter of one", &catalog, "all", &crops),
        ("With two unrelated ones liked", &catalog, "all", &marked),
        ("10% pass a filter", &catalog, "tenth", &whole),
        ("`mobilenet`", &neural, "all", &parts),
    ] {
        let cells = [0.8, 0.95, 0.99].into_iter().map(|recall| {
            let times = Times::of(queries, |query| catalog.search(word, query, recall))?;
            let found = catalog.recall(word, queries, recall)?;
            Ok(format!("{found:.3} ({})", figure(times.median())))
        });
        table.row(format!(
            "{kind} | {}",
            cells.collect::<Result<Vec<_>>>()?.join(" | ")
        ));
    }
    Ok(table)
}
