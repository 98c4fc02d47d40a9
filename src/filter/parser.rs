//! The parser's settings, and the names that it knows.

use std::fmt;

use serde::{Deserialize, Serialize};
use tantivy::Index;
use tantivy::query::{ExistsQuery, InvertedIndexRangeQuery, Query, QueryParser, QueryParserError};
use tantivy::schema::{Field, FieldType, Schema, Term};

use super::{FilterError, MAX_LENGTH, logic, lookalike, prefix_bounds, token};
use crate::store::ImageField;

/// What a column of a JSON field holds, which decides how its values compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ColumnKind {
    /// Words, or `true` and `false`.
    Text,
    /// Whole numbers or fractions.
    Number,
    /// tantivy dates.
    Date,
}

impl fmt::Display for ColumnKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Text => "text",
            Self::Number => "number",
            Self::Date => "date",
        })
    }
}

/// Turns a typed filter into a query on any tantivy index.
#[derive(Clone)]
pub struct FilterParser {
    pub(super) index: Index,
    pub(super) schema: Schema,
    pub(super) tantivy: QueryParser,
    pub(super) file_name_fields: Vec<Field>,
    default_fields: Vec<Field>,
    named_fields: Vec<Field>,
    columns: Vec<(String, Field, ColumnKind)>,
}

/// The field, or the place in a JSON field, that a name stands for.
pub(super) struct FieldPath<'a> {
    /// The name to show in messages.
    pub name: &'a str,
    pub field: Field,
    pub field_type: &'a FieldType,
    /// The name that tantivy knows it by.
    pub full_path: String,
    json_path: &'a str,
    /// `None` for a JSON path that is not a declared column, and for other types of field.
    pub kind: Option<ColumnKind>,
}

impl FilterParser {
    /// A parser that knows every indexed, fast or image field by its name, and looks for bare words in
    /// `default_fields`. For a JSON field that means its [columns](Self::column) of text.
    pub fn for_index(index: &Index, default_fields: Vec<Field>) -> Self {
        let schema = index.schema();
        let named_fields = schema
            .fields()
            .filter(|(_, entry)| {
                entry.is_indexed()
                    || entry.is_fast()
                    || ImageField::open(&schema, entry.name()).is_ok()
            })
            .map(|(field, _)| field)
            .collect();
        Self {
            index: index.clone(),
            tantivy: QueryParser::for_index(index, Vec::new()),
            schema,
            file_name_fields: Vec::new(),
            default_fields,
            named_fields,
            columns: Vec::new(),
        }
    }

    /// Lets filters name these fields only, and any columns.
    #[must_use]
    pub fn only_fields(mut self, fields: Vec<Field>) -> Self {
        self.named_fields = fields;
        self
    }

    /// Matches these text fields as people expect of file names. Letters and digits that touch are
    /// words of their own, so `4822` finds `DSCF4822` and `DSC04822`, and a star may stand for
    /// several words, so `DSC*.jpg` finds `DSC_0042.jpg`.
    ///
    /// A search for a word then reads the field's whole dictionary.
    #[must_use]
    pub fn file_names(mut self, fields: Vec<Field>) -> Self {
        self.file_name_fields = fields;
        self
    }

    /// Lets filters name a key of a JSON field directly: `price:<50` for `attributes.price:<50`.
    #[must_use]
    pub fn column(mut self, json_field: Field, key: impl Into<String>, kind: ColumnKind) -> Self {
        self.columns.push((key.into(), json_field, kind));
        self
    }

    /// Parses a filter. A blank one matches every document.
    pub fn parse(&self, filter: &str) -> Result<Box<dyn Query>, FilterError> {
        if filter.len() > MAX_LENGTH {
            return Err(FilterError::TooLong(filter.len()));
        }
        let mut tokens = token::tokens(filter)?;
        lookalike::settle_words(&mut tokens)?;
        logic::query(self, &tokens)
    }

