//! Large libraries for benchmarks, made without describing a picture.

use std::path::PathBuf;

use super::caption::Caption;
use super::location::Location;
use super::record::Record;
use super::writer::Writer;
use super::{Library, LibraryError};
use crate::signature::Signature;

impl Library {
    /// Adds photos from their paths, keywords and ready signatures of the first descriptor,
    /// with no files behind them. The
    /// paths must be absolute, distinct and new.
    pub fn fill(
        &self,
        photos: impl IntoIterator<Item = (PathBuf, Vec<String>, Signature)>,
    ) -> Result<(), LibraryError> {
        let mut writer = Writer::new(self)?;
        for (path, keywords, signature) in photos {
            let mut record = Record::blank(Location::new(&path));
            record.content = record.id();
            (record.width, record.height) = (384, 256);
            record.embedded = Caption {
                keywords,
                ..Caption::default()
            };
            writer.add(&record, &[Some(signature)])?;
        }
        writer.finish()
    }
}
