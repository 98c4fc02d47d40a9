//! A small index of painted scenes in memory, for the examples that are about searching.

#![allow(dead_code, reason = "each example uses a part")]

#[path = "../paint/mod.rs"]
pub mod paint;

use tantivy::schema::{Field, STORED, Schema, TEXT, Value};
use tantivy::{DocAddress, Index, IndexWriter, Searcher, TantivyDocument, doc};
use tantivy_likeness::{Descriptor, Error, ImageField, Signature, store};

pub struct Album {
    pub searcher: Searcher,
    pub tags: Field,
    pub photo: ImageField,
}

impl Album {
    pub fn paint() -> Result<Self, Error> {
        let mut schema = Schema::builder();
        let tags = schema.add_text_field("tags", TEXT | STORED);
        let photo = ImageField::add(&mut schema, "photo", Descriptor::standard());
        let index = store::create_in_ram(Index::builder().schema(schema.build()))?;

        let mut writer: IndexWriter = index.writer_with_num_threads(1, 50_000_000)?;
        for scene in (0..64).map(paint::scene) {
            let mut document = doc!(tags => scene.keywords.join(" "));
            photo.put(&mut document, &photo.describe(&scene.picture())?)?;
            writer.add_document(document)?;
        }
        writer.commit()?;
        let searcher = index.reader()?.searcher();
        Ok(Self {
            searcher,
            tags,
            photo,
        })
    }

    /// The signature of a scene of one of [`paint::KINDS`] that is not in the album.
    pub fn fresh(&self, kind: &str) -> Result<Signature, Error> {
        let number = paint::KINDS.iter().position(|own| *own == kind);
        let scene = paint::scene(80 + number.expect("the kind is painted"));
        Ok(self.photo.describe(&scene.picture())?)
    }

    pub fn tags(&self, address: DocAddress) -> Result<String, Error> {
        let document: TantivyDocument = self.searcher.doc(address)?;
        let tags = document.get_first(self.tags).and_then(|tags| tags.as_str());
        Ok(tags.unwrap_or_default().to_owned())
    }

    pub fn show(&self, score: f32, address: DocAddress) -> Result<(), Error> {
        println!("  {score:.3}  {}", self.tags(address)?);
        Ok(())
    }
}
