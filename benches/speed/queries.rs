//! What an application builds on a search: a query, facets, a boost and collapsed copies.

use std::hint::black_box;

use anyhow::Result;
use fastrand::Rng;
use tantivy::collector::{Collector, Count, FacetCollector, TopDocs};
use tantivy::query::{AllQuery, BooleanQuery, ConstScoreQuery, Query, TermQuery};
use tantivy::schema::{FAST, Facet, FacetOptions, INDEXED, IndexRecordOption, Schema};
use tantivy::{IndexWriter, Searcher, Term, doc};
use tantivy_likeness::{Boost, Descriptor, ImageField, Signature};

use crate::clock::Times;
use crate::corpus::Corpus;
use crate::table::Table;
use crate::{TOP, catalog};

type Search<'a> = &'a dyn Fn(&Signature) -> Result<()>;

fn search(searcher: &Searcher, query: &dyn Query, collector: &impl Collector) -> Result<()> {
    black_box(searcher.search(query, collector)?);
    Ok(())
}

pub fn run(corpus: &Corpus) -> Result<Table> {
    let mut schema = Schema::builder();
    let brand = schema.add_facet_field("brand", FacetOptions::default());
    let sales = schema.add_u64_field("sales", FAST);
    let in_stock = schema.add_bool_field("in_stock", INDEXED);
    let photo = ImageField::add(&mut schema, "photo", Descriptor::standard());
    let (_folder, index) = catalog::create(schema.build())?;
    let mut writer: IndexWriter = index.writer_with_num_threads(1, 1_000_000_000)?;
    let mut rng = Rng::with_seed(0);
    for signature in &corpus.images {
        let mut product = doc!(
            brand => Facet::from_path([rng.u8(..50).to_string()]),
            // A few products sell a thousand times as much as most do.
            sales => (1.0 / (rng.f64() + 1e-3)) as u64,
            in_stock => rng.bool(),
        );
        photo.put(&mut product, signature)?;
        writer.add_document(product)?;
    }
    writer.commit()?;
    let searcher = index.reader()?.searcher();

    let in_stock = TermQuery::new(
        Term::from_field_bool(in_stock, true),
        IndexRecordOption::Basic,
    );
    let top = |example: &Signature, limit| photo.similar_to(example).top(limit);
    let collect = |filter: &dyn Query, top| search(&searcher, filter, &top);
    let with_filter = |visual: Box<dyn Query>| {
        let filter = Box::new(ConstScoreQuery::new(Box::new(in_stock.clone()), 0.0));
        let both = BooleanQuery::intersection(vec![filter, visual]);
        search(&searcher, &both, &TopDocs::with_limit(TOP).order_by_score())
    };
    let saturating = Boost::Saturating {
        half: 10.0,
        weight: 0.3,
    };
    let plain: Search = &|example| collect(&AllQuery, top(example, TOP));
    let filtered: Search = &|example| collect(&in_stock, top(example, TOP));
    let rows: [(&str, Search, Search); 9] = [
        (
            "The 200 nearest as a query, with a facet count",
            &|example| {
                let mut brands = FacetCollector::for_field("brand");
                brands.add_facet("/");
                search(&searcher, &top(example, 200).among(AllQuery), &brands)
            },
            &|example| collect(&AllQuery, top(example, 200)),
        ),
        (
            "A saturating boost",
            &|example| collect(&AllQuery, top(example, TOP).boost_by("sales", saturating)),
            plain,
        ),
        (
            "A boost by factors from 0 to 1,000",
            &|example| {
                collect(
                    &AllQuery,
                    top(example, TOP).boost_by("sales", Boost::Factor),
                )
            },
            plain,
        ),
        (
            "Copies collapsed",
            &|example| collect(&AllQuery, top(example, TOP).collapse(0.7)),
            plain,
        ),
        (
            "In a tuple with `Count`; half pass",
            &|example| search(&searcher, &in_stock, &(top(example, TOP), Count)),
            filtered,
        ),
        (
            "`top(20).among(filter)` in a `BooleanQuery` with the filter; half pass",
            &|example| with_filter(Box::new(top(example, TOP).among(in_stock.clone()))),
            filtered,
        ),
        (
            "A bare `similar_to` in that `BooleanQuery`, which scores every match",
            &|example| with_filter(Box::new(photo.similar_to(example))),
            filtered,
        ),
        (
            "A bare `similar_to` under `TopDocs`",
            &|example| {
                let top = TopDocs::with_limit(TOP).order_by_score();
                search(&searcher, &photo.similar_to(example), &top)
            },
            plain,
        ),
        (
            "Four examples",
            &|example| {
                let examples = corpus.crops[..3].iter().chain([example]);
                collect(&AllQuery, photo.similar_to_any(examples).top(TOP))
            },
            plain,
        ),
    ];
    let mut table = Table::new("Search | ms | The plain collector | Ratio");
    for (name, search, plain) in rows {
        let [own, plain] = Times::by_turns(&corpus.queries, [search, plain])?;
        table.row(format_args!(
            "{name} | {own} | {plain} | {}",
            own.over(&plain)
        ));
    }
    Ok(table)
}
