//! Copying an index into one with a new image field, or with another descriptor.
//!
//! Documents keep their numbers, so the files of the inverted index are copied as they are. That is
//! how fields that cannot be read back survive.

use std::io::Write;
use std::path::Path;

use rayon::prelude::*;
use tantivy::columnar::{ColumnarReader, ColumnarWriter};
use tantivy::directory::error::LockError;
use tantivy::directory::{INDEX_WRITER_LOCK, TerminatingWrite};
use tantivy::index::SegmentComponent;
use tantivy::schema::{Field, OwnedValue, Schema};
use tantivy::store::StoreWriter;
use tantivy::{
    Directory, DocAddress, DocId, Index, IndexBuilder, IndexMeta, ReloadPolicy, Searcher, Segment,
    SegmentOrdinal, SegmentReader, TantivyDocument, TantivyError,
};

use super::buffer::SegmentBuffer;
use super::images::SegmentImages;
use super::{EXTENSION, META, declaration, document, index, mismatch, plugin};
use crate::signature::Kind;

/// How many documents are described at once.
const BATCH: usize = 256;

/// Copies the index `old` into the empty `directory`, with the schema of `builder`, and opens the copy.
///
/// That schema may add image fields after all the old fields, and may give an image field another
/// descriptor. `images` is called for every document, on rayon's threads, and returns a document that
/// holds nothing but its images for those fields. Everything else is kept: the other image fields, the
/// last commit's payload, and fields that are indexed but not stored.
///
/// `old` is left as it is, and must have no writer meanwhile. If the call fails, `directory` holds no
/// index, and the call can be repeated. The images and fast fields of one segment are held in memory.
///
/// ```
/// use tantivy::directory::RamDirectory;
/// use tantivy::schema::{STORED, Schema, TEXT, Value};
/// use tantivy::{Index, IndexWriter, TantivyDocument, doc};
/// use tantivy_likeness::{Descriptor, Error, ImageField, Picture, store};
///
/// let mut schema = Schema::builder();
/// let (body, red) = (schema.add_text_field("body", TEXT), schema.add_u64_field("red", STORED));
/// let old = Index::create_in_ram(schema.build());
/// let mut writer: IndexWriter = old.writer(15_000_000)?;
/// writer.add_document(doc!(body => "a leather shoe", red => 200u64))?;
/// writer.commit()?;
/// drop(writer);
///
/// let mut schema = Schema::builder();
/// schema.add_text_field("body", TEXT);
/// schema.add_u64_field("red", STORED);
/// let photo = ImageField::add(&mut schema, "photo", Descriptor::standard());
/// let builder = Index::builder().schema(schema.build());
/// let new = store::migrate(&old, builder, RamDirectory::create(), |searcher, address| {
///     // A shop would read the name of the product's photo here, and open that file.
///     let product: TantivyDocument = searcher.doc(address)?;
///     let red = product.get_first(red).and_then(|red| red.as_u64()).unwrap_or(0);
///     let picture = Picture::from_rgb(1, 1, vec![red as u8, 30, 30])?;
///     let mut images = TantivyDocument::new();
///     photo.put(&mut images, &photo.describe(&picture)?)?;
///     Ok::<_, Error>(images)
/// })?;
/// assert_eq!(tantivy::query::Query::count(&photo.exists(), &new.reader()?.searcher())?, 1);
/// # Ok::<(), Error>(())
/// ```
pub fn migrate<E: From<TantivyError> + Send>(
    old: &Index,
    builder: IndexBuilder,
    directory: impl Into<Box<dyn Directory>>,
    images: impl Fn(&Searcher, DocAddress) -> Result<TantivyDocument, E> + Sync,
) -> Result<Index, E> {
    // Where the lock cannot be made at all, as on a read-only drive, nobody else can write either.
    let lock = old.directory().acquire_lock(&INDEX_WRITER_LOCK);
    if let Err(busy @ LockError::LockBusy) = lock {
        let cause = "drop the writer of the index before migrating it".to_owned();
        return Err(TantivyError::LockFailure(busy, Some(cause)).into());
    }
    let (model, directory) = (index::model(builder)?, directory.into());
    let migration = Migration::new(old, &model, directory.box_clone())?;
    let mut metas = migration.metas.clone();
    for (ordinal, meta) in (0..).zip(&mut metas.segments) {
        let mut segment = migration.new.new_segment().with_max_doc(meta.max_doc());
        if let Some(opstamp) = meta.delete_opstamp() {
            segment = segment.with_delete_meta(meta.num_deleted_docs(), opstamp);
        }
        let mut writer = migration.copy(ordinal, &segment)?;
        let sources = migration.kept_images(ordinal)?;
        for start in (0..meta.max_doc()).step_by(BATCH) {
            let batch = start..meta.max_doc().min(start + BATCH as u32);
            let documents = batch.into_par_iter().map(|doc| {
                let address = DocAddress::new(ordinal, doc);
                if migration.searcher.segment_reader(ordinal).is_deleted(doc) {
                    return Ok(TantivyDocument::new());
                }
                let added = images(&migration.searcher, address)?;
                Ok(migration.document(address, &sources, &added)?)
            });
            for document in documents.collect::<Result<Vec<_>, E>>()? {
                writer.add(&document)?;
            }
        }
        writer.finish(&segment)?;
        *meta = segment.meta().clone();
    }
    index::save(&metas, migration.new.directory())?;
    Ok(index::open_like(&model, directory)?)
}

