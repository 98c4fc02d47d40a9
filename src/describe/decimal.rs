//! For `#[serde(with)]`: floats, or arrays of them, stored as strings.
//!
//! tantivy compares schemas after a trip through JSON, from which a float may not come back equal.
//! People may still type a plain number.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::Value;

pub(crate) fn serialize<S: Serializer>(
    floats: &impl Serialize,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let value = serde_json::to_value(floats).map_err(ser::Error::custom)?;
    map_leaves(value, &|leaf| {
        leaf.as_f64().map(|float| (float as f32).to_string().into())
    })
    .serialize(serializer)
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>, T: de::DeserializeOwned>(
    deserializer: D,
) -> Result<T, D::Error> {
    let value = Value::deserialize(deserializer)?;
    let value = map_leaves(value, &|leaf| {
        leaf.as_str()?.parse::<f32>().ok().map(Value::from)
    });
    T::deserialize(value).map_err(de::Error::custom)
}

fn map_leaves(value: Value, change: &impl Fn(&Value) -> Option<Value>) -> Value {
    match value {
        Value::Array(items) => items
            .into_iter()
            .map(|item| map_leaves(item, change))
            .collect(),
        leaf => change(&leaf).unwrap_or(leaf),
    }
}

/// For `#[schemars(with)]`: a number, typed as one or stored as a string.
#[cfg(feature = "schema")]
#[derive(schemars::JsonSchema)]
#[serde(untagged)]
#[allow(dead_code, reason = "only its schema is used")]
pub(crate) enum Decimal {
    Typed(f32),
    Stored(String),
}
