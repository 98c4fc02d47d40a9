//! The tantivy field and segment plugin: where signatures are written, merged and read.
//!
//! An [`ImageField`] is a field of the application's own schema. Its signatures live in one extra
//! file for each segment, so the index must be made by [`open_or_create`] or [`create_in_ram`], and
//! opened by [`open`], which put the plugin for that file in place.
//!
//! tantivy never stores a custom field, so [`Searcher::doc`](tantivy::Searcher::doc) gives a
//! document without its images. To replace or copy a document, start from [`document`]:
//!
//! ```
//! use tantivy::schema::{STORED, STRING, Schema};
//! use tantivy::{DocAddress, Index, IndexWriter, Term, doc};
//! use tantivy_likeness::{Descriptor, ImageField, Picture, store};
//!
//! let mut schema = Schema::builder();
//! let sku = schema.add_text_field("sku", STRING | STORED);
//! let note = schema.add_text_field("note", STRING | STORED);
//! let photo = ImageField::add(&mut schema, "photo", Descriptor::standard());
//! let index = store::create_in_ram(Index::builder().schema(schema.build()))?;
//! let mut writer: IndexWriter = index.writer(50_000_000)?;
//!
//! let signature = photo.describe(&Picture::from_rgb(1, 1, vec![200, 30, 30])?)?;
//! let mut shoe = doc!(sku => "A1");
//! photo.put(&mut shoe, &signature)?;
//! writer.add_document(shoe)?;
//! writer.commit()?;
//!
//! let mut shoe = store::document(&index.reader()?.searcher(), DocAddress::new(0, 0), &[note])?;
//! shoe.add_text(note, "on sale");
//! writer.delete_term(Term::from_field_text(sku, "A1"));
//! writer.add_document(shoe)?;
//! writer.commit()?;
//!
//! let searcher = index.reader()?.searcher();
//! assert_eq!(photo.signatures(&searcher, DocAddress::new(0, 0))?, [signature]);
//! # Ok::<(), tantivy_likeness::Error>(())
//! ```

mod directory;
mod field;
mod file;
mod images;
mod index;
mod plugin;

pub use self::field::ImageField;
pub(crate) use self::images::SegmentImages;
pub use self::index::{create_in_ram, document, open, open_or_create};

/// The extension of the plugin's file in each segment.
const EXTENSION: &str = "likeness";

/// The version of the field's settings and of the segment file. `schema/format.md` describes it.
const FORMAT: u32 = 1;
