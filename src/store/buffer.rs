//! The images of a new segment, held in memory until it is flushed.

use tantivy::Segment;
use tantivy::schema::document::{ErasedDocument, ErasedValue, ReferenceValueLeaf};
use tantivy::schema::{Field, Schema};

use super::images::SegmentImages;
use super::section::{self, KEYS, KIND, STARTS, Section, VARYING};
use super::write::{self, FieldInputs, Input};
use super::{declaration, error, value};
use crate::signature::{Kind, Part, SignatureError};

pub(super) struct SegmentBuffer {
    fields: Vec<FieldBuffer>,
    docs: u32,
}

/// One field's images, in the layout of their sections.
struct FieldBuffer {
    field: Field,
    kind: Kind,
    count: u32,
    starts: Vec<u8>,
    parts: [Vec<u8>; Part::ALL.len()],
    keys: Vec<u8>,
    key_offsets: Vec<u8>,
}

impl SegmentBuffer {
    pub fn new(schema: &Schema) -> tantivy::Result<Self> {
        let buffer = |(field, entry)| {
            Ok(FieldBuffer {
                field,
                kind: declaration::kind(entry)?,
                count: 0,
                starts: 0u32.to_le_bytes().into(),
                parts: Default::default(),
                keys: Vec::new(),
                key_offsets: 0u64.to_le_bytes().into(),
            })
        };
        let fields = declaration::image_fields(schema).map(buffer);
        Ok(Self {
            fields: fields.collect::<tantivy::Result<_>>()?,
            docs: 0,
        })
    }

    pub fn add(&mut self, document: &dyn ErasedDocument, schema: &Schema) -> tantivy::Result<()> {
        for (field, value) in document.erased_fields() {
            if let Some(buffer) = self.fields.iter_mut().find(|buffer| buffer.field == field) {
                let refusal = |cause| error::in_field(schema.get_field_name(field), cause);
                buffer.push(value).map_err(refusal)?;
            }
        }
        for buffer in &mut self.fields {
            buffer.starts.extend(buffer.count.to_le_bytes());
        }
        self.docs += 1;
        Ok(())
    }

    pub fn len(&self) -> usize {
        let rows = self.fields.iter().flat_map(|buffer| {
            (buffer.parts.iter()).chain([&buffer.starts, &buffer.keys, &buffer.key_offsets])
        });
        rows.map(Vec::len).sum()
    }

    pub fn write(self, segment: &Segment) -> tantivy::Result<()> {
        let fields = self.fields.into_iter();
        let fields = fields.map(|buffer| buffer.into_inputs(segment, self.docs));
        write::write(
            segment,
            self.docs,
            &fields.collect::<tantivy::Result<Vec<_>>>()?,
        )
    }
}

impl FieldBuffer {
    /// `ImageField::put` has checked the value already, unless it was added some other way.
    fn push(&mut self, value: ErasedValue) -> Result<(), SignatureError> {
        let (signature, key) = match value {
            ErasedValue::Leaf(ReferenceValueLeaf::Str(text)) => value::read(&self.kind, text)?,
            ErasedValue::Array(mut values) => return values.try_for_each(|value| self.push(value)),
            _ => return Err(SignatureError::Malformed),
        };
        for (part, rows) in Part::ALL.into_iter().zip(&mut self.parts) {
            rows.extend_from_slice(&signature.row(part)[..self.kind.row_len(part)]);
        }
        self.keys.extend(key.as_bytes());
        (self.key_offsets).extend((self.keys.len() as u64).to_le_bytes());
        self.count += 1;
        Ok(())
    }

    fn into_inputs(self, segment: &Segment, docs: u32) -> tantivy::Result<FieldInputs<'static>> {
        let Self { field, kind, .. } = self;
        let count = self.count as usize;
        let mut sections = vec![
            (KIND, 1, Kind::LEN, kind.to_bytes()),
            (STARTS, docs as usize + 1, 4, self.starts),
        ];
        let parts = Part::ALL.into_iter().zip(self.parts);
        let parts = parts.filter(|(_, rows)| !rows.is_empty());
        sections.extend(
            parts.map(|(part, rows)| (section::tag(part), count, kind.row_len(part), rows)),
        );
        if !self.keys.is_empty() {
            sections.push((KEYS, count, VARYING, [self.keys, self.key_offsets].concat()));
        }
        let sections = sections
            .into_iter()
            .filter_map(|(tag, rows, row_len, bytes)| {
                Section::new(field, tag, rows, row_len, bytes.into())
            });
        let input = Input {
            images: SegmentImages::new(segment.id(), kind, docs, sections.collect())?,
            docs,
            alive: None,
        };
        Ok(FieldInputs {
            field,
            kind,
            inputs: vec![input],
        })
    }
}