struct Migration {
    searcher: Searcher,
    new: Index,
    /// Those of the new index, but with the old segments.
    metas: IndexMeta,
    /// The image fields whose images are copied from the plugin's files.
    kept: Vec<(Field, Kind)>,
    /// Those whose images come from the document store, in an index that lacks the plugin's files.
    rescued: Vec<Field>,
}

impl Migration {
    fn new(old: &Index, model: &Index, directory: Box<dyn Directory>) -> tantivy::Result<Self> {
        let (old_schema, schema) = (old.schema(), model.schema());
        mismatch::check(&old_schema, &schema, mismatch::can_migrate)?;
        if Index::exists(&*directory)? {
            return Err(TantivyError::IndexAlreadyExists);
        }
        let reader = old.reader_builder().reload_policy(ReloadPolicy::Manual);
        let (searcher, mut metas) = (reader.try_into()?.searcher(), old.load_metas()?);
        let (mut kept, mut rescued) = (Vec::new(), Vec::new());
        for (field, entry) in declaration::image_fields(&old_schema) {
            if !mismatch::is_same(entry, schema.get_field_entry(field)) {
                continue;
            } else if index::has_plugin(&metas) {
                kept.push((field, declaration::kind(entry)?));
            } else if entry.is_stored() {
                rescued.push(field);
            }
        }
        if !index::has_plugin(&metas) {
            metas.persisted_custom_extensions.push(EXTENSION.to_owned());
        }
        (metas.schema, metas.index_settings) = (schema, model.settings().clone());

        // An index must be opened to be given segments, but must not seem to exist until it has them.
        index::save(&model.load_metas()?, &*directory)?;
        let new = Index::open(directory.box_clone())?;
        (directory.delete(Path::new(META))).map_err(std::io::Error::other)?;
        Ok(Self {
            searcher,
            new,
            metas,
            kept,
            rescued,
        })
    }

    /// Copies the files of a segment that do not change, and starts those that do.
    fn copy(&self, ordinal: SegmentOrdinal, new: &Segment) -> tantivy::Result<SegmentWriter> {
        use SegmentComponent::{Custom, Delete, FieldNorms, Positions, Postings, Terms};

        let old = self.searcher.segment_reader(ordinal);
        plugin::verify(old)?;
        let others = self.metas.persisted_custom_extensions.iter();
        let others = others.filter(|&ending| ending != EXTENSION).cloned();
        let components = [Terms, Postings, Positions, FieldNorms].into_iter();
        let components = components.chain(old.has_deletes().then_some(Delete));
        for component in components.chain(others.map(Custom)) {
            let old = old
                .index()
                .segment(self.metas.segments[ordinal as usize].clone());
            let mut out = new.open_write(component.clone())?;
            for chunk in old.open_read(component)?.stream_file_chunks() {
                out.write_all(&chunk?)?;
            }
            out.terminate()?;
        }
        SegmentWriter::new(old, new)
    }

    fn kept_images(&self, ordinal: SegmentOrdinal) -> tantivy::Result<Vec<SegmentImages>> {
        let segment = self.searcher.segment_reader(ordinal);
        let open = |&(field, kind)| SegmentImages::open(segment, field, kind);
        self.kept.iter().map(open).collect()
    }

