//! The filter parser, on an application's own index.

mod conditions;
#[cfg(all(feature = "library", feature = "unstable"))]
mod library;
mod logic;
mod wildcards;

use std::collections::BTreeSet;

use tantivy::Index;
use tantivy::collector::DocSetCollector;
use tantivy::query::Query;
use tantivy::schema::Schema;
use tantivy::{IndexWriter, TantivyDocument};

/// An index of one segment, whose documents are numbered in the order given.
fn index(schema: Schema, documents: impl IntoIterator<Item = serde_json::Value>) -> Index {
    let index = Index::create_in_ram(schema.clone());
    let mut writer: IndexWriter = index.writer_with_num_threads(1, 15_000_000).unwrap();
    for document in documents {
        let document = TantivyDocument::parse_json(&schema, &document.to_string()).unwrap();
        writer.add_document(document).unwrap();
    }
    writer.commit().unwrap();
    index
}

fn matches(index: &Index, query: &dyn Query) -> BTreeSet<u32> {
    let found = index
        .reader()
        .unwrap()
        .searcher()
        .search(query, &DocSetCollector);
    found
        .unwrap()
        .iter()
        .map(|address| address.doc_id)
        .collect()
}
