//! The library's schema. The constants name its `u64` fast fields.

use std::path::Path;

use serde_json::Value;
use tantivy::query::{Query, TermQuery};
use tantivy::schema::{
    DateOptions, FAST, Field, INDEXED, IndexRecordOption, JsonObjectOptions, OwnedValue, STORED,
    Schema, TextFieldIndexing, TextOptions,
};
use tantivy::{Searcher, TantivyDocument, Term};
use xxhash_rust::xxh3::xxh3_64;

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
pub(super) const CHANGED: &str = "changed";
pub(super) const INODE: &str = "inode";
pub(super) const ARRIVED: &str = "arrived";
/// A hash of the name of each descriptor that has not described the photo.
pub(super) const LACKS: &str = "lacks";

/// The one image field of format 1. Later ones have `_` and their descriptor's name after this.
const IMAGE: &str = "image";

/// A photo's signature from each of the library's descriptors, if it has one yet.
pub(super) type Signatures = Vec<Option<Signature>>;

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
///
/// A library with another schema is still searched, and is rebuilt when it is next written to. A new
/// field goes just before the image fields, so that a query stays good across that rebuild.
pub(super) fn schema(descriptors: &[(String, Descriptor)]) -> Schema {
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
    schema.add_json_field("columns", json.set_fast("raw"));
    schema.add_i64_field(CHANGED, FAST);
    for name in [INODE, ARRIVED] {
        schema.add_u64_field(name, FAST);
    }
    schema.add_u64_field(LACKS, INDEXED | FAST);
    for (name, descriptor) in descriptors {
        ImageField::add_unstored(&mut schema, &format!("{IMAGE}_{name}"), descriptor.clone());
    }
    schema.build()
}

/// One of the ways in which a library describes its photos.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NamedField {
    /// What [`Search::by`](super::Search::by) calls it. That is the descriptor's name, or
    /// `standard-2` for the second version or setting of `standard`.
    pub name: String,
    /// The field that holds its signatures.
    pub field: ImageField,
}

impl NamedField {
    /// The same with the code of `descriptor`, if that makes this field's signatures.
    pub(super) fn with(&self, descriptor: &Descriptor) -> Option<Self> {
        let field = self.field.clone().with_descriptor(descriptor.clone());
        let name = self.name.clone();
        field.ok().map(|field| Self { name, field })
    }

    pub(super) fn parts(&self) -> (String, Descriptor) {
        (self.name.clone(), self.field.descriptor().clone())
    }
}

#[derive(Clone)]
pub(super) struct Fields {
    /// There is at least one.
    pub images: Vec<NamedField>,
    pub record: Field,
    pub id: Field,
    pub content: Field,
    pub location: Field,
    pub columns: Field,
    pub text: Vec<Field>,
    pub filters: Vec<Field>,
    pub schema: Schema,
}

impl Fields {
    pub fn open(path: &Path, schema: &Schema) -> Result<Self, LibraryError> {
        let foreign = || LibraryError::damaged(path, "its schema is not a library's");
        let mut images = Vec::new();
        for (_, entry) in schema.fields() {
            let Some(suffix) = entry.name().strip_prefix(IMAGE) else {
                continue;
            };
            let field = ImageField::open(schema, entry.name());
            let field = field.map_err(|cause| LibraryError::index(path, cause))?;
            let name = suffix.strip_prefix('_');
            let name = name.unwrap_or(field.descriptor().name()).to_owned();
            images.push(NamedField { name, field });
        }
        if images.is_empty() {
            return Err(foreign());
        }
        let field = |name: &str| schema.get_field(name).map_err(|_| foreign());
        let all = |names: &[&str]| names.iter().copied().map(field).collect::<Result<_, _>>();
        Ok(Self {
            images,
            record: field("record")?,
            id: field(ID)?,
            content: field(CONTENT)?,
            location: field(LOCATION)?,
            columns: field("columns")?,
            text: all(&TEXT)?,
            filters: all(&FILTERS)?,
            schema: schema.clone(),
        })
    }

    /// Whether this release would make the same schema. Only then can documents be written.
    pub fn is_current(&self) -> bool {
        let (today, mut stored) = (schema(&[]), self.schema.fields());
        today.fields().all(|field| Some(field) == stored.next())
    }

    /// Gives the code of `descriptor` to the field that has its signatures, and names that field.
    pub fn adopt(&mut self, descriptor: &Descriptor) -> Option<String> {
        self.images.iter_mut().find_map(|image| {
            *image = image.with(descriptor)?;
            Some(image.name.clone())
        })
    }

    pub fn count_lacking(&self, searcher: &Searcher, image: &NamedField) -> tantivy::Result<u64> {
        // In format 1 every photo has its one signature.
        let Ok(lacks) = self.schema.get_field(LACKS) else {
            return Ok(0);
        };
        let term = Term::from_field_u64(lacks, xxh3_64(image.name.as_bytes()));
        Ok(TermQuery::new(term, IndexRecordOption::Basic).count(searcher)? as u64)
    }

    pub fn document(
        &self,
        record: &Record,
        signatures: &[Option<Signature>],
    ) -> Result<TantivyDocument, LibraryError> {
        let field = |name| field(&self.schema, name);
        let (caption, columns) = record.labels();
        let mut doc = TantivyDocument::new();
        let json = serde_json::to_string(record).expect("a record has no map with odd keys");
        doc.add_text(self.record, &json);
        doc.add_text(self.record, super::seal::of(&json, signatures));
        doc.add_bytes(self.location, record.location.bytes());
        doc.add_i64(field(MODIFIED), record.stamp.modified);
        doc.add_i64(field(CHANGED), record.stamp.changed);
        let numbers = [
            (INODE, record.inode),
            (ARRIVED, record.arrived),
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
        for (place, image) in self.images.iter().enumerate() {
            match signatures.get(place) {
                Some(Some(signature)) => image.field.put(&mut doc, signature)?,
                _ => doc.add_u64(field(LACKS), xxh3_64(image.name.as_bytes())),
            }
        }
        Ok(doc)
    }
}

fn field(schema: &Schema, name: &str) -> Field {
    let field = schema.get_field(name);
    field.expect("the schema is the library's own")
}

/// A code such as `0012` or `1.10` is a number too, for comparisons, and an ISO date is a date.
fn searchable(cell: Value) -> OwnedValue {
    match cell {
        Value::Array(cells) => OwnedValue::Array(cells.into_iter().map(searchable).collect()),
        Value::String(text) => {
            let is_plain = text
                .bytes()
                .all(|byte| byte.is_ascii_digit() || byte == b'.');
            let fraction = text
                .parse()
                .ok()
                .filter(|n: &f64| is_plain && text.contains('.') && n.is_finite());
            let number = (text.parse().ok().map(OwnedValue::I64)).or(fraction.map(OwnedValue::F64));
            let date = Period::parse(&text).map(|period| OwnedValue::Date(period.start()));
            let readings = number.or(date).into_iter();
            OwnedValue::Array(readings.chain([OwnedValue::Str(text)]).collect())
        }
        other => other.into(),
    }
}
