//! Reading a fast field to break ties or to group hits.

use tantivy::columnar::{BytesColumn, Column, ColumnType, MonotonicallyMappableToU64};
use tantivy::schema::Type;
use tantivy::{DocId, SegmentReader, TantivyError};

const NUMBERS: [Type; 5] = [Type::U64, Type::I64, Type::F64, Type::Bool, Type::Date];
const OTHERS: [Type; 3] = [Type::Str, Type::Bytes, Type::Json];

/// A field of numbers or dates as `u64`s that sort as they do, unless the segment has none.
pub(super) fn numbers(segment: &SegmentReader, name: &str) -> tantivy::Result<Option<Column<u64>>> {
    check(segment, name, &[], "numbers or dates")?;
    let column = segment.fast_fields().u64_lenient(name)?;
    Ok(column.map(|(column, _)| column))
}

fn check(segment: &SegmentReader, name: &str, also: &[Type], what: &str) -> tantivy::Result<()> {
    let schema = segment.schema();
    let (field, path) = schema
        .find_field(name)
        .ok_or_else(|| TantivyError::FieldNotFound(name.to_owned()))?;
    let entry = schema.get_field_entry(field);
    let kind = entry.field_type().value_type();
    let is_usable = NUMBERS.contains(&kind) || also.contains(&kind);
    if entry.is_fast() && is_usable && path.is_empty() != (kind == Type::Json) {
        return Ok(());
    }
    Err(TantivyError::SchemaError(format!(
        "`{name}` must be a fast field of {what}"
    )))
}

/// A value as one segment knows it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    column: usize,
    value: u64,
}

/// The first value of each document in a fast field.
pub(super) struct Keys {
    /// A JSON path has a column for each type that it holds. Text comes first.
    columns: Vec<(Column<u64>, ColumnType)>,
    /// The values of a column of text or bytes are ordinals into this.
    dictionary: Option<BytesColumn>,
}

impl Keys {
    pub fn open(segment: &SegmentReader, name: &str) -> tantivy::Result<Self> {
        check(segment, name, &OTHERS, "numbers, dates, text or bytes")?;
        let fast_fields = segment.fast_fields();
        let mut columns = fast_fields.u64_lenient_for_type_all(None, name)?;
        columns.sort_by_key(|&(_, kind)| kind != ColumnType::Str);
        let text = fast_fields.str(name)?.map(BytesColumn::from);
        Ok(Self {
            columns,
            dictionary: text.or(fast_fields.bytes(name)?),
        })
    }

    pub fn of(&self, doc: DocId) -> Option<Key> {
        (self.columns.iter().enumerate())
            .find_map(|(column, (values, _))| values.first(doc).map(|value| Key { column, value }))
    }

    /// A key as bytes that are equal across segments exactly when the values are. Numbers are
    /// spelt out, since each segment picks its own type for those of a JSON path.
    pub fn portable(&self, Key { column, value }: Key) -> tantivy::Result<Vec<u8>> {
        let spelt = match (self.columns[column].1, &self.dictionary) {
            (ColumnType::Str | ColumnType::Bytes, Some(dictionary)) => {
                let mut bytes = Vec::new();
                dictionary.ord_to_bytes(value, &mut bytes)?;
                bytes.push(b'"');
                return Ok(bytes);
            }
            (ColumnType::U64, _) => value.to_string(),
            (ColumnType::I64, _) => i64::from_u64(value).to_string(),
            (ColumnType::F64, _) => f64::from_u64(value).to_string(),
            (kind, _) => format!("{kind} {value}"),
        };
        Ok(spelt.into_bytes())
    }
}
