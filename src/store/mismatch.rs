//! Comparing the schema that an application gives with the one that its index has.

use tantivy::TantivyError;
use tantivy::schema::{FieldEntry, Schema};

use super::declaration::{self, Declaration, is_image};

/// Whether two entries declare one field. Image fields need only have the same signatures: where a
/// model is found, the format and whether the field is stored are as the index has them.
pub(super) fn is_same(one: &FieldEntry, other: &FieldEntry) -> bool {
    let kinds = (declaration::kind(one), declaration::kind(other));
    one == other || one.name() == other.name() && matches!(kinds, (Ok(a), Ok(b)) if a == b)
}

/// Whether `migrate` can turn the field `old`, or none, into `new`.
pub(super) fn can_migrate(old: Option<&FieldEntry>, new: Option<&FieldEntry>) -> bool {
    match (old, new) {
        (_, None) => false,
        (None, Some(new)) => is_image(new),
        (Some(old), Some(new)) => {
            old == new || old.name() == new.name() && is_image(old) && is_image(new)
        }
    }
}

/// Fails with the first field, taken by id, that `fits` refuses, and with the way on.
pub(super) fn check(
    existing: &Schema,
    given: &Schema,
    fits: impl Fn(Option<&FieldEntry>, Option<&FieldEntry>) -> bool,
) -> tantivy::Result<()> {
    let entries = |schema| Vec::from_iter(Schema::fields(schema).map(|(_, entry)| entry));
    let (old, new) = (entries(existing), entries(given));
    let ids = 0..old.len().max(new.len());
    let mut pairs = ids.map(|id| (old.get(id).copied(), new.get(id).copied()));
    let Some((old, new)) = pairs.find(|&(old, new)| !fits(old, new)) else {
        return Ok(());
    };
    let way_on = match (old, new) {
        _ if can_migrate(old, new) => "`tantivy_likeness::store::migrate` makes a copy that fits",
        (Some(_), Some(new)) if is_image(new) && existing.get_field(new.name()).is_err() => {
            "add the image field after all the others, and call `tantivy_likeness::store::migrate`"
        }
        _ => "give the index's own schema, or index the documents again in a new directory",
    };
    Err(TantivyError::SchemaError(format!(
        "the schema does not match the index: {}; {way_on}",
        difference(old, new)
    )))
}

fn difference(old: Option<&FieldEntry>, new: Option<&FieldEntry>) -> String {
    let name = |entry: Option<&FieldEntry>| entry.map_or("", FieldEntry::name).to_owned();
    let descriptor = |entry: Option<&FieldEntry>| {
        let declaration = Declaration::of(entry?).ok()?;
        Some(declaration.descriptor("").ok()?.to_string())
    };
    let descriptors = descriptor(old).zip(descriptor(new));
    match (name(old), name(new), descriptors) {
        (old, new, _) if old.is_empty() => format!("the index has no field `{new}`"),
        (old, new, _) if new.is_empty() => format!("the schema lacks the field `{old}`"),
        (old, new, _) if old != new => {
            format!("the schema has `{new}` where the index has `{old}`")
        }
        (name, _, Some((old, new))) if old != new => {
            format!("`{name}` was described by {old}, not by {new}")
        }
        (name, _, Some((old, _))) => format!("`{name}` was described by {old} with other settings"),
        (name, _, None) => format!("`{name}` has another type or other options"),
    }
}