    /// The stored fields and all the images of a document.
    fn document(
        &self,
        address: DocAddress,
        sources: &[SegmentImages],
        added: &TantivyDocument,
    ) -> tantivy::Result<TantivyDocument> {
        let mut document = document::stored(&self.searcher, address, |field, entry| {
            self.rescued.contains(&field) || !declaration::is_image(entry)
        })?;
        for (&(field, _), images) in self.kept.iter().zip(sources) {
            document::copy_images(images, address.doc_id, field, &mut document)?;
        }
        for (field, value) in added.field_values() {
            let entry = self.metas.schema.fields().nth(field.field_id() as usize);
            let stays =
                self.rescued.contains(&field) || self.kept.iter().any(|kept| kept.0 == field);
            if stays || !entry.is_some_and(|(_, entry)| declaration::is_image(entry)) {
                return Err(TantivyError::InvalidArgument(format!(
                    "a migration takes images only for the fields that are new or have another \
                     descriptor, and `{}` is not one",
                    entry.map_or("a field of another schema", |(_, entry)| entry.name())
                )));
            }
            document.add_field_value(field, value);
        }
        Ok(document)
    }
}

/// Writes the three files of a segment that images are in.
struct SegmentWriter {
    schema: Schema,
    store: StoreWriter,
    fast_fields: ColumnarWriter,
    images: SegmentBuffer,
    docs: DocId,
}

impl SegmentWriter {
    fn new(old: &SegmentReader, new: &Segment) -> tantivy::Result<Self> {
        let (schema, settings) = (new.schema(), new.index().settings());
        let store = StoreWriter::new(
            new.open_write(SegmentComponent::Store)?,
            settings.docstore_compression,
            settings.docstore_blocksize,
            settings.docstore_compress_dedicated_thread,
        )?;
        Ok(Self {
            store,
            fast_fields: other_fast_fields(old)?,
            images: SegmentBuffer::new(&schema)?,
            schema,
            docs: 0,
        })
    }

    fn add(&mut self, document: &TantivyDocument) -> tantivy::Result<()> {
        self.images.add(document, &self.schema)?;
        self.store.store(document, &self.schema)?;
        for (field, _) in document.field_values() {
            let entry = self.schema.get_field_entry(field);
            if entry.is_fast() && declaration::is_image(entry) {
                (self.fast_fields).record_str(self.docs, entry.name(), declaration::PRESENT);
            }
        }
        self.docs += 1;
        Ok(())
    }

    fn finish(mut self, segment: &Segment) -> tantivy::Result<()> {
        self.store.close()?;
        let mut out = segment.open_write(SegmentComponent::FastFields)?;
        self.fast_fields.serialize(self.docs, None, &mut out)?;
        out.terminate()?;
        self.images.write(segment)
    }
}

/// The columns of a segment's fast fields, but for those of its image fields.
fn other_fast_fields(segment: &SegmentReader) -> tantivy::Result<ColumnarWriter> {
    let columns = ColumnarReader::open(segment.open_read(SegmentComponent::FastFields)?)?;
    let mut out = ColumnarWriter::default();
    for (name, column) in columns.list_columns()? {
        if declaration::image_fields(segment.schema()).any(|(_, entry)| entry.name() == name) {
            continue;
        }
        out.record_column_type(&name, column.column_type(), false);
        let column = column.open()?;
        for doc in 0..segment.max_doc() {
            for value in document::fast_values(&column, doc)? {
                match value {
                    OwnedValue::Bool(value) => out.record_bool(doc, &name, value),
                    OwnedValue::I64(value) => out.record_numerical(doc, &name, value),
                    OwnedValue::U64(value) => out.record_numerical(doc, &name, value),
                    OwnedValue::F64(value) => out.record_numerical(doc, &name, value),
                    OwnedValue::IpAddr(value) => out.record_ip_addr(doc, &name, value),
                    OwnedValue::Date(value) => out.record_datetime(doc, &name, value),
                    OwnedValue::Bytes(value) => out.record_bytes(doc, &name, &value),
                    OwnedValue::Str(value) => out.record_str(doc, &name, &value),
                    _ => unreachable!("a column holds none of the other types"),
                }
            }
        }
    }
    Ok(out)
}
