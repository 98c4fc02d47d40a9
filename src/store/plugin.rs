//! The segment plugin: gathers signatures as documents arrive, and carries them through merges.

use std::any::Any;

use tantivy::indexer::DocIdMapping;
use tantivy::indexer::doc_id_mapping::MappingType;
use tantivy::schema::Schema;
use tantivy::schema::document::ErasedDocument;
use tantivy::{
    Directory, DocId, PluginMergeContext, PluginWriter, PluginWriterContext, Segment,
    SegmentPlugin, SegmentReader,
};

use super::buffer::SegmentBuffer;
use super::images::SegmentImages;
use super::write::{self, FieldInputs, Input};
use super::{EXTENSION, declaration, error, file};

pub(super) struct ImagePlugin;

impl SegmentPlugin for ImagePlugin {
    fn extensions(&self) -> &[&str] {
        &[EXTENSION]
    }

    fn create_writer(
        &self,
        context: &PluginWriterContext,
    ) -> tantivy::Result<Box<dyn PluginWriter>> {
        Ok(Box::new(SegmentBuffer::new(&context.segment.schema())?))
    }

    fn merge(&self, context: PluginMergeContext) -> tantivy::Result<()> {
        if context.doc_id_mapping.mapping_type() == MappingType::Shuffled {
            return Err(error::reordering());
        }
        context.readers.iter().try_for_each(verify)?;
        let mut fields = Vec::new();
        for (field, entry) in declaration::image_fields(context.schema) {
            let kind = declaration::kind(entry)?;
            let inputs = context.readers.iter().map(|reader| {
                Ok(Input {
                    images: SegmentImages::open(reader, field, kind)?,
                    docs: reader.max_doc(),
                    alive: reader.alive_bitset(),
                })
            });
            fields.push(FieldInputs {
                field,
                kind,
                inputs: inputs.collect::<tantivy::Result<_>>()?,
            });
        }
        let docs = context.readers.iter().map(SegmentReader::num_docs).sum();
        write::write(context.target_segment, docs, &fields)
    }
}

/// Checks every file of a segment that is about to be copied. The copy gets fresh checksums, which
/// would hide any damage for good, and tantivy itself checks none.
pub(super) fn verify(segment: &SegmentReader) -> tantivy::Result<()> {
    let (index, name) = (segment.index(), file::path(segment.segment_id()));
    let mut extensions = Vec::new();
    for plugin in index.all_plugins() {
        extensions.extend(plugin.extensions().iter().map(ToString::to_string));
    }
    extensions.extend(segment.delete_opstamp().map(|stamp| format!("{stamp}.del")));
    for path in extensions.iter().map(|ending| name.with_extension(ending)) {
        if index.directory().exists(&path)? && !index.directory().validate_checksum(&path)? {
            return Err(error::damage(&path, "the checksum does not match"));
        }
    }
    Ok(())
}

impl PluginWriter for SegmentBuffer {
    fn add_document(
        &mut self,
        _doc: DocId,
        document: &dyn ErasedDocument,
        schema: &Schema,
    ) -> tantivy::Result<()> {
        self.add(document, schema)
    }

    fn serialize(
        self: Box<Self>,
        segment: &Segment,
        mapping: Option<&DocIdMapping>,
    ) -> tantivy::Result<()> {
        match mapping {
            Some(_) => Err(error::reordering()),
            None => self.write(segment),
        }
    }

    fn mem_usage(&self) -> usize {
        self.len()
    }

    fn as_any(&self) -> &dyn Any {
        self
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        self
    }
}
