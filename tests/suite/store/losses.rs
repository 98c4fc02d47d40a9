//! The ordinary calls of an application either keep all of a document, or fail with the cause.

use std::net::Ipv6Addr;

use serde_json::json;
use tantivy::collector::Count;
use tantivy::directory::RamDirectory;
use tantivy::query::{AllQuery, ExistsQuery, QueryParser};
use tantivy::schema::{
    FAST, Facet, FacetOptions, INDEXED, OwnedValue, STORED, STRING, Schema, SchemaBuilder, TEXT,
};
use tantivy::{DateTime, Document, Index, IndexWriter, Searcher, TantivyDocument, doc};
use tantivy_likeness::filter::FilterParser;
use tantivy_likeness::{Descriptor, Error, ImageField, Signature, store};

use super::{FIRST, samples};
use crate::shop::{Product, Shop};

fn add(
    index: &Index,
    documents: impl IntoIterator<Item = TantivyDocument>,
) -> tantivy::Result<Searcher> {
    let mut writer: IndexWriter = index.writer_with_num_threads(1, 20_000_000)?;
    for document in documents {
        writer.add_document(document)?;
    }
    writer.commit()?;
    Ok(index.reader()?.searcher())
}

fn with_image(photo: &ImageField, image: &Signature) -> TantivyDocument {
    let mut document = doc!();
    photo.put(&mut document, image).unwrap();
    document
}

#[test]
fn a_stored_document_and_its_json_have_the_images_and_their_keys() {
    let (descriptor, images) = samples(1, 2);
    let mut shop = Shop::in_ram(&descriptor);
    let mut document = shop.document(7, &Product::default());
    let keys = [Some("https://shop.example/a b.jpg?\"é\"".to_owned()), None];
    for (image, key) in images.iter().zip(&keys) {
        let key = key.as_deref().unwrap_or_default();
        shop.photo.put_with_key(&mut document, image, key).unwrap();
    }
    let schema = shop.index.schema();
    for round in 0..3 {
        shop.delete(7);
        shop.writer.add_document(document).unwrap();
        shop.commit();
        shop.merge(9).unwrap();
        let searcher = shop.searcher();
        assert_eq!(shop.photo.signatures(&searcher, FIRST).unwrap(), images);
        assert_eq!(shop.photo.keys(&searcher, FIRST).unwrap(), keys);
        document = searcher.doc(FIRST).unwrap();
        if round == 1 {
            document = TantivyDocument::parse_json(&schema, &document.to_json(&schema)).unwrap();
        }
    }
}

#[test]
fn an_index_that_tantivy_created_fails_its_first_write_and_can_then_be_opened_properly() {
    let ((descriptor, images), directory) = (samples(0, 1), RamDirectory::create());
    let mut schema = Schema::builder();
    let photo = ImageField::add(&mut schema, "photo", descriptor);
    let schema = schema.build();
    let plain = Index::open_or_create(directory.clone(), schema.clone()).unwrap();
    let error = add(&plain, [with_image(&photo, &images[0])]).err().unwrap();
    assert!(
        error.to_string().contains("tantivy_likeness::store"),
        "{error}"
    );

    let index = store::open_or_create(Index::builder().schema(schema), directory.clone()).unwrap();
    add(&index, [with_image(&photo, &images[0])]).unwrap();
    let searcher = store::open(directory).unwrap().reader().unwrap().searcher();
    assert_eq!(photo.signatures(&searcher, FIRST).unwrap(), images);
}

#[test]
fn an_unstored_field_that_lost_its_images_is_named_at_the_first_call_and_can_be_migrated() {
    let ((descriptor, images), directory) = (samples(0, 1), RamDirectory::create());
    let mut schema = Schema::builder();
    let photo = ImageField::add_unstored(&mut schema, "photo", descriptor);
    let plain = Index::open_or_create(directory.clone(), schema.build()).unwrap();
    add(&plain, [with_image(&photo, &images[0])]).unwrap();
    let error = store::open(directory).unwrap_err();
    assert!(error.to_string().contains("tantivy's own calls"), "{error}");

    let builder = Index::builder().schema(plain.schema());
    let images_of = |_: &Searcher, _| Ok::<_, Error>(with_image(&photo, &images[0]));
    let mended = store::migrate(&plain, builder, RamDirectory::create(), images_of).unwrap();
    let searcher = mended.reader().unwrap().searcher();
    assert_eq!(photo.signatures(&searcher, FIRST).unwrap(), images);
}

