//! Reading the fast fields that break ties, group hits and boost them.

use tantivy::columnar::{BytesColumn, Column, ColumnType, MonotonicallyMappableToU64};
use tantivy::schema::Type;
use tantivy::{DocId, SegmentReader, TantivyError};

use super::hit::SortKey;
use super::request::Boost;

const NUMBERS: &[Type] = &[Type::U64, Type::I64, Type::F64, Type::Bool];
const ORDERED: &[Type] = &[Type::Date, Type::Str, Type::Bytes];

/// Checks that `name` is a fast field of numbers or of one of the types in `also`.
fn check(segment: &SegmentReader, name: &str, also: &[&[Type]], what: &str) -> tantivy::Result<()> {
    let schema = segment.schema();
    let (field, path) = schema
        .find_field(name)
        .ok_or_else(|| TantivyError::FieldNotFound(name.to_owned()))?;
    let entry = schema.get_field_entry(field);
    let kind = entry.field_type().value_type();
    let is_usable = NUMBERS.contains(&kind) || also.iter().any(|types| types.contains(&kind));
    if entry.is_fast() && is_usable && path.is_empty() != (kind == Type::Json) {
        return Ok(());
    }
    Err(TantivyError::SchemaError(format!(
        "`{name}` must be a fast field of {what}"
    )))
}

/// A value as one segment knows it. Those of one field sort as the values do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct LocalValue {
    column: u8,
    value: u64,
}

impl LocalValue {
    /// It sorts after every value.
    pub const MISSING: Self = Self {
        column: u8::MAX,
        value: 0,
    };
}

/// The first value of each document in a fast field.
pub(super) struct FirstValues {
    /// A JSON path has a column for each type that it holds. Text comes first.
    columns: Vec<(Column<u64>, ColumnType)>,
    /// The values of a column of text or bytes are ordinals into this.
    dictionary: Option<BytesColumn>,
}

impl FirstValues {
    pub fn to_sort_by(segment: &SegmentReader, name: &str) -> tantivy::Result<Self> {
        check(segment, name, &[ORDERED], "numbers, dates, text or bytes")?;
        Self::open(segment, name)
    }

    pub fn to_group_by(segment: &SegmentReader, name: &str) -> tantivy::Result<Self> {
        let what = "numbers, dates, text or bytes, or a path in one of JSON";
        check(segment, name, &[ORDERED, &[Type::Json]], what)?;
        Self::open(segment, name)
    }

    fn open(segment: &SegmentReader, name: &str) -> tantivy::Result<Self> {
        let fast_fields = segment.fast_fields();
        let mut columns = fast_fields.u64_lenient_for_type_all(None, name)?;
        columns.sort_by_key(|&(_, kind)| kind != ColumnType::Str);
        let text = fast_fields.str(name)?.map(BytesColumn::from);
        Ok(Self {
            columns,
            dictionary: text.or(fast_fields.bytes(name)?),
        })
    }

    pub fn of(&self, doc: DocId) -> Option<LocalValue> {
        let first = |(column, (values, _)): (u8, &(Column<u64>, _))| {
            let value = values.first(doc)?;
            Some(LocalValue { column, value })
        };
        (0..).zip(&self.columns).find_map(first)
    }

    /// A value in a form that sorts alike in every segment.
    pub fn sort_key(&self, LocalValue { column, value }: LocalValue) -> tantivy::Result<SortKey> {
        let kind = self.columns.get(usize::from(column)).map(|column| column.1);
        Ok(match (kind, &self.dictionary) {
            (None, _) => SortKey::Missing,
            (Some(ColumnType::Str | ColumnType::Bytes), Some(dictionary)) => {
                let mut bytes = Vec::new();
                dictionary.ord_to_bytes(value, &mut bytes)?;
                SortKey::Bytes(bytes)
            }
            _ => SortKey::Number(value),
        })
    }

    /// Bytes that are equal across segments exactly when the values are. Numbers are spelt out, since
    /// each segment picks its own type for those of a JSON path.
    pub fn group_key(&self, local: LocalValue) -> tantivy::Result<Vec<u8>> {
        let spelt = match (
            self.sort_key(local)?,
            self.columns[usize::from(local.column)].1,
        ) {
            (SortKey::Bytes(bytes), _) => return Ok([&bytes[..], b"\""].concat()),
            (_, ColumnType::U64) => local.value.to_string(),
            (_, ColumnType::I64) => i64::from_u64(local.value).to_string(),
            (_, ColumnType::F64) => f64::from_u64(local.value).to_string(),
            (_, kind) => format!("{kind} {}", local.value),
        };
        Ok(spelt.into_bytes())
    }
}

/// What the score of each document of a segment is multiplied by.
pub(super) struct BoostFactors {
    boost: Boost,
    /// A segment in which no document has a value may have no column.
    column: Option<(Column<u64>, ColumnType)>,
    /// Space for the values and the factors of some documents.
    values: Vec<Option<u64>>,
    factors: Vec<f32>,
}

impl BoostFactors {
    pub fn open(segment: &SegmentReader, (name, boost): &(String, Boost)) -> tantivy::Result<Self> {
        check(segment, name, &[&[Type::Json]], "numbers")?;
        let numbers = [
            ColumnType::U64,
            ColumnType::I64,
            ColumnType::F64,
            ColumnType::Bool,
        ];
        Ok(Self {
            boost: *boost,
            values: Vec::new(),
            factors: Vec::new(),
            column: (segment.fast_fields()).u64_lenient_for_type(Some(&numbers), name)?,
        })
    }

    /// The factor of each of `docs`.
    pub fn of(&mut self, docs: &[DocId]) -> &[f32] {
        self.values.clear();
        self.values.resize(docs.len(), None);
        if let Some((column, _)) = &self.column {
            column.first_vals(docs, &mut self.values);
        }
        match self.column.as_ref().map(|(_, kind)| kind) {
            Some(ColumnType::I64) => self.convert(|value| i64::from_u64(value) as f32),
            Some(ColumnType::F64) => self.convert(|value| f64::from_u64(value) as f32),
            _ => self.convert(|value| value as f32),
        }
    }

    fn convert(&mut self, number: impl Fn(u64) -> f32) -> &[f32] {
        let (boost, missing) = (self.boost, self.boost.missing_value());
        self.factors.clear();
        (self.factors).extend(
            self.values
                .iter()
                .map(|value| value.map_or(missing, &number)),
        );
        self.factors
            .iter_mut()
            .for_each(|value| *value = boost.factor(*value));
        &self.factors
    }
}
