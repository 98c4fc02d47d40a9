//! Turns one file into a record and its signatures, reading no more than it must.

use std::panic::{self, AssertUnwindSafe};

use tantivy::Searcher;

use super::drives::Drives;
use super::plan::{Job, Prior};
use super::walk::File;
use crate::describe::DescriptorError;
use crate::library::caption::Caption;
use crate::library::copies::Copies;
use crate::library::entries::IndexedFile;
use crate::library::fields::Signatures;
use crate::library::record::{CAPTION_VERSION, Record};
use crate::library::skipped::Failure;
use crate::library::{Library, LibraryError, Skipped, original};
use crate::picture::{PictureError, PictureErrorKind, READY_AREA};

pub(super) struct Reading {
    pub record: Record,
    pub signatures: Signatures,
    /// The record that the file had.
    pub before: Option<Record>,
    /// Why a signature is missing. With none at all, the file is no photo.
    pub failure: Option<Failure>,
    pub is_described: bool,
    pub bad_sidecars: Vec<Skipped>,
}

pub(super) struct Reader<'a> {
    pub library: &'a Library,
    pub searcher: &'a Searcher,
    pub entries: &'a [IndexedFile],
    pub drives: &'a Drives,
    pub copies: &'a Copies,
}

impl Reader<'_> {
    pub fn read(&self, &Job { file, prior }: &Job) -> Result<Reading, LibraryError> {
        let mut reading = Reading {
            record: Record::blank(file.location.clone()),
            signatures: vec![None; self.library.descriptors().len()],
            before: None,
            failure: None,
            is_described: false,
            bad_sidecars: Vec::new(),
        };
        let mut is_whole = false;
        if let Prior::Own(own) = prior {
            let entry = &self.entries[own];
            reading.record = self.library.record(self.searcher, entry.address)?;
            reading.before = Some(reading.record.clone());
            if self.drives.is_unchanged(own, entry, file) {
                reading.signatures = self.library.signatures(self.searcher, entry.address)?;
                is_whole =
                    !entry.lacks_signature && reading.record.caption_version == CAPTION_VERSION;
            }
        }
        if !is_whole {
            // One file that trips a decoder must not keep all the others out, run after run.
            let read = panic::catch_unwind(AssertUnwindSafe(|| self.picture(file, &mut reading)));
            let damage = || PictureErrorKind::Damaged("its decoder gave up".to_owned());
            match read
                .unwrap_or_else(|_| Err(DescriptorError::from(PictureError::from(damage())).into()))
            {
                Err(LibraryError::Descriptor(error)) => {
                    reading.failure = Some(Failure::of(&file.location, file.stamp, error)?);
                }
                read => read?,
            }
        }
        let (record, folders) = (&mut reading.record, self.drives.folders_of(&file.location));
        record.location = file.location.clone();
        record.volume = self.drives.volume_at(&file.location);
        (record.stamp, record.inode) = (file.stamp, file.inode);
        record.folder = String::from_utf8_lossy(folders).into_owned();
        record.surroundings = file.surroundings(folders);
        reading.bad_sidecars = read_sidecars(file, record);
        // A file that could not be opened is tried again by each sync.
        if reading
            .failure
            .as_ref()
            .is_some_and(|failure| failure.may_mend)
        {
            record.surroundings = 0;
        }
        Ok(reading)
    }

    /// Fills in what the file's bytes give. It is decoded once, and only for missing signatures.
    fn picture(&self, file: &File, reading: &mut Reading) -> Result<(), LibraryError> {
        let (record, signatures) = (&mut reading.record, &mut reading.signatures);
        let (bytes, content) =
            original::read(&file.location.path()).map_err(DescriptorError::from)?;
        let embedded = Caption::embedded(&bytes);
        let own = (reading.before.as_ref()).filter(|before| before.content == content);
        let (library, size) = (self.library, bytes.len() as u64);
        self.copies.with(
            library,
            self.searcher,
            (content, size),
            own.map(Record::id),
            |known| {
                let mut picture = None;
                let mut outcome = Ok(());
                for (image, signature) in library.descriptors().iter().zip(&mut known.signatures) {
                    if signature.is_none() {
                        let describe = || {
                            let picture = match &mut picture {
                                Some(picture) => picture,
                                none => none.insert(bytes.decode(None, READY_AREA)?),
                            };
                            known.dimensions = picture.dimensions();
                            image.field.describe(picture)
                        };
                        *signature = { describe }().map_err(|error| outcome = Err(error)).ok();
                        reading.is_described |= signature.is_some();
                    }
                }
                // A known photo in another's place is not that one edited, and does not keep its rows.
                if record.content != content && !reading.is_described {
                    record.rows.clear();
                }
                signatures.clone_from(&known.signatures);
                (record.width, record.height) = known.dimensions;
                (record.content, record.embedded) = (content, embedded);
                record.caption_version = CAPTION_VERSION;
                Ok(outcome?)
            },
        )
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
