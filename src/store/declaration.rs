//! How an image field appears in a schema.
//!
//! tantivy neither stores a field of a custom type nor notices when its plugin is missing, and both
//! lose images in silence. So by default an image field is a stored text field, with a fast-field
//! tokenizer that only this crate registers. Every document that is read back then has its images, and
//! a writer without the plugin fails with the tokenizer's name. That name is also the only free text
//! in a field's options, so the settings follow in it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tantivy::Index;
use tantivy::schema::{CustomOptions, Field, FieldEntry, FieldType, STORED, Schema};
use tantivy::tokenizer::{PreTokenizedStream, PreTokenizedString, Token, Tokenizer};

use super::{FORMAT, error};
use crate::describe::Descriptor;
use crate::signature::Kind;

/// The custom type of a field that is not stored.
const TYPE_NAME: &str = "likeness";

/// How the name of a stored field's tokenizer starts. It is part of the format.
const TOKENIZER: &str =
    "of an image field: create and open this index with tantivy_likeness::store ";

/// The one value that an image leaves in its field's fast column, where `ExistsQuery` finds it.
pub(super) const PRESENT: &str = "image";

#[derive(Serialize, Deserialize)]
pub(super) struct Declaration {
    format: u32,
    /// Format 1 leaves it to the descriptor's code.
    pub kind: Option<Kind>,
    descriptor: Value,
}

impl Declaration {
    pub fn new(descriptor: &Descriptor) -> Self {
        Self {
            format: FORMAT,
            kind: Some(*descriptor.kind()),
            descriptor: serde_json::json!(descriptor),
        }
    }

    pub fn of(entry: &FieldEntry) -> tantivy::Result<Self> {
        let unusable = |cause: &dyn std::fmt::Display| error::in_field(entry.name(), cause);
        let settings = match entry.field_type() {
            FieldType::Custom(options) if is_image(entry) => options.params().clone(),
            _ => {
                let name = tokenizer(entry).ok_or_else(|| unusable(&"it is not an image field"))?;
                serde_json::from_str(&name[TOKENIZER.len()..]).map_err(|cause| unusable(&cause))?
            }
        };
        match settings["format"].as_u64() {
            Some(format) if format > FORMAT.into() => Err(error::newer_format(format)),
            _ => Self::deserialize(settings).map_err(|cause| unusable(&cause)),
        }
    }

    /// The descriptor of the field `name`. It lacks its code if this build does.
    pub fn descriptor(&self, name: &str) -> tantivy::Result<Descriptor> {
        Descriptor::stored(&self.descriptor, self.kind)
            .map_err(|cause| error::in_field(name, cause))
    }

    /// A declaration of format 1 as format 2 has it.
    pub fn upgraded(self, kind: Kind) -> Self {
        Self {
            format: FORMAT,
            kind: Some(kind),
            ..self
        }
    }

    pub fn stored(&self, name: &str) -> FieldEntry {
        let tokenizer = format!("{TOKENIZER}{}", serde_json::json!(self));
        let options = tantivy::schema::TextOptions::from(STORED).set_fast(tokenizer);
        FieldEntry::new_text(name.to_owned(), options)
    }

    pub fn unstored(&self, name: &str) -> FieldEntry {
        let options = CustomOptions::new(TYPE_NAME, serde_json::json!(self));
        FieldEntry::new_custom(name.to_owned(), options)
    }
}

pub(super) fn is_image(entry: &FieldEntry) -> bool {
    match entry.field_type() {
        FieldType::Custom(options) => options.type_name() == TYPE_NAME,
        _ => tokenizer(entry).is_some(),
    }
}

pub(super) fn image_fields(schema: &Schema) -> impl Iterator<Item = (Field, &FieldEntry)> {
    schema.fields().filter(|(_, entry)| is_image(entry))
}

/// The kind of an image field's signatures.
pub(super) fn kind(entry: &FieldEntry) -> tantivy::Result<Kind> {
    let declaration = Declaration::of(entry)?;
    match declaration.kind {
        Some(kind) => Ok(kind),
        None => Ok(*declaration.descriptor(entry.name())?.kind()),
    }
}

fn tokenizer(entry: &FieldEntry) -> Option<&str> {
    let FieldType::Str(options) = entry.field_type() else {
        return None;
    };
    (options.get_fast_field_tokenizer_name()).filter(|name| name.starts_with(TOKENIZER))
}

/// Lets the writers of `index` take images.
pub(super) fn register_tokenizers(index: &Index) {
    for name in (index.schema().fields()).filter_map(|(_, entry)| tokenizer(entry)) {
        index.fast_field_tokenizer().register(name, Presence);
    }
}

#[derive(Clone)]
struct Presence;

impl Tokenizer for Presence {
    type TokenStream<'a> = PreTokenizedStream;

    fn token_stream(&mut self, _image: &str) -> PreTokenizedStream {
        PreTokenizedStream::from(PreTokenizedString {
            text: String::new(),
            tokens: vec![Token {
                text: PRESENT.to_owned(),
                ..Token::default()
            }],
        })
    }
}
