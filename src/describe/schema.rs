//! The JSON Schema of a descriptor: one alternative for each name, with that one's settings.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::json;

use super::classic::ClassicSettings;
use super::own::OwnSettings;
use super::standard::StandardSettings;
use super::{Descriptor, Settings};

impl JsonSchema for Descriptor {
    fn schema_name() -> Cow<'static, str> {
        "Descriptor".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let alternatives = [
            named::<StandardSettings>(generator),
            named::<ClassicSettings>(generator),
            #[cfg(feature = "neural")]
            named::<super::neural::MobilenetSettings>(generator),
            #[cfg(feature = "neural")]
            named::<super::neural::OnnxSettings>(generator),
            named::<OwnSettings>(generator),
        ];
        json_schema!({ "oneOf": alternatives })
    }
}

fn named<S: Settings + JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
    let mut schema = S::json_schema(generator);
    let object = schema.ensure_object();
    let required = object.entry("required").or_insert(json!([]));
    required
        .as_array_mut()
        .into_iter()
        .for_each(|keys| keys.push("name".into()));
    let properties = object.entry("properties").or_insert(json!({}));
    properties["name"] = json!({ "const": S::NAME });
    properties["version"] = json!({ "const": S::VERSION });
    properties["global_features"] = json!({
        "description": "Whether to keep what fusion and the search for duplicates need.",
        "type": "boolean",
        "default": true,
    });
    properties["thumbnail"] = json!({
        "description": "Whether to keep what the search for duplicates needs, if not as `global_features` says.",
        "type": "boolean",
    });
    schema
}
