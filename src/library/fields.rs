//! The library's schema. The constants name its `u64` fast fields.

use std::path::Path;

use serde_json::Value;
use tantivy::TantivyDocument;
use tantivy::schema::{
    DateOptions, FAST, Field, INDEXED, IndexRecordOption, JsonObjectOptions, OwnedValue, STORED,
    Schema, TextFieldIndexing, TextOptions,
};

use super::LibraryError;
use super::record::Record;
use super::words::{WHOLE, WORDS};
use crate::describe::Descriptor;
use crate::filter::Period;
use crate::signature::Signature;
use crate::store::ImageField;

/// [`Photo::id`](super::Photo::id), a hash of the path. It is indexed too.
pub const ID: &str = "id";
/// A hash of the file's bytes. It is indexed too.
pub const CONTENT: &str = "content";
/// The file's length in bytes.
pub const SIZE: &str = "size";
/// The upright picture's width in pixels.
pub const WIDTH: &str = "width";
/// The upright picture's height in pixels.
pub const HEIGHT: &str = "height";

pub(super) const LOCATION: &str = "location";
pub(super) const VOLUME: &str = "volume";
pub(super) const MODIFIED: &str = "modified";
pub(super) const SURROUNDINGS: &str = "surroundings";
pub(super) const ROWS: &str = "rows";
pub(super) const KEYWORD: &str = "keyword";
const IMAGE: &str = "image";

/// The fields that bare words search.
pub(super) const TEXT: [&str; 6] = [
    "keywords",
    "title",
    "description",
    "creator",
    "folder",
    "name",
];

/// The other fields that a filter can name.
pub(super) const FILTERS: [&str; 5] = [KEYWORD, "rating", "taken", WIDTH, HEIGHT];

/// The names that a filter can use in every library.
pub fn names() -> impl Iterator<Item = &'static str> {
    TEXT.into_iter().chain(FILTERS)
}

/// Only `record` is stored. Every other field is derived from it, and is there to be searched.
pub(super) fn schema(descriptor: Descriptor) -> Schema {
    let words = TextFieldIndexing::default()
        .set_tokenizer(WORDS)
        .set_index_option(IndexRecordOption::WithFreqsAndPositions);
    let whole = TextFieldIndexing::default().set_tokenizer(WHOLE);
    let whole = TextOptions::default().set_indexing_options(whole.set_fieldnorms(false));
    let json = JsonObjectOptions::default().set_indexing_options(words.clone());

    let mut schema = Schema::builder();
    schema.add_text_field("record", STORED);
    schema.add_bytes_field(LOCATION, FAST);
    for name in [ID, CONTENT] {
        schema.add_u64_field(name, INDEXED | FAST);
    }
    for name in [VOLUME, SIZE, SURROUNDINGS, ROWS, WIDTH, HEIGHT] {
        schema.add_u64_field(name, FAST);
    }
    schema.add_i64_field(MODIFIED, FAST);
    for name in TEXT {
        schema.add_text_field(
            name,
            TextOptions::default().set_indexing_options(words.clone()),
        );
    }
    schema.add_text_field(KEYWORD, whole.set_fast("raw"));
    schema.add_f64_field("rating", FAST);
    schema.add_date_field("taken", DateOptions::from(FAST));
    schema.add_json_field("columns", json.clone().set_fast("raw"));
    // A schema cannot grow, so this is kept empty for whatever a later release reads from photos.
    schema.add_json_field("spare", json.set_fast("raw"));
    ImageField::add_unstored(&mut schema, IMAGE, descriptor);
    schema.build()
}

pub(super) struct Fields {
    pub image: ImageField,
    pub record: Field,
    pub id: Field,
    pub location: Field,
    pub columns: Field,
    pub text: Vec<Field>,
    pub filters: Vec<Field>,
    schema: Schema,
}

impl Fields {
    pub fn open(path: &Path, stored: &Schema) -> Result<Self, LibraryError> {
        let image = ImageField::open(stored, IMAGE);
        let image = image.map_err(|cause| LibraryError::index(path, cause))?;
        let expected = schema(image.descriptor().clone());
        let is_alike = |((_, a), (_, b)): ((Field, &tantivy::schema::FieldEntry), (Field, _))| {
            a == b || a.name() == IMAGE
        };
        if stored.num_fields() != expected.num_fields()
            || !stored.fields().zip(expected.fields()).all(is_alike)
        {
            return Err(LibraryError::damaged(path, "its schema is not a library's"));
        }
        let field = |name| field(&expected, name);
        Ok(Self {
            image,
            record: field("record"),
            id: field(ID),
            location: field(LOCATION),
            columns: field("columns"),
            text: TEXT.map(field).into(),
            filters: FILTERS.map(field).into(),
            schema: expected.clone(),
        })
    }

    pub fn document(
        &self,
        record: &Record,
        signature: &Signature,
    ) -> Result<TantivyDocument, LibraryError> {
        let field = |name| field(&self.schema, name);
        let (caption, columns) = record.labels();
        let mut doc = TantivyDocument::new();
        let json = serde_json::to_string(record).expect("a record has no map with odd keys");
        doc.add_text(self.record, json);
        doc.add_bytes(self.location, record.location.bytes());
        doc.add_i64(field(MODIFIED), record.stamp.modified);
        let numbers = [
            (ID, record.id()),
            (CONTENT, record.content),
            (VOLUME, record.volume),
            (SIZE, record.stamp.size),
            (SURROUNDINGS, record.surroundings),
            (WIDTH, record.width.into()),
            (HEIGHT, record.height.into()),
        ];
        let marks = record.rows.iter().map(|row| (ROWS, row.mark()));
        for (name, number) in numbers.into_iter().chain(marks) {
            doc.add_u64(field(name), number);
        }
        for keyword in &caption.keywords {
            doc.add_text(field("keywords"), keyword);
            doc.add_text(field(KEYWORD), keyword.to_lowercase());
        }
        let name = String::from_utf8_lossy(record.location.name());
        let texts = [
            ("title", caption.title.as_deref()),
            ("description", caption.description.as_deref()),
            ("creator", caption.creator.as_deref()),
            ("folder", Some(&record.folder)),
            ("name", Some(&name)),
        ];
        for (name, text) in texts {
            text.inspect(|text| doc.add_text(field(name), text));
        }
        if let Some(rating) = caption.rating {
            doc.add_f64(field("rating"), rating);
        }
        if let Some(taken) = caption.taken.as_deref().and_then(Period::parse) {
            doc.add_date(field("taken"), taken.start());
        }
        if !columns.is_empty() {
            let columns = columns
                .into_iter()
                .map(|(name, cell)| (name, searchable(cell)));
            doc.add_object(self.columns, columns.collect());
        }
        self.image.put(&mut doc, signature)?;
        Ok(doc)
    }
}

fn field(schema: &Schema, name: &str) -> Field {
    let field = schema.get_field(name);
    field.expect("the schema is the library's own")
}

/// A code such as `0012` is a number too, for comparisons, and an ISO date is a date.
fn searchable(cell: Value) -> OwnedValue {
    match cell {
        Value::Array(cells) => OwnedValue::Array(cells.into_iter().map(searchable).collect()),
        Value::String(text) => {
            let number = text.parse().ok().map(OwnedValue::I64);
            let date = Period::parse(&text).map(|period| OwnedValue::Date(period.start()));
            let readings = number.or(date).into_iter();
            OwnedValue::Array(readings.chain([OwnedValue::Str(text)]).collect())
        }
        other => other.into(),
    }
}
