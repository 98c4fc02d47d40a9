//! JSON Lines, or one JSON array of objects.

use serde_json::{Deserializer, Map, Value};

use super::{Line, MAX_COLUMNS, Sheet, TableError};

/// Whether one of the first lines opens an object. Any comment before it is then named as the fault.
pub(super) fn is_likely(text: &str) -> bool {
    let opens_object = |line: &str| line.starts_with("{\"");
    text.trim_start_matches('[').trim_start().starts_with('{')
        || text.lines().take(3).any(opens_object)
}

pub(super) fn read(text: &str) -> Result<Sheet, TableError> {
    let mut sheet = Sheet {
        headings: Vec::new(),
        lines: Vec::new(),
        has_semicolons: false,
    };
    let mut values = Deserializer::from_str(text).into_iter::<Value>();
    let (mut number, mut counted) = (1, 0);
    loop {
        let start = text.len() - text[values.byte_offset()..].trim_start().len();
        number += text[counted..start].matches('\n').count();
        counted = start;
        let objects = match values.next().transpose().map_err(TableError::Json)? {
            None => return Ok(sheet),
            Some(Value::Array(objects)) => objects,
            Some(object) => vec![object],
        };
        for object in objects {
            let Value::Object(object) = object else {
                return Err(TableError::NotAnObject(number));
            };
            let mut cells = Vec::new();
            flatten("", object, &mut sheet.headings, &mut cells)?;
            sheet.lines.push(Line { number, cells });
        }
    }
}

/// `{"size": {"eu": 42}}` is the column `size eu`. The parser bounds the depth.
fn flatten(
    prefix: &str,
    object: Map<String, Value>,
    headings: &mut Vec<String>,
    cells: &mut Vec<(usize, Value)>,
) -> Result<(), TableError> {
    for (key, value) in object {
        let heading = format!("{prefix}{}", String::from_iter(key.trim().chars().take(64)));
        match value {
            Value::Null => {}
            Value::String(text) if text.trim().is_empty() => {}
            Value::Object(inner) => flatten(&format!("{heading} "), inner, headings, cells)?,
            value => {
                let is_same = |known: &String| known.eq_ignore_ascii_case(&heading);
                let column = headings.iter().position(is_same).unwrap_or(headings.len());
                if column == MAX_COLUMNS {
                    return Err(TableError::TooManyColumns);
                } else if column == headings.len() {
                    headings.push(heading);
                }
                cells.push((column, value));
            }
        }
    }
    Ok(())
}
