//! Reading a fast field to break ties or to group hits.

use tantivy::columnar::{BytesColumn, Column};
use tantivy::schema::Type;
use tantivy::{DocId, SegmentReader, TantivyError};

/// The first value of each document in a fast field, as a `u64` that sorts as the value does.
pub(super) struct Keys {
    /// Absent if no document of the segment has a value.
    column: Option<Column<u64>>,
    /// For text and bytes, whose keys are ordinals that mean something only in one segment.
    dictionary: Option<BytesColumn>,
}

const NUMBERS: [Type; 5] = [Type::U64, Type::I64, Type::F64, Type::Bool, Type::Date];

impl Keys {
    /// The keys of a field of numbers or dates, which compare across segments as they are.
    pub fn numbers(segment: &SegmentReader, name: &str) -> tantivy::Result<Self> {
        Self::open(segment, name, &[], "numbers or dates")
    }

    /// The keys of a field of numbers, dates, text or bytes.
    pub fn values(segment: &SegmentReader, name: &str) -> tantivy::Result<Self> {
        Self::open(
            segment,
            name,
            &[Type::Str, Type::Bytes],
            "numbers, dates, text or bytes",
        )
    }

    fn open(
        segment: &SegmentReader,
        name: &str,
        other_types: &[Type],
        expected: &str,
    ) -> tantivy::Result<Self> {
        let entry = segment
            .schema()
            .get_field_entry(segment.schema().get_field(name)?);
        let value_type = entry.field_type().value_type();
        if !entry.is_fast() || !(NUMBERS.contains(&value_type) || other_types.contains(&value_type))
        {
            return Err(TantivyError::SchemaError(format!(
                "`{name}` must be a fast field of {expected}"
            )));
        }
        let fast_fields = segment.fast_fields();
        let dictionary = match value_type {
            Type::Str => fast_fields.str(name)?.map(BytesColumn::from),
            Type::Bytes => fast_fields.bytes(name)?,
            _ => None,
        };
        Ok(Self {
            column: fast_fields.u64_lenient(name)?.map(|(column, _)| column),
            dictionary,
        })
    }

    pub fn of(&self, doc: DocId) -> Option<u64> {
        self.column.as_ref()?.first(doc)
    }

    /// A key as bytes that are equal across segments exactly when the values are.
    pub fn portable(&self, key: u64) -> tantivy::Result<Vec<u8>> {
        let Some(dictionary) = &self.dictionary else {
            return Ok(key.to_le_bytes().to_vec());
        };
        let mut bytes = Vec::new();
        dictionary.ord_to_bytes(key, &mut bytes)?;
        Ok(bytes)
    }
}
