//! An application's index, and beside it a plain list of what it should hold.

use std::collections::BTreeMap;

use tantivy::directory::RamDirectory;
use tantivy::indexer::NoMergePolicy;
use tantivy::schema::{FAST, Field, INDEXED, STORED, STRING, Schema, TEXT};
use tantivy::{Directory, DocAddress, Index, IndexWriter, Searcher, TantivyDocument, Term, doc};
use tantivy_likeness::{Descriptor, ImageField, Signature, store};

#[derive(Clone, Default)]
pub struct Product {
    pub tags: String,
    pub model: Option<String>,
    pub images: Vec<Signature>,
}

pub struct Shop {
    pub index: Index,
    pub writer: IndexWriter,
    pub id: Field,
    pub tags: Field,
    pub model: Field,
    pub photo: ImageField,
    /// As of the last commit.
    pub products: BTreeMap<u64, Product>,
    pub pending: BTreeMap<u64, Product>,
}

impl Shop {
    pub fn in_ram(descriptor: &Descriptor) -> Self {
        Self::new(descriptor, RamDirectory::create(), 1)
    }

    pub fn new(descriptor: &Descriptor, directory: impl Directory, threads: usize) -> Self {
        let mut schema = Schema::builder();
        let id = schema.add_u64_field("id", INDEXED | FAST | STORED);
        let tags = schema.add_text_field("tags", TEXT | STORED);
        let model = schema.add_text_field("model", STRING | FAST | STORED);
        let photo = ImageField::add(&mut schema, "photo", descriptor.clone());
        let builder = Index::builder().schema(schema.build());
        let index = store::open_or_create(builder, directory).unwrap();
        let writer = index.writer_with_num_threads(threads, threads * 20_000_000);
        let writer: IndexWriter = writer.unwrap();
        writer.set_merge_policy(Box::new(NoMergePolicy));
        Self {
            index,
            writer,
            id,
            tags,
            model,
            photo,
            products: BTreeMap::new(),
            pending: BTreeMap::new(),
        }
    }

    /// One committed product for each image, numbered from 0.
    pub fn stock(&mut self, images: &[Signature]) {
        for image in images {
            let product = Product {
                images: vec![image.clone()],
                ..Product::default()
            };
            self.put(self.pending.len() as u64, product);
        }
        self.commit();
    }

    pub fn document(&self, id: u64, product: &Product) -> TantivyDocument {
        let mut document = doc!(self.id => id, self.tags => product.tags.as_str());
        if let Some(model) = &product.model {
            document.add_text(self.model, model);
        }
        for image in &product.images {
            self.photo.put(&mut document, image).unwrap();
        }
        document
    }

    pub fn put(&mut self, id: u64, product: Product) {
        if self.pending.contains_key(&id) {
            self.delete(id);
        }
        let document = self.document(id, &product);
        self.writer.add_document(document).unwrap();
        self.pending.insert(id, product);
    }

    pub fn delete(&mut self, id: u64) {
        self.writer.delete_term(Term::from_field_u64(self.id, id));
        self.pending.remove(&id);
    }

    pub fn commit(&mut self) {
        self.writer.commit().unwrap();
        self.products = self.pending.clone();
    }

    pub fn rollback(&mut self) {
        self.writer.rollback().unwrap();
        self.writer.set_merge_policy(Box::new(NoMergePolicy));
        self.pending = self.products.clone();
    }

    pub fn merge(&mut self, most: usize) -> tantivy::Result<()> {
        let mut segments = self.index.searchable_segment_ids()?;
        segments.truncate(most);
        if !segments.is_empty() {
            self.writer.merge(&segments).wait()?;
        }
        self.writer.garbage_collect_files().wait().map(drop)
    }

    pub fn searcher(&self) -> Searcher {
        let reader = self.index.reader_builder();
        let reader = reader.reload_policy(tantivy::ReloadPolicy::Manual);
        reader.try_into().unwrap().searcher()
    }
}

pub fn id(searcher: &Searcher, address: DocAddress) -> u64 {
    let segment = searcher.segment_reader(address.segment_ord);
    let ids = segment.fast_fields().u64("id").unwrap();
    ids.first(address.doc_id).unwrap()
}
