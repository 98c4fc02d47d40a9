//! A shop: 300,000 products of 1 to 8 images, half of them in stock and under 50, with a tenth
//! replaced between commits while one client searches without pause.

use std::ops::Bound;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use anyhow::Result;
use fastrand::Rng;
use tantivy::collector::DocSetCollector;
use tantivy::query::{BooleanQuery, Query, RangeQuery, TermQuery};
use tantivy::schema::{FAST, INDEXED, IndexRecordOption, STORED, Schema};
use tantivy::{IndexWriter, Term, doc};
use tantivy_likeness::{Descriptor, ImageField, Signature, store};

use crate::clock::{Times, seconds};
use crate::corpus::{self, Corpus, TUNING};
use crate::table::{Table, figure};
use crate::{TOP, catalog};

const PRODUCTS: u64 = 300_000;
/// How many commits each kind of search is timed for.
const ROUNDS: u64 = 5;

pub fn run(corpus: &Corpus) -> Result<Table> {
    let mut table = Table::new(
        "Descriptor | Search | Queries a second | ms | Recall | Replacing 30,000, or merging, s",
    );
    for descriptor in [Descriptor::standard(), Descriptor::mobilenet()] {
        let (images, queries) = (
            corpus.images_by(&descriptor)?,
            corpus.queries_by(&descriptor)?,
        );
        trade(&mut table, descriptor, &images, &queries[TUNING..])?;
    }
    Ok(table)
}

fn trade(
    table: &mut Table,
    descriptor: Descriptor,
    photos: &[Signature],
    queries: &[Signature],
) -> Result<()> {
    let descriptor = descriptor.without_global_features();
    let mut schema = Schema::builder();
    let sku = schema.add_u64_field("sku", INDEXED | STORED);
    let in_stock = schema.add_bool_field("in_stock", INDEXED | STORED);
    let price = schema.add_u64_field("price", FAST | STORED);
    let photo = ImageField::add(&mut schema, "photo", descriptor.clone());
    let (_folder, index) = catalog::create(schema.build())?;

    let (mut rng, mut images) = (Rng::with_seed(1), 0..);
    let mut writer: IndexWriter = index.writer_with_num_threads(1, 500_000_000)?;
    for number in 0..PRODUCTS {
        let mut product = doc!(sku => number, in_stock => rng.u8(..5) > 0, price => rng.u64(..80));
        for image in images.by_ref().take(rng.usize(1..=8)) {
            photo.put(&mut product, &corpus::mixed(&descriptor, photos, image))?;
        }
        writer.add_document(product)?;
    }
    writer.commit()?;

    let reader = index.reader()?;
    let is = |term| Box::new(TermQuery::new(term, IndexRecordOption::Basic)) as Box<dyn Query>;
    let cheap = RangeQuery::new(
        Bound::Unbounded,
        Bound::Excluded(Term::from_field_u64(price, 50)),
    );
    let filter = vec![is(Term::from_field_bool(in_stock, true)), Box::new(cheap)];
    let filter = BooleanQuery::intersection(filter);

    let mut reprice = || {
        let searcher = reader.searcher();
        for number in rng.choose_multiple(0..PRODUCTS, PRODUCTS as usize / 10) {
            let term = Term::from_field_u64(sku, number);
            for address in searcher.search(&is(term.clone()), &DocSetCollector)? {
                let mut product = store::document(&searcher, address, &[price])?;
                product.add_u64(price, rng.u64(..80));
                writer.delete_term(term.clone());
                writer.add_document(product)?;
            }
        }
        writer.commit()?;
        Ok(reader.reload()?)
    };
    let top = |example: &Signature, recall| photo.similar_to(example).top(TOP).approximate(recall);
    // By turns, since deleted documents pile up.
    let mut kinds = [("exact", 1.0), ("approximate", 0.95)].map(|kind| (kind, 0.0, Vec::new()));
    let mut examples = queries.iter().cycle();
    for round in 0..2 * ROUNDS {
        let ((_, recall), elapsed, all) = &mut kinds[round as usize % 2];
        let is_open = AtomicBool::new(true);
        let client = || {
            let asked = examples
                .by_ref()
                .take_while(|_| is_open.load(Ordering::Relaxed));
            let times = asked.map(|example| {
                let search = || Ok(reader.searcher().search(&filter, &top(example, *recall))?);
                Ok(seconds(search)?.0 * 1e3)
            });
            times.collect::<Result<Vec<_>>>()
        };
        let (update, times) = thread::scope(|scope| {
            let client = scope.spawn(client);
            let update = seconds(&mut reprice);
            is_open.store(false, Ordering::Relaxed);
            (update, client.join().expect("the client does not panic"))
        });
        *elapsed += update?.0;
        all.extend(times?);
    }
    let searcher = reader.searcher();
    for ((kind, recall), elapsed, times) in kinds {
        let rate = figure(times.len() as f64 / elapsed);
        let update = figure(elapsed / ROUNDS as f64);
        let (name, times) = (descriptor.name(), Times::from(times));
        let [found] = catalog::recalls_of(&queries[..100], [recall], |example, recall| {
            Ok(searcher.search(&filter, &top(example, recall))?)
        })?;
        table.row(format!(
            "`{name}` | {kind} | {rate} | {times} | {found:.3} | {update}"
        ));
    }
    writer.wait_merging_threads()?;
    let mut writer: IndexWriter = index.writer(50_000_000)?;
    let (merging, _) = seconds(|| Ok(writer.merge(&index.searchable_segment_ids()?).wait()?))?;
    table.row(format!(
        "`{}` | none, while all is merged into one segment | | | | {}",
        descriptor.name(),
        figure(merging)
    ));
    Ok(())
}
