//! JSON Lines, or one JSON array of objects.

use std::cell::Cell;
use std::{fmt, io};

use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserializer as _, MapAccess, SeqAccess, Visitor};
use serde_json::{Deserializer, Map, Value};

use super::error::{MAX_COLUMNS, TableError};
use super::lines::Stream;

/// Whether one of the first lines opens an object. Any comment before it is then named as the fault.
pub(super) fn is_likely(text: &str) -> bool {
    let opens_object = |line: &str| line.starts_with("{\"");
    text.trim_start_matches('[').trim_start().starts_with('{')
        || text.lines().take(3).any(opens_object)
}

/// Gives `visit` the line and the cells of each object, in the order of `headings`, which it extends.
pub(super) fn read(
    lines: impl Iterator<Item = Result<String, TableError>>,
    headings: &mut Vec<String>,
    mut visit: impl FnMut(usize, Vec<Value>) -> Result<(), TableError>,
) -> Result<(), TableError> {
    let line = Cell::new(1);
    let mut parser = Deserializer::from_reader(Counting(Stream::new(lines), &line));
    let mut refusal = None;
    let mut accept = |value| {
        let mut cells = Vec::new();
        let outcome = match value {
            Value::Object(object) => flatten("", object, headings, &mut cells),
            _ => Err(TableError::NotAnObject(line.get())),
        };
        refusal = outcome.and_then(|()| visit(line.get(), cells)).err();
        refusal.is_none()
    };
    let error = loop {
        let read = match parser.end() {
            Ok(()) => return Ok(()),
            Err(error) if error.is_io() => Err(error),
            Err(_) => (&mut parser).deserialize_any(Objects(&mut accept)),
        };
        if let Err(error) = read {
            break error;
        }
    };
    Err(refusal.unwrap_or_else(|| match error.is_io() {
        true => io::Error::from(error).into(),
        false => TableError::Json(error),
    }))
}

/// Counts the lines that the parser has read, which it does a byte at a time.
struct Counting<'a, R>(R, &'a Cell<usize>);

impl<R: io::Read> io::Read for Counting<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        let breaks = buffer[..length].iter().filter(|&&byte| byte == b'\n');
        self.1.set(self.1.get() + breaks.count());
        Ok(length)
    }
}

/// Hands over one object, or those of an array in turn, for as long as they are accepted.
struct Objects<F>(F);

impl<F: FnMut(Value) -> bool> Objects<F> {
    fn give<E: de::Error>(&mut self, value: Value) -> Result<(), E> {
        (self.0)(value)
            .then_some(())
            .ok_or_else(|| E::custom("refused"))
    }
}

impl<'de, F: FnMut(Value) -> bool> Visitor<'de> for Objects<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("one object for each picture")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, map: A) -> Result<(), A::Error> {
        self.give(Value::deserialize(MapAccessDeserializer::new(map))?)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            self.give(item)?;
        }
        Ok(())
    }
}

/// `{"size": {"eu": 42}}` is the column `size eu`. The parser bounds the depth.
fn flatten(
    prefix: &str,
    object: Map<String, Value>,
    headings: &mut Vec<String>,
    cells: &mut Vec<Value>,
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
                cells.resize(cells.len().max(column + 1), Value::Null);
                cells[column] = value;
            }
        }
    }
    Ok(())
}
