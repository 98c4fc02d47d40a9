//! The segment plugin: gathers signatures as documents arrive, and carries them through merges.

use std::any::Any;
use std::path::PathBuf;

use tantivy::directory::OwnedBytes;
use tantivy::indexer::DocIdMapping;
use tantivy::indexer::doc_id_mapping::MappingType;
use tantivy::schema::document::{ErasedDocument, ErasedValue, ReferenceValueLeaf};
use tantivy::schema::{Field, Schema};
use tantivy::{
    DocId, PluginMergeContext, PluginWriter, PluginWriterContext, Segment, SegmentPlugin,
    TantivyError,
};

use super::file::{self, Input};
use super::images::{SegmentImages, damage};
use super::{EXTENSION, ImageField, directory, field};
use crate::signature::{Kind, Part, Signature, SignatureError};

pub(super) struct ImagePlugin;

/// tantivy does not tell a plugin where a reordered document goes.
pub(super) fn reordering_error() -> TantivyError {
    TantivyError::InvalidArgument(
        "an index with an image field cannot reorder its documents; leave `sort_by_field` and `manual_doc_id_mapping` out of its settings".to_owned(),
    )
}

impl SegmentPlugin for ImagePlugin {
    fn extensions(&self) -> &[&str] {
        &[EXTENSION]
    }

    fn create_writer(
        &self,
        context: &PluginWriterContext,
    ) -> tantivy::Result<Box<dyn PluginWriter>> {
        let schema = context.segment.schema();
        let buffer = |field| {
            let kind = *ImageField::of(&schema, field)?.descriptor().kind();
            Ok(FieldBuffer::new(field, kind))
        };
        let fields = field::image_fields(&schema)
            .map(buffer)
            .collect::<tantivy::Result<_>>()?;
        Ok(Box::new(ImageWriter { fields, docs: 0 }))
    }

    fn merge(&self, context: PluginMergeContext) -> tantivy::Result<()> {
        if context.doc_id_mapping.mapping_type() == MappingType::Shuffled {
            return Err(reordering_error());
        }
        // The merged file gets a fresh checksum, which would hide any damage for good.
        for reader in context.readers {
            let path = directory::path(reader);
            if !reader.index().directory().validate_checksum(&path)? {
                return Err(damage(path, "the checksum does not match"));
            }
        }
        let mut fields = Vec::new();
        for field in field::image_fields(context.schema) {
            let inputs = context.readers.iter().map(|reader| {
                Ok(Input {
                    images: file::read(reader, field)?,
                    docs: reader.max_doc(),
                    alive: reader.alive_bitset(),
                })
            });
            let mut inputs = inputs.collect::<tantivy::Result<Vec<_>>>()?;
            // With every document deleted, tantivy merges no readers at all.
            if inputs.is_empty() {
                let kind = *ImageField::of(context.schema, field)?.descriptor().kind();
                inputs.push(FieldBuffer::new(field, kind).into_input(0));
            }
            fields.push((field, inputs));
        }
        file::write(context.target_segment, &fields)
    }
}

struct ImageWriter {
    fields: Vec<FieldBuffer>,
    docs: u32,
}

/// One field's images since the last flush, in the layout of the file.
struct FieldBuffer {
    field: Field,
    kind: Kind,
    count: u32,
    starts: Vec<u8>,
    columns: [Vec<u8>; Part::ALL.len()],
}

impl FieldBuffer {
    fn new(field: Field, kind: Kind) -> Self {
        Self {
            field,
            kind,
            count: 0,
            starts: vec![0; 4],
            columns: Default::default(),
        }
    }

    /// [`ImageField::put`] has checked the value already, unless it was added some other way.
    fn push(&mut self, value: ErasedValue) -> Result<(), SignatureError> {
        let bytes = match value {
            ErasedValue::Leaf(ReferenceValueLeaf::Custom(bytes)) => bytes,
            ErasedValue::Array(mut values) => return values.try_for_each(|value| self.push(value)),
            _ => return Err(SignatureError::Malformed),
        };
        let signature = Signature::from_bytes(bytes)?;
        self.kind.admits(signature.kind())?;
        for (part, column) in Part::ALL.into_iter().zip(&mut self.columns) {
            column.extend_from_slice(&signature.row(part)[..self.kind.row_len(part)]);
        }
        self.count += 1;
        Ok(())
    }

    fn into_input(mut self, docs: u32) -> Input<'static> {
        let column = |part| {
            (
                OwnedBytes::new(std::mem::take(&mut self.columns[part as usize])),
                self.kind.row_len(part),
            )
        };
        let images = SegmentImages {
            path: PathBuf::new(),
            columns: Part::ALL.map(column),
            kind: self.kind,
            count: self.count,
            starts: Some(OwnedBytes::new(self.starts)),
        };
        Input {
            images,
            docs,
            alive: None,
        }
    }
}

impl PluginWriter for ImageWriter {
    fn add_document(
        &mut self,
        _doc: DocId,
        document: &dyn ErasedDocument,
        schema: &Schema,
    ) -> tantivy::Result<()> {
        for (field, value) in document.erased_fields() {
            if let Some(buffer) = self.fields.iter_mut().find(|buffer| buffer.field == field) {
                buffer
                    .push(value)
                    .map_err(|error| field::refusal(schema.get_field_name(field), &error))?;
            }
        }
        for buffer in &mut self.fields {
            buffer.starts.extend(buffer.count.to_le_bytes());
        }
        self.docs += 1;
        Ok(())
    }

    fn serialize(
        self: Box<Self>,
        segment: &Segment,
        mapping: Option<&DocIdMapping>,
    ) -> tantivy::Result<()> {
        if mapping.is_some() {
            return Err(reordering_error());
        }
        let fields = self
            .fields
            .into_iter()
            .map(|buffer| (buffer.field, vec![buffer.into_input(self.docs)]));
        file::write(segment, &fields.collect::<Vec<_>>())
    }

    fn mem_usage(&self) -> usize {
        let buffers = self
            .fields
            .iter()
            .flat_map(|buffer| buffer.columns.iter().chain([&buffer.starts]));
        buffers.map(Vec::len).sum()
    }

    fn as_any(&self) -> &dyn Any {
        self
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        self
    }
}
