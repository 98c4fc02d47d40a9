//! The image field in an application's index, and the ways in which tantivy could lose it.

mod damage;
#[cfg(feature = "cli")]
mod life;
mod losses;
mod versions;

use fastrand::Rng;
use serde_json::json;
use tantivy::collector::Count;
use tantivy::directory::{MmapDirectory, RamDirectory};
use tantivy::indexer::NoMergePolicy;
use tantivy::query::AllQuery;
use tantivy::schema::{FAST, Schema, Value};
use tantivy::{
    Directory, DocAddress, Index, IndexSettings, IndexSortByField, IndexWriter, Order,
    TantivyDocument, doc,
};
use tantivy_likeness::signature::SignatureError;
use tantivy_likeness::{Descriptor, ImageField, Metric, Signature, store};

use crate::random;
use crate::shop::{Product, Shop};

const FIRST: DocAddress = DocAddress {
    segment_ord: 0,
    doc_id: 0,
};

fn samples(metric: usize, count: usize) -> (Descriptor, Vec<Signature>) {
    let descriptor = random::descriptor(random::metrics()[metric]);
    let images = random::signatures(&mut Rng::with_seed(5), &descriptor, count);
    (descriptor, images)
}

#[test]
fn an_index_that_reorders_documents_is_refused() {
    let sorted = IndexSettings {
        sort_by_field: Some(IndexSortByField {
            field: "price".to_owned(),
            order: Order::Asc,
        }),
        ..IndexSettings::default()
    };
    let mapped = IndexSettings {
        manual_doc_id_mapping: true,
        ..IndexSettings::default()
    };
    for settings in [sorted, mapped] {
        let mut schema = Schema::builder();
        schema.add_u64_field("price", FAST);
        ImageField::add(&mut schema, "photo", samples(0, 0).0);
        let schema = schema.build();
        let builder = || {
            Index::builder()
                .schema(schema.clone())
                .settings(settings.clone())
        };
        let directory = RamDirectory::create();

        let error = store::open_or_create(builder(), directory.clone()).unwrap_err();
        assert!(error.to_string().contains("cannot reorder"), "{error}");
        assert!(!Index::exists(&directory).unwrap());

        // tantivy stores a sort, but not a manual mapping.
        Index::create(directory.clone(), schema.clone(), settings.clone()).unwrap();
        assert_eq!(
            store::open(directory).is_err(),
            settings.sort_by_field.is_some()
        );
    }
}

#[test]
fn a_searcher_outlives_the_files_that_a_merge_deletes() {
    let ((descriptor, images), folder) = (samples(0, 6), tempfile::tempdir().unwrap());
    let in_folder = Shop::new(&descriptor, MmapDirectory::open(&folder).unwrap(), 1);
    for mut shop in [in_folder, Shop::in_ram(&descriptor)] {
        images.chunks(2).for_each(|images| shop.stock(images));
        let searcher = shop.searcher();
        let segment = searcher.segment_reader(0).segment_id().uuid_string();
        shop.merge(3).unwrap();
        let file = format!("{segment}.likeness");
        assert!(!shop.index.directory().exists(file.as_ref()).unwrap());

        let top = shop.photo.similar_to(&images[0]).top(9);
        assert_eq!(searcher.search(&AllQuery, &top).unwrap().len(), 6);
    }
}

#[test]
fn an_index_opened_without_the_plugin_reads_keywords_and_refuses_the_rest() {
    let ((descriptor, images), directory) = (samples(0, 2), RamDirectory::create());
    let mut shop = Shop::new(&descriptor, directory.clone(), 1);
    shop.stock(&images);
    let top = shop.photo.similar_to(&images[0]).top(1);
    drop(shop);

    let bare = Index::open(directory).unwrap();
    let searcher = bare.reader().unwrap().searcher();
    assert_eq!(searcher.search(&AllQuery, &Count).unwrap(), 2);
    let error = searcher.search(&AllQuery, &top).unwrap_err();
    assert!(error.to_string().contains("store::open"), "{error}");
    assert!(bare.writer::<TantivyDocument>(20_000_000).is_err());
}

#[test]
fn a_document_is_replaced_or_copied_with_its_images() {
    let (descriptor, images) = samples(1, 3);
    let (mut shop, mut copy) = (Shop::in_ram(&descriptor), Shop::in_ram(&descriptor));
    let product = Product {
        tags: "full price".to_owned(),
        model: Some("derby".to_owned()),
        images: images.clone(),
    };
    shop.put(7, product);
    shop.commit();

    let mut document = store::document(&shop.searcher(), FIRST, &[shop.tags]).unwrap();
    document.add_text(shop.tags, "on sale");
    shop.delete(7);
    for shop in [&mut shop, &mut copy] {
        shop.writer.add_document(document.clone()).unwrap();
        shop.commit();
        let searcher = shop.searcher();
        let stored: TantivyDocument = searcher.doc(FIRST).unwrap();
        let texts = |field| Vec::from_iter(stored.get_all(field).filter_map(|text| text.as_str()));
        assert_eq!(texts(shop.tags), ["on sale"]);
        assert_eq!(texts(shop.model), ["derby"]);
        assert_eq!(shop.photo.signatures(&searcher, FIRST).unwrap(), images);
    }
}

