//! Indexes and signatures of other releases, and fields whose descriptor this build lacks.

use std::fs;
use std::path::Path;

use tantivy::collector::DocSetCollector;
use tantivy::directory::{MmapDirectory, RamDirectory};
use tantivy::query::AllQuery;
use tantivy::schema::{FAST, INDEXED, STORED, Schema, TEXT};
use tantivy::{Index, IndexWriter, TantivyDocument, doc};
use tantivy_likeness::{Descriptor, Error, ImageField, Metric, Picture, Signature, store};
use tempfile::TempDir;

use super::{FIRST, samples};
use crate::shop;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1");

/// A copy of an application's index of format 1, and each document's photos as that release's
/// `Signature::to_bytes` gave them.
fn released_shop() -> (TempDir, Vec<Vec<Signature>>) {
    let (copy, fixture) = (
        tempfile::tempdir().unwrap(),
        Path::new(FIXTURES).join("shop"),
    );
    for file in fs::read_dir(&fixture).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
    }
    let photos = fs::read(fixture.with_extension("json")).unwrap();
    (copy, serde_json::from_slice(&photos).unwrap())
}

fn assert_whole(index: &Index, photos: &[Vec<Signature>]) {
    let searcher = index.reader().unwrap().searcher();
    let [photo, point] =
        ["photo", "point"].map(|name| ImageField::open(&index.schema(), name).unwrap());
    let addresses = searcher.search(&AllQuery, &DocSetCollector).unwrap();
    // The document with the id 1 is deleted.
    assert_eq!(addresses.len(), photos.len() - 1);
    for address in addresses {
        let id = shop::id(&searcher, address) as usize;
        assert_eq!(photo.signatures(&searcher, address).unwrap(), photos[id]);
        let places = point.signatures(&searcher, address).unwrap();
        assert_eq!(places.len(), usize::from(id < 5));
        assert!(
            places
                .iter()
                .all(|at| (at.regions()[0].vector[0] - id as f32).abs() < 1e-4)
        );
    }
    let top = photo.similar_to(&photos[2][1]).top(1).approximate(0.9);
    let hit = searcher.search(&AllQuery, &top).unwrap()[0];
    assert_eq!(
        (shop::id(&searcher, hit.address), hit.image, hit.score),
        (2, 1, 1.0)
    );
}

#[test]
fn an_index_of_format_1_opens_whole_and_becomes_format_2_as_it_is_written_to() {
    let (folder, mut photos) = released_shop();
    let mut schema = Schema::builder();
    let id = schema.add_u64_field("id", INDEXED | FAST | STORED);
    let photo = ImageField::add(&mut schema, "photo", Descriptor::standard());
    schema.add_text_field("tags", TEXT | STORED);
    let line = Descriptor::vectors("line", Metric::euclidean(1, 1.0).unwrap());
    ImageField::add(&mut schema, "point", line);
    let (schema, directory) = (schema.build(), MmapDirectory::open(&folder).unwrap());
    let builder = || Index::builder().schema(schema.clone());
    let meta = || fs::read_to_string(folder.path().join("meta.json")).unwrap();

    let before = meta();
    let index = store::open_or_create(builder(), directory.clone()).unwrap();
    assert_whole(&index, &photos);
    assert_eq!(meta(), before);

    let (mut writer, mut document) = (index.writer(20_000_000).unwrap(), doc!(id => 5u64));
    photo.put(&mut document, &photos[4][0]).unwrap();
    photos.push(photos[4].clone());
    writer.add_document(document).unwrap();
    writer.commit().unwrap();
    assert!(!meta().contains(r#""format": 1"#));
    assert_whole(&store::open(directory.clone()).unwrap(), &photos);
    writer
        .merge(&index.searchable_segment_ids().unwrap())
        .wait()
        .unwrap();
    writer.wait_merging_threads().unwrap();
    assert_whole(&store::open(directory).unwrap(), &photos);

    // A migration that changes no descriptor makes the fields stored ones.
    let nothing = |_: &_, _| Ok::<_, Error>(doc!());
    let stored = store::migrate(&index, builder(), RamDirectory::create(), nothing).unwrap();
    assert_whole(&stored, &photos);
    let searcher = stored.reader().unwrap().searcher();
    for address in searcher.search(&AllQuery, &DocSetCollector).unwrap() {
        let document: TantivyDocument = searcher.doc(address).unwrap();
        let own = &photos[shop::id(&searcher, address) as usize];
        assert_eq!(document.get_all(photo.field()).count(), own.len());
    }
}

#[test]
fn a_field_of_format_1_needs_no_code_of_its_descriptor() {
    let (folder, photos) = released_shop();
    let meta = folder.path().join("meta.json");
    let renamed = fs::read_to_string(&meta)
        .unwrap()
        .replace("standard", "forgotten");
    fs::write(meta, renamed).unwrap();
    assert_whole(
        &store::open(MmapDirectory::open(&folder).unwrap()).unwrap(),
        &photos,
    );
}

#[test]
fn a_version_that_this_build_lacks_lives_beside_one_that_it_has() {
    let (descriptor, images) = samples(0, 3);
    let mut schema = Schema::builder();
    ImageField::add(&mut schema, "next", descriptor.clone());
    let next = serde_json::to_string(&schema.build()).unwrap();
    let next: Schema =
        serde_json::from_str(&next.replace(r#"version\":1"#, r#"version\":9"#)).unwrap();
    let mut schema = Schema::builder();
    schema.add_field(next.fields().next().unwrap().1.clone());
    let now = ImageField::add(&mut schema, "now", descriptor);
    let index = store::create_in_ram(Index::builder().schema(schema.build())).unwrap();

    let next = ImageField::open(&index.schema(), "next").unwrap();
    let picture = Picture::from_rgb(1, 1, vec![9, 9, 9]).unwrap();
    let error = next.describe(&picture).unwrap_err();
    assert!(error.to_string().contains("no version 9"), "{error}");
    let mut writer: IndexWriter = index.writer(20_000_000).unwrap();
    for image in &images {
        let mut document = doc!();
        next.put(&mut document, image).unwrap();
        now.put(&mut document, &now.describe(&picture).unwrap())
            .unwrap();
        writer.add_document(document).unwrap();
        writer.commit().unwrap();
    }
    writer
        .merge(&index.searchable_segment_ids().unwrap())
        .wait()
        .unwrap();
    let searcher = index.reader().unwrap().searcher();
    for field in [next, now] {
        let similar = field.similar_to_document(&searcher, FIRST, 0).unwrap();
        assert_eq!(
            searcher.search(&AllQuery, &similar.top(5)).unwrap().len(),
            2
        );
    }
}
