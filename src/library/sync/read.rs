//! Turns one file into a record and a signature, reading no more than it must.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use tantivy::Searcher;

use super::drives::Drives;
use super::moves::ByContent;
use super::plan::{Job, Prior};
use super::walk::File;
use crate::describe::DescriptorError;
use crate::library::caption::Caption;
use crate::library::entries::Entry;
use crate::library::record::{self, Record};
use crate::library::skipped::Failure;
use crate::library::{Library, LibraryError, Skipped};
use crate::picture::{FileBytes, PictureError, PictureErrorKind, READY_AREA, is_stray};
use crate::signature::Signature;

pub(super) enum Outcome {
    Photo(Box<Reading>),
    /// Its content is at fault, so it will fail again until it changes.
    Failed(Failure),
    /// It could not be read this time.
    Unreadable(Skipped),
}

pub(super) struct Reading {
    pub record: Record,
    pub signature: Signature,
    pub is_described: bool,
    /// Whether the record is the same as its entry's.
    pub is_unchanged: bool,
    pub bad_sidecars: Vec<Skipped>,
}

pub(super) struct Reader<'a> {
    pub library: &'a Library,
    pub searcher: &'a Searcher,
    pub entries: &'a [Entry],
    pub by_content: &'a ByContent,
    pub drives: &'a Drives,
}

/// A file's bytes and their hash.
pub(super) fn content(path: &Path) -> Result<(FileBytes, u64), PictureError> {
    let bytes = FileBytes::read(path)?;
    let hash = record::content(&bytes);
    Ok((bytes, hash))
}

impl Reader<'_> {
    pub fn read(&self, job: &Job) -> Result<Outcome, LibraryError> {
        let file = job.file;
        let failed = |reason: String, format: Option<&str>| Failure {
            stamp: file.stamp,
            reason: Some(reason),
            format: format.map(str::to_owned),
        };
        let error = match self.photo(job) {
            Ok(reading) => return Ok(Outcome::Photo(Box::new(reading))),
            Err(LibraryError::Descriptor(DescriptorError::Picture(error))) => error,
            Err(LibraryError::Descriptor(DescriptorError::Signature(error))) => {
                return Ok(Outcome::Failed(failed(error.to_string(), None)));
            }
            Err(error) => return Err(error),
        };
        let reason = error.kind().to_string();
        // Installing one of libheif's plugins changes neither the file nor this build.
        let may_mend = match error.kind() {
            PictureErrorKind::Unsupported {
                format: "HEIC" | "AVIF",
                ..
            } => cfg!(feature = "heif"),
            kind => matches!(kind, PictureErrorKind::Io(_)),
        };
        Ok(match error.kind() {
            _ if may_mend => Outcome::Unreadable(Skipped {
                path: file.location.to_path(),
                reason,
            }),
            PictureErrorKind::Unsupported { format, .. } => {
                Outcome::Failed(failed(reason, Some(format)))
            }
            _ if is_stray(&file.location.path(), &error) => Outcome::Failed(Failure {
                reason: None,
                ..failed(reason, None)
            }),
            _ => Outcome::Failed(failed(reason, None)),
        })
    }

    fn photo(&self, &Job { file, prior }: &Job) -> Result<Reading, LibraryError> {
        let own = match prior {
            Prior::Own(own) => Some(&self.entries[own]),
            _ => None,
        };
        let before = own
            .map(|own| self.library.record(self.searcher, own.address))
            .transpose()?;
        let mut record = before
            .clone()
            .unwrap_or_else(|| Record::blank(file.location.clone()));
        let (signature, is_described) = match own.filter(|own| own.stamp == file.stamp) {
            Some(own) => (self.library.signature(self.searcher, own.address)?, false),
            None => self.picture(file, &mut record)?,
        };
        let folders = self.drives.folders_of(&file.location);
        record.location = file.location.clone();
        record.volume = self.drives.volume_at(&file.location);
        record.stamp = file.stamp;
        record.folder = String::from_utf8_lossy(folders).into_owned();
        record.surroundings = file.surroundings(folders);
        let bad_sidecars = read_sidecars(file, &mut record);
        Ok(Reading {
            is_unchanged: before.is_some_and(|before| before == record),
            record,
            signature,
            is_described,
            bad_sidecars,
        })
    }

    /// Fills in what the file's bytes give, and says whether the picture had to be described.
    fn picture(&self, file: &File, record: &mut Record) -> Result<(Signature, bool), LibraryError> {
        let (bytes, hash) = content(&file.location.path()).map_err(DescriptorError::from)?;
        record.content = hash;
        let mut alike = self
            .by_content
            .entries(hash)
            .map(|entry| &self.entries[entry]);
        if let Some(known) = alike.find(|known| known.stamp.size == bytes.len() as u64) {
            let twin = self.library.record(self.searcher, known.address)?;
            (record.width, record.height, record.embedded) =
                (twin.width, twin.height, twin.embedded);
            return Ok((self.library.signature(self.searcher, known.address)?, false));
        }
        let describe = || {
            record.embedded = Caption::embedded(&bytes);
            let picture = bytes.decode(None, READY_AREA)?;
            (record.width, record.height) = picture.dimensions();
            self.library.field().describe(&picture)
        };
        // One file that trips a decoder must not keep all the others out, run after run.
        let signature = panic::catch_unwind(AssertUnwindSafe(describe)).unwrap_or_else(|_| {
            let damage = PictureErrorKind::Damaged("its decoder gave up".to_owned());
            Err(PictureError::from(damage).into())
        });
        Ok((signature?, true))
    }
}

/// While a sidecar cannot be used, the photo keeps what it had from it, and each sync tries again.
fn read_sidecars(file: &File, record: &mut Record) -> Vec<Skipped> {
    let (mut captions, mut bad) = (Vec::new(), Vec::new());
    for (name, _) in &file.sidecars {
        let path = file.location.path().with_file_name(name);
        match Caption::sidecar(&path, &file.location.path()) {
            Ok(caption) => captions.push(caption),
            Err(cause) => bad.push(Skipped {
                path,
                reason: format!("this sidecar is left out, as {cause}"),
            }),
        }
    }
    if !bad.is_empty() {
        captions.push(std::mem::take(&mut record.sidecar));
        record.surroundings = 0;
    }
    record.sidecar = Caption::merged(captions);
    bad
}