#[test]
fn a_signature_that_does_not_fit_is_refused_before_the_writer() {
    let ((descriptor, images), (_, foreign)) = (samples(0, 1), samples(1, 1));
    let bare = descriptor.signature(&images[0].regions()).unwrap();
    let mut shop = Shop::in_ram(&descriptor);
    let mut document = TantivyDocument::new();
    let refusals = [&foreign[0], &bare].map(|image| shop.photo.put(&mut document, image));
    let expected = [
        SignatureError::OtherDescriptor,
        SignatureError::NoGlobalFeatures,
    ];
    assert_eq!(refusals, expected.map(Err));
    assert_eq!(document.len(), 0);

    // Bytes that get past `put` fail the commit, and a rollback brings the writer back.
    document.add_text(shop.photo.field(), "not a signature");
    let _ = shop.writer.add_document(document);
    assert!(shop.writer.commit().is_err());
    shop.rollback();
    shop.stock(&images);
    assert_eq!(
        shop.photo.signatures(&shop.searcher(), FIRST).unwrap(),
        images
    );
}

#[test]
fn a_schema_survives_its_trip_through_json() {
    let awkward = Metric::two_groups([(3, 0.1 + 0.2), (2, 1.0 / 3.0)]).unwrap();
    let descriptors = [
        Descriptor::standard(),
        Descriptor::classic().without_global_features(),
        Descriptor::vectors("thirds", awkward),
    ];
    for descriptor in &descriptors {
        let directory = RamDirectory::create();
        for _ in 0..2 {
            Shop::new(descriptor, directory.clone(), 1).commit();
        }
        let schema = store::open(directory).unwrap().schema();
        assert_eq!(
            ImageField::open(&schema, "photo").unwrap().descriptor(),
            descriptor
        );
        let error = ImageField::open(&schema, "tags").unwrap_err();
        assert!(error.to_string().contains("not an image field"), "{error}");
    }
}

#[test]
fn a_model_may_move_but_a_descriptor_may_not_change() {
    let open = |directory: &RamDirectory, descriptor| {
        let mut schema = Schema::builder();
        ImageField::add(
            &mut schema,
            "photo",
            serde_json::from_value(descriptor).unwrap(),
        );
        store::open_or_create(Index::builder().schema(schema.build()), directory.clone())
    };
    let directory = RamDirectory::create();
    open(&directory, json!({ "name": "classic" })).unwrap();
    assert!(
        open(
            &directory,
            json!({ "name": "classic", "least_share": 0.02 })
        )
        .is_err()
    );
    if cfg!(feature = "neural") {
        let directory = RamDirectory::create();
        for folder in ["/old", "/new"] {
            open(
                &directory,
                json!({ "name": "mobilenet", "weights": folder }),
            )
            .unwrap();
        }
    }
}

#[test]
fn an_index_from_a_newer_release_is_refused_untouched() {
    let mut schema = Schema::builder();
    schema.add_custom_field("photo", "likeness", json!({ "format": 3 }));
    let folder = tempfile::tempdir().unwrap();
    Index::create_in_dir(&folder, schema.build()).unwrap();
    let meta = || std::fs::read(folder.path().join("meta.json")).unwrap();
    let (before, directory) = (meta(), MmapDirectory::open(&folder).unwrap());

    let builder = Index::builder().schema(Schema::builder().build());
    for opened in [
        store::open(directory.clone()),
        store::open_or_create(builder, directory),
    ] {
        assert!(opened.unwrap_err().to_string().contains("upgrade"));
    }
    assert_eq!(meta(), before);
}

#[test]
fn two_fields_keep_their_own_images_through_a_merge() {
    let ((one, fronts), (other, backs)) = (samples(0, 4), samples(1, 4));
    let mut schema = Schema::builder();
    let id = schema.add_u64_field("id", FAST);
    let front = ImageField::add(&mut schema, "front", one);
    let back = ImageField::add(&mut schema, "back", other);
    let index = store::create_in_ram(Index::builder().schema(schema.build())).unwrap();
    let mut writer: IndexWriter = index.writer_with_num_threads(1, 20_000_000).unwrap();
    writer.set_merge_policy(Box::new(NoMergePolicy));
    for number in 0..4 {
        let mut document = doc!(id => number as u64);
        for image in &backs[..number] {
            back.put(&mut document, image).unwrap();
        }
        front.put(&mut document, &fronts[number]).unwrap();
        writer.add_document(document).unwrap();
        writer.commit().unwrap();
    }
    writer
        .merge(&index.searchable_segment_ids().unwrap())
        .wait()
        .unwrap();

    let searcher = index.reader().unwrap().searcher();
    for address in (0..4).map(|doc| DocAddress::new(0, doc)) {
        let number = crate::shop::id(&searcher, address) as usize;
        assert_eq!(
            front.signatures(&searcher, address).unwrap(),
            fronts[number..=number]
        );
        assert_eq!(
            back.signatures(&searcher, address).unwrap(),
            backs[..number]
        );
    }
}
