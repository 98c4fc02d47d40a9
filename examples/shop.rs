//! A print shop's "similar, in stock, under 50", in the shop's own tantivy index, and a change of
//! price that reads no picture.

mod paint;

use std::error::Error;

use tantivy::collector::{Count, DocSetCollector};
use tantivy::directory::MmapDirectory;
use tantivy::query::TermQuery;
use tantivy::schema::{FAST, INDEXED, IndexRecordOption, STORED, STRING, Schema, Value};
use tantivy::{Index, IndexWriter, Searcher, TantivyDocument, Term, doc};
use tantivy_likeness::filter::FilterParser;
use tantivy_likeness::{Descriptor, ImageField, store};

fn main() -> Result<(), Box<dyn Error>> {
    // The schema is the shop's. An image field is one more field in it.
    let mut schema = Schema::builder();
    let sku = schema.add_text_field("sku", STRING | STORED);
    let design = schema.add_u64_field("design", FAST | STORED);
    let price = schema.add_u64_field("price", FAST | STORED);
    let in_stock = schema.add_bool_field("in_stock", INDEXED | STORED);
    let photo = ImageField::add(&mut schema, "photo", Descriptor::standard());

    // This takes the place of `Index::open_or_create`.
    let folder = tempfile::tempdir()?;
    let builder = Index::builder().schema(schema.build());
    let index = store::open_or_create(builder, MmapDirectory::open(&folder)?)?;

    // Each design is sold in two sizes. Describing is the slow step, so it is done once for both.
    let mut writer: IndexWriter = index.writer(50_000_000)?;
    for number in 0..32u64 {
        let scene = paint::scene(number as usize);
        let signature = photo.describe(&scene.picture())?;
        for (size, cost) in [("A4", 25 + number * 2), ("A3", 35 + number * 2)] {
            let mut product = doc!(
                sku => format!("{}-{number}-{size}", scene.keywords[0]),
                design => number,
                price => cost,
                in_stock => number != 8,
            );
            // For a product with several photos, call this for each. It scores as its best.
            photo.put(&mut product, &signature)?;
            writer.add_document(product)?;
        }
    }
    writer.commit()?;

    // A customer brings a sunset. Any tantivy query can say which products are candidates.
    let upload = paint::scene(80).picture();
    let similar = photo.similar_to(&photo.describe(&upload)?);
    let filter = FilterParser::for_index(&index, vec![]).parse("in_stock:true AND price:<50")?;
    let show = |searcher: &Searcher| -> tantivy::Result<()> {
        let one_of_each = similar
            .clone()
            .top(3)
            .best_per("design")
            .break_ties_by("price");
        let (hits, count) = searcher.search(&filter, &(one_of_each, Count))?;
        println!("The best of {count} products:");
        for hit in hits {
            let product: TantivyDocument = searcher.doc(hit.address)?;
            let name = product.get_first(sku).and_then(|value| value.as_str());
            println!("  {:.3}  {}", hit.score, name.unwrap_or_default());
        }
        Ok(())
    };
    let reader = index.reader()?;
    let searcher = reader.searcher();
    show(&searcher)?;

    // A sale. `Searcher::doc` would give the product without its images; `store::document` keeps
    // them, and here leaves out the old price.
    let on_sale = Term::from_field_text(sku, "sunset-24-A4");
    let lookup = TermQuery::new(on_sale.clone(), IndexRecordOption::Basic);
    writer.delete_term(on_sale);
    for address in searcher.search(&lookup, &DocSetCollector)? {
        let mut product = store::document(&searcher, address, &[price])?;
        product.add_u64(price, 39);
        writer.add_document(product)?;
    }
    writer.commit()?;
    reader.reload()?;
    Ok(show(&reader.searcher())?)
}