#[test]
fn a_migration_recovers_the_stored_images_that_tantivy_s_own_merge_dropped() {
    let ((descriptor, images), directory) = (samples(0, 1), RamDirectory::create());
    let mut shop = Shop::new(&descriptor, directory.clone(), 1);
    shop.stock(&images);
    let (plain, target) = (Index::open(directory).unwrap(), RamDirectory::create());
    let merged = tantivy::indexer::merge_indices(&[plain], target.clone()).unwrap();
    assert!(store::open(target).is_err());

    let builder = Index::builder().schema(merged.schema());
    let nothing = |_: &Searcher, _| Ok::<_, Error>(doc!());
    let mended = store::migrate(&merged, builder, RamDirectory::create(), nothing).unwrap();
    let searcher = mended.reader().unwrap().searcher();
    assert_eq!(shop.photo.signatures(&searcher, FIRST).unwrap(), images);
}

/// Adds a field of every kind, none of them stored, and gives a document with a value in each.
fn every_kind(schema: &mut SchemaBuilder) -> TantivyDocument {
    let (sizes, brand) = (
        schema.add_u64_field("sizes", FAST),
        schema.add_facet_field("brand", FacetOptions::default()),
    );
    doc!(
        sizes => 44u64, sizes => 41u64,
        brand => Facet::from("/shoes/a\\/b"), brand => Facet::from("/socks"),
        schema.add_i64_field("margin", FAST | INDEXED) => -3i64,
        schema.add_f64_field("price", FAST) => 19.0,
        schema.add_bool_field("new", FAST) => true,
        schema.add_date_field("added", FAST) => DateTime::from_timestamp_secs(1_600_000_000),
        schema.add_ip_addr_field("origin", FAST) => Ipv6Addr::LOCALHOST,
        schema.add_bytes_field("token", FAST) => &[0u8, 255][..],
        schema.add_text_field("sku", STRING | FAST) => "A 1",
        schema.add_text_field("body", TEXT) => "soft red leather",
        schema.add_bool_field("in_stock", INDEXED) => true,
        schema.add_json_field("details", FAST | TEXT) => OwnedValue::from(json!({ "heel": { "cm": 7 }, "toe": "round" })),
    )
}

#[test]
fn a_document_is_read_back_from_its_fast_fields_and_the_rest_is_refused_by_name() {
    let mut schema = Schema::builder();
    let given = every_kind(&mut schema);
    let schema = schema.build();
    let index = store::create_in_ram(Index::builder().schema(schema.clone())).unwrap();
    let searcher = add(&index, [given.clone()]).unwrap();

    let lost = ["body", "in_stock", "details"].map(|name| schema.get_field(name).unwrap());
    let error = store::document(&searcher, FIRST, &lost[1..2]).unwrap_err();
    assert!(
        error.to_string().contains("`body`, `details` cannot"),
        "{error}"
    );
    let mut expected = given.to_named_doc(&schema).0;
    expected.retain(|name, _| !lost.contains(&schema.get_field(name).unwrap()));
    let found = store::document(&searcher, FIRST, &lost).unwrap();
    assert_eq!(found.to_named_doc(&schema).0, expected);
}

