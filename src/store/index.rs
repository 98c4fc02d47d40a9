//! Creating and opening an index with the plugin in place, and reading whole documents back.

use std::sync::Arc;

use tantivy::directory::RamDirectory;
use tantivy::schema::{Field, FieldEntry, Schema};
use tantivy::{Directory, DocAddress, Index, IndexBuilder, Searcher, TantivyDocument};

use super::directory::PinningDirectory;
use super::plugin::{ImagePlugin, reordering_error};
use super::{ImageField, field};

/// Opens the index in `directory`, or creates it from `builder` if there is none.
///
/// As in tantivy, an existing index must have the builder's schema, which includes each image
/// field's descriptor. An index that sorts its documents is refused, and none is created.
pub fn open_or_create(
    builder: IndexBuilder,
    directory: impl Into<Box<dyn Directory>>,
) -> tantivy::Result<Index> {
    let directory = PinningDirectory::new(directory.into());
    // A builder does not show its schema and settings, so a trial in memory reads them out.
    let trial = builder
        .register_plugin(Arc::new(ImagePlugin))
        .create_in_ram()?;
    check(&trial)?;
    let mut schema = trial.schema();
    if Index::exists(&directory)? {
        let existing = Index::open(directory.clone())?;
        // First, so that a newer format is not reported as a schema that does not match.
        check(&existing)?;
        if is_equivalent(&schema, &existing.schema()) {
            schema = existing.schema();
        }
    }
    let builder = Index::builder()
        .schema(schema)
        .settings(trial.settings().clone())
        .tokenizers(trial.tokenizers().clone())
        .fast_field_tokenizers(trial.fast_field_tokenizer().clone());
    let plugins = trial.custom_plugins().iter().cloned();
    plugins
        .fold(builder, IndexBuilder::register_plugin)
        .open_or_create(directory)
}

/// Creates an index in memory.
pub fn create_in_ram(builder: IndexBuilder) -> tantivy::Result<Index> {
    open_or_create(builder, RamDirectory::create())
}

/// Opens an existing index. [`ImageField::open`] then finds its fields.
pub fn open(directory: impl Into<Box<dyn Directory>>) -> tantivy::Result<Index> {
    let mut index = Index::open(PinningDirectory::new(directory.into()))?;
    check(&index)?;
    index.register_plugin(Arc::new(ImagePlugin));
    Ok(index)
}

/// Whether two schemas differ in nothing but where their descriptors' models are found.
fn is_equivalent(one: &Schema, other: &Schema) -> bool {
    let is_alike = |(field, entry): (Field, &FieldEntry)| {
        let name = entry.name();
        entry == other.get_field_entry(field)
            || matches!(
                (ImageField::open(one, name), ImageField::open(other, name)),
                (Ok(one), Ok(other)) if one == other
            )
    };
    one.num_fields() == other.num_fields() && one.fields().all(is_alike)
}

fn check(index: &Index) -> tantivy::Result<()> {
    let (settings, schema) = (index.settings(), index.schema());
    if settings.sort_by_field.is_some() || settings.manual_doc_id_mapping {
        return Err(reordering_error());
    }
    field::image_fields(&schema).try_for_each(|field| field::check_format(&schema, field))
}

/// A document's stored fields and all its images, but for the fields in `without`: the start of its
/// replacement, or of its copy in an index with the same schema. No picture is read.
///
/// Fields that are neither stored nor images cannot be read back, so the caller adds those again.
pub fn document(
    searcher: &Searcher,
    address: DocAddress,
    without: &[Field],
) -> tantivy::Result<TantivyDocument> {
    let segment = field::segment(searcher, address)?;
    let stored: TantivyDocument = searcher.doc(address)?;
    let mut document = TantivyDocument::new();
    for (field, value) in stored
        .field_values()
        .filter(|(field, _)| !without.contains(field))
    {
        document.add_field_value(field, value);
    }
    for field in field::image_fields(searcher.schema()).filter(|field| !without.contains(field)) {
        let images = field::pinned_images(segment, field)?;
        for image in images.of(address.doc_id)? {
            document.add_custom(field, &images.signature(image)?.to_bytes());
        }
    }
    Ok(document)
}
