//! Creating and opening an index with the plugin in place.

use std::path::Path;
use std::sync::Arc;

use tantivy::directory::RamDirectory;
use tantivy::schema::{FieldEntry, Schema};
use tantivy::{Directory, Index, IndexBuilder, IndexMeta, SegmentReader, TantivyError};

use super::declaration::{self, Declaration};
use super::pin::PinningDirectory;
use super::plugin::ImagePlugin;
use super::section::KIND;
use super::{EXTENSION, META, error, file, mismatch};
use crate::signature::Kind;

/// Opens the index in `directory`, or creates it from `builder` if there is none.
///
/// As in tantivy, an existing index must have the builder's schema, which includes each image
/// field's descriptor. If it has another, the error names the field, and [`migrate`](super::migrate)
/// is usually the way on. An index that sorts its documents is refused, and none is created.
pub fn open_or_create(
    builder: IndexBuilder,
    directory: impl Into<Box<dyn Directory>>,
) -> tantivy::Result<Index> {
    let (model, directory) = (model(builder)?, directory.into());
    if !Index::exists(&*directory)? {
        save(&model.load_metas()?, &*directory)?;
    }
    let index = open_like(&model, directory)?;
    let is_same = |old: Option<&FieldEntry>, new: Option<&FieldEntry>| {
        (old.zip(new)).is_some_and(|(old, new)| mismatch::is_same(old, new))
    };
    mismatch::check(&index.schema(), &model.schema(), is_same)?;
    Ok(index)
}

/// Creates an index in memory.
pub fn create_in_ram(builder: IndexBuilder) -> tantivy::Result<Index> {
    open_or_create(builder, RamDirectory::create())
}

/// Opens an existing index. [`ImageField::open`](super::ImageField::open) then finds its fields.
pub fn open(directory: impl Into<Box<dyn Directory>>) -> tantivy::Result<Index> {
    let directory = PinningDirectory::new(directory.into());
    let stored = directory.atomic_read(Path::new(META))?;
    let mut index = Index::open(directory.clone())?;
    check(&index)?;
    let mut metas = index.load_metas()?;
    if upgrade(&index, &mut metas)? {
        index = Index::open(directory.with_meta(stored, serde_json::to_vec(&metas)?))?;
    }
    if has_plugin(&metas) {
        index.register_plugin(Arc::new(ImagePlugin));
    }
    declaration::register_tokenizers(&index);
    Ok(index)
}

/// An empty index in memory. It is the only way to see what a builder holds.
pub(super) fn model(builder: IndexBuilder) -> tantivy::Result<Index> {
    let model = builder.register_plugin(Arc::new(ImagePlugin));
    let model = model.create_in_ram()?;
    check(&model)?;
    Ok(model)
}

/// Opens an index with the tokenizers and plugins of `model`, which no index stores.
pub(super) fn open_like(model: &Index, directory: Box<dyn Directory>) -> tantivy::Result<Index> {
    let mut index = open(directory)?;
    index.set_tokenizers(model.tokenizers().clone());
    index.set_fast_field_tokenizers(model.fast_field_tokenizer().clone());
    declaration::register_tokenizers(&index);
    for plugin in model.custom_plugins() {
        if plugin.extensions() != [EXTENSION] {
            index.register_plugin(Arc::clone(plugin));
        }
    }
    Ok(index)
}

pub(super) fn save(metas: &IndexMeta, directory: &dyn Directory) -> tantivy::Result<()> {
    directory.sync_directory()?;
    directory.atomic_write(Path::new(META), &serde_json::to_vec_pretty(metas)?)?;
    Ok(directory.sync_directory()?)
}

/// Whether the segments have the plugin's file.
pub(super) fn has_plugin(metas: &IndexMeta) -> bool {
    (metas.persisted_custom_extensions.iter()).any(|extension| extension == EXTENSION)
}

fn check(index: &Index) -> tantivy::Result<()> {
    let (settings, schema) = (index.settings(), index.schema());
    if settings.sort_by_field.is_some() || settings.manual_doc_id_mapping {
        return Err(error::reordering());
    }
    declaration::image_fields(&schema).try_for_each(|(_, entry)| Declaration::of(entry).map(drop))
}

/// Brings `metas` up to date, and says whether that changed them. Nothing is written: the next commit
/// saves the change.
fn upgrade(index: &Index, metas: &mut IndexMeta) -> tantivy::Result<bool> {
    let lacks_plugin = !has_plugin(metas) && declaration::image_fields(&metas.schema).count() > 0;
    if lacks_plugin && !metas.segments.is_empty() {
        return Err(TantivyError::SchemaError(
            "the index was created or merged by tantivy's own calls, which know nothing of its \
             image field, so its images cannot be searched; `tantivy_likeness::store::migrate` \
             recovers those of a stored field, and takes those of an unstored one from its closure"
                .to_owned(),
        ));
    } else if lacks_plugin {
        metas.persisted_custom_extensions.push(EXTENSION.to_owned());
    }
    let mut schema = Schema::builder();
    for (field, entry) in metas.schema.fields() {
        let old = Declaration::of(entry).ok();
        let upgraded = old.filter(|old| old.kind.is_none()).and_then(|old| {
            // Format 1 has the kind in each segment's file, for a build without the descriptor.
            let kind = declaration::kind(entry).ok().or_else(|| {
                let segment = SegmentReader::open(&index.segment(metas.segments.first()?.clone()));
                let mut sections = file::sections(&segment.ok()?).ok()?.into_iter();
                let kind = sections.find(|own| (own.field, own.tag) == (field, KIND))?;
                Kind::read(&kind.read().ok()?)
            });
            Some(old.upgraded(kind?).unstored(entry.name()))
        });
        schema.add_field(upgraded.unwrap_or_else(|| entry.clone()));
    }
    let old = std::mem::replace(&mut metas.schema, schema.build());
    Ok(lacks_plugin || old != metas.schema)
}