#[test]
fn a_migration_keeps_what_cannot_be_read_back() {
    let (descriptor, images) = samples(0, 1);
    let mut schema = Schema::builder();
    let given = every_kind(&mut schema);
    let old = Index::create_in_ram(schema.build());
    add(&old, [given.clone(), doc!()]).unwrap();
    let mut writer: IndexWriter = old.writer(20_000_000).unwrap();
    let mut commit = writer.prepare_commit().unwrap();
    commit.set_payload("up to order 17");
    commit.commit().unwrap();

    let mut schema = Schema::builder();
    every_kind(&mut schema);
    let photo = ImageField::add(&mut schema, "photo", descriptor);
    let (schema, directory) = (schema.build(), RamDirectory::create());
    let migrate = |first: &TantivyDocument| {
        let builder = Index::builder().schema(schema.clone());
        store::migrate(&old, builder, directory.clone(), |_, address| {
            tantivy::Result::Ok(if address == FIRST {
                first.clone()
            } else {
                doc!()
            })
        })
    };
    let image = with_image(&photo, &images[0]);
    assert!(
        migrate(&image)
            .unwrap_err()
            .to_string()
            .contains("drop the writer")
    );
    drop(writer);
    assert!(
        migrate(&given)
            .unwrap_err()
            .to_string()
            .contains("is not one")
    );
    assert!(!Index::exists(&directory).unwrap());
    let new = migrate(&image).unwrap();
    assert_eq!(new.load_metas().unwrap().payload.unwrap(), "up to order 17");
    assert!(migrate(&image).is_err());

    // A merge with a segment that tantivy wrote shows that the two agree on every column.
    let mut second = given;
    photo.put(&mut second, &images[0]).unwrap();
    add(&new, [second]).unwrap();
    let mut writer: IndexWriter = new.writer(20_000_000).unwrap();
    writer
        .merge(&new.searchable_segment_ids().unwrap())
        .wait()
        .unwrap();
    let searcher = new.reader().unwrap().searcher();
    let filter = r#"+body:"red leather" +in_stock:true +price:[19 TO 20] +details.heel.cm:[7 TO 7] +details.toe:round +sizes:[41 TO 41] +brand:/socks"#;
    let filter = QueryParser::for_index(&new, vec![])
        .parse_query(filter)
        .unwrap();
    let top = photo.similar_to(&images[0]).top(9);
    assert_eq!(searcher.search(&filter, &top).unwrap().len(), 2);
    let typed = |filter| FilterParser::for_index(&new, vec![]).parse(filter);
    assert_eq!(
        searcher
            .search(&typed("NOT photo:*").unwrap(), &Count)
            .unwrap(),
        1
    );
    assert!(
        typed("photo:red")
            .unwrap_err()
            .to_string()
            .contains("`photo:*`")
    );
    let exists = ExistsQuery::new("photo".to_owned(), false);
    assert_eq!(searcher.search(&exists, &Count).unwrap(), 2);
    assert_eq!(searcher.search(&AllQuery, &Count).unwrap(), 3);
}

#[test]
fn a_schema_that_does_not_match_is_refused_with_the_field_and_the_way_on() {
    let schema = |names: &str, descriptor: Descriptor| {
        let mut schema = Schema::builder();
        for name in names.split(' ') {
            match name {
                "photo" => drop(ImageField::add(&mut schema, name, descriptor.clone())),
                _ => drop(schema.add_text_field(name, STORED)),
            }
        }
        Index::builder().schema(schema.build())
    };
    let (standard, classic) = (Descriptor::standard, Descriptor::classic);
    for (old, new, descriptor, cause) in [
        (
            "sku",
            "sku photo",
            standard(),
            "has no field `photo`; `tantivy_likeness::store::migrate`",
        ),
        (
            "sku",
            "photo sku",
            standard(),
            "add the image field after all the others",
        ),
        (
            "photo",
            "photo",
            classic(),
            "`photo` was described by standard v1, not by classic v1; `",
        ),
        (
            "photo",
            "photo",
            standard().without_global_features(),
            "with other settings",
        ),
        (
            "sku photo",
            "sku",
            standard(),
            "lacks the field `photo`; give the index's own",
        ),
    ] {
        let directory = RamDirectory::create();
        schema(old, standard())
            .open_or_create(directory.clone())
            .unwrap();
        let error = store::open_or_create(schema(new, descriptor), directory).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
