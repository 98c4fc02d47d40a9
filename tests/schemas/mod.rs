//! Keeps `schema/` in step with the types that become JSON. Those are private, so the unit tests of
//! the server and of the program include this file.

use std::path::Path;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

/// Asserts that `schema/NAME.json` describes how a `T` is written.
pub fn assert_output<T: JsonSchema>(name: &str) {
    let settings = SchemaSettings::default().for_serialize();
    assert_stored(name, &settings.into_generator().into_root_schema_for::<T>());
}

/// Asserts that `schema/NAME.json` is `schema`. With `UPDATE_SCHEMAS` set, it writes that first.
pub fn assert_stored(name: &str, schema: &Schema) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("schema/{name}.json"));
    if std::env::var_os("UPDATE_SCHEMAS").is_some() {
        std::fs::write(&path, serde_json::to_string_pretty(schema).unwrap() + "\n").unwrap();
    }
    let stored: Schema = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    assert!(
        stored == *schema,
        "{name}.json is stale; run this with UPDATE_SCHEMAS=1"
    );
}
