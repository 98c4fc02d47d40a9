//! The same 100,000 images in ever more segments, and with deletes.

use anyhow::Result;
use tantivy_likeness::Descriptor;

use crate::catalog::Catalog;
use crate::corpus::Corpus;
use crate::table::Table;

pub fn run(corpus: &Corpus) -> Result<Table> {
    let descriptor = Descriptor::standard().without_global_features();
    let mut table = Table::new("Segments | Exact, ms | 1% pass | Approximate | Its recall");
    let mut row = |name: &str, catalog: &Catalog| -> Result<()> {
        let queries = &corpus.queries;
        table.row(format!(
            "{name} | {} | {} | {} | {:.3}",
            catalog.time("all", queries, 1.0)?,
            catalog.time("hundredth", queries, 1.0)?,
            catalog.time("all", queries, 0.95)?,
            catalog.recalls("all", queries, [0.95])?[0]
        ));
        Ok(())
    };
    for segments in [1, 10, 100, 1000] {
        let view = |at: usize| corpus.images[at].clone();
        let mut catalog = Catalog::in_segments(&descriptor, 100_000, segments, view)?;
        row(&segments.to_string(), &catalog)?;
        if segments == 1 {
            catalog.delete_a_tenth()?;
            row("1, with a tenth deleted", &catalog)?;
        }
    }
    Ok(table)
}
