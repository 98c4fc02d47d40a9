//! The tantivy field and segment plugin: where signatures are written, merged and read.
//!
//! An [`ImageField`] is a field of the application's own schema. Searches read its signatures from
//! one extra file for each segment, so the index must be made by [`open_or_create`] or
//! [`create_in_ram`], and opened by [`open`], which put the plugin for that file in place. [`migrate`]
//! gives an existing index an image field, or another descriptor.
//!
//! To replace or copy a document, start from [`document`]. It reads the images, fast fields and
//! facets back along with the stored fields:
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

mod buffer;
mod declaration;
mod document;
mod error;
mod field;
mod file;
mod format_1;
mod images;
mod index;
mod inverted_file;
mod migrate;
mod mismatch;
mod pin;
mod plugin;
mod section;
mod value;
mod write;

pub use self::document::document;
pub use self::field::ImageField;
pub(crate) use self::field::segment_of;
pub(crate) use self::images::{PartColumns, SegmentImages};
pub use self::index::{create_in_ram, open, open_or_create};
pub(crate) use self::inverted_file::InvertedFile;
pub use self::migrate::migrate;

/// The extension of the plugin's file in each segment.
const EXTENSION: &str = "likeness";

/// The version of a field's declaration and of the segment file. `schema/format.md` describes it.
const FORMAT: u32 = 2;

/// The file in which tantivy keeps the schema and the list of segments.
const META: &str = "meta.json";