    pub(super) fn resolve<'a>(&'a self, name: &'a str) -> Result<FieldPath<'a>, FilterError> {
        let fields = || self.named_fields.iter().map(|&field| self.whole(field));
        let known = || fields().chain(self.column_targets());
        let json_path = || {
            let (field, path) = self.schema.find_field(name)?;
            let target = self.within(field, path);
            (self.named_fields.contains(&field) && target.field_type.is_json())
                .then_some(FieldPath { name, ..target })
        };
        known()
            .find(|target| target.name == name)
            .or_else(json_path)
            .or_else(|| known().find(|target| target.name.to_lowercase() == name.to_lowercase()))
            .ok_or_else(|| FilterError::UnknownName {
                name: name.to_owned(),
                known: known().map(|target| target.name.to_owned()).collect(),
            })
    }

    /// Where bare words are looked for.
    pub(super) fn defaults(&self) -> impl Iterator<Item = FieldPath<'_>> {
        let fields = self.default_fields.iter().map(|&field| self.whole(field));
        let columns = self.column_targets().filter(|column| {
            column.kind == Some(ColumnKind::Text) && self.default_fields.contains(&column.field)
        });
        fields
            .filter(|field| !field.field_type.is_json())
            .chain(columns)
    }

    fn column_targets(&self) -> impl Iterator<Item = FieldPath<'_>> {
        self.columns.iter().map(|(key, field, kind)| FieldPath {
            name: key,
            kind: Some(*kind),
            ..self.within(*field, key)
        })
    }

    fn whole(&self, field: Field) -> FieldPath<'_> {
        let entry = self.schema.get_field_entry(field);
        FieldPath {
            name: entry.name(),
            field,
            field_type: entry.field_type(),
            full_path: entry.name().to_owned(),
            json_path: "",
            kind: matches!(entry.field_type(), FieldType::Date(_)).then_some(ColumnKind::Date),
        }
    }

    fn within<'a>(&'a self, field: Field, json_path: &'a str) -> FieldPath<'a> {
        let whole = self.whole(field);
        FieldPath {
            full_path: format!("{}.{json_path}", whole.name),
            json_path,
            ..whole
        }
    }
}

impl FieldPath<'_> {
    /// A term that lacks only its value, if this is a place in a JSON field.
    pub fn json_term(&self) -> Option<Term> {
        let FieldType::JsonObject(options) = self.field_type else {
            return None;
        };
        let dots = options.is_expand_dots_enabled();
        Some(Term::from_field_json_path(self.field, self.json_path, dots))
    }

    /// The documents that have any value here.
    pub fn exists(&self) -> Box<dyn Query> {
        if self.field_type.is_fast() {
            return Box::new(ExistsQuery::new(self.full_path.clone(), true));
        }
        // Every term of the field, or of the JSON path, starts with its empty term.
        let empty = self.json_term().unwrap_or_else(|| self.text_term(""));
        let (lower, upper) = prefix_bounds(&empty);
        Box::new(InvertedIndexRangeQuery::new(lower, upper))
    }

    pub fn text_term(&self, text: &str) -> Term {
        let Some(mut term) = self.json_term() else {
            return Term::from_field_text(self.field, text);
        };
        term.append_type_and_str(text);
        term
    }

    pub fn holds_numbers(&self) -> bool {
        let is_numeric = matches!(
            self.field_type,
            FieldType::U64(_) | FieldType::I64(_) | FieldType::F64(_)
        );
        is_numeric || self.kind == Some(ColumnKind::Number)
    }

    /// The name of the tokenizer, if this holds text.
    pub fn tokenizer(&self) -> &str {
        let indexing = match self.field_type {
            FieldType::Str(options) => options.get_indexing_options(),
            FieldType::JsonObject(options) => options.get_text_indexing_options(),
            _ => None,
        };
        indexing.map_or("", |indexing| indexing.tokenizer())
    }

    pub fn refused(&self, cause: QueryParserError) -> FilterError {
        let name = self.name.to_owned();
        FilterError::Refused { name, cause }
    }

    pub fn wrong_kind(&self, value: &str, expected: &'static str) -> FilterError {
        FilterError::WrongKind {
            name: self.name.to_owned(),
            value: value.to_owned(),
            expected,
        }
    }
}
