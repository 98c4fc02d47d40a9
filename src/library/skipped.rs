//! The files that could not be indexed, so that they are not opened again until they change.
//!
//! The list is a file of its own, which searches never read. Losing it costs only time.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tantivy::Directory;

use super::LibraryError;
use super::directory::LibraryDirectory;
use super::disk::Stamp;
use super::location::{self, Location};
use crate::describe::DescriptorError;
use crate::picture::{PictureErrorKind, is_stray};

const FILE: &str = "skipped.json";

/// Another build may read what this one could not.
const BUILD: (&str, bool) = (env!("CARGO_PKG_VERSION"), cfg!(feature = "heif"));

/// A file that is not in the library although it looks like a picture.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Skipped {
    /// The absolute path.
    #[serde(serialize_with = "location::lossy")]
    pub path: PathBuf,
    /// Why it was left out.
    pub reason: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Failure {
    pub stamp: Stamp,
    /// `None` for a file that never claimed to be a picture.
    pub reason: Option<String>,
    /// The picture format, if that is what this build cannot read.
    pub format: Option<String>,
    /// Whether the next try may succeed although the file is the same. It is then not remembered.
    #[serde(skip)]
    pub may_mend: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    build: (String, bool),
    files: Vec<(Location, Failure)>,
}

pub(super) struct Failures {
    files: BTreeMap<Location, Failure>,
    has_changes: bool,
}

impl Failures {
    pub fn load(home: &Path) -> Self {
        let bytes = std::fs::read(home.join(FILE)).unwrap_or_default();
        let stored = serde_json::from_slice::<Stored>(&bytes).ok();
        let stored = stored.filter(|stored| (&*stored.build.0, stored.build.1) == BUILD);
        Self {
            files: stored.into_iter().flat_map(|stored| stored.files).collect(),
            has_changes: false,
        }
    }

    pub fn get(&self, location: &Location, stamp: Stamp) -> Option<&Failure> {
        self.files
            .get(location)
            .filter(|failure| failure.stamp == stamp)
    }

    pub fn skipped(&self) -> impl Iterator<Item = Skipped> {
        (self.files.iter()).filter_map(|(location, failure)| failure.skipped(location))
    }

    pub fn files(&self) -> impl Iterator<Item = &Location> {
        self.files.keys()
    }

    pub fn insert(&mut self, location: Location, failure: Failure) {
        self.files.insert(location, failure);
        self.has_changes = true;
    }

    /// Drops the failures that `is_stale`.
    pub fn forget(&mut self, is_stale: impl Fn(&Location, &Failure) -> bool) {
        let before = self.files.len();
        self.files
            .retain(|location, failure| !is_stale(location, failure));
        self.has_changes |= self.files.len() < before;
    }

    pub fn save(&mut self, home: &Path) -> Result<(), LibraryError> {
        if !std::mem::take(&mut self.has_changes) {
            return Ok(());
        }
        let stored = Stored {
            build: (BUILD.0.to_owned(), BUILD.1),
            files: self.files.clone().into_iter().collect(),
        };
        let json = serde_json::to_vec(&stored).expect("the list has no maps");
        // Written through the index's own directory, it would be collected as garbage.
        let written = LibraryDirectory::open(home)?.atomic_write(Path::new(FILE), &json);
        written.map_err(|cause| LibraryError::index(home, cause))
    }
}

impl Failure {
    /// What `error` says of a file. An error that is no fault of the file's is given back.
    pub fn of(
        file: &Location,
        stamp: Stamp,
        error: DescriptorError,
    ) -> Result<Self, DescriptorError> {
        let mut failure = Self {
            stamp,
            reason: Some(error.to_string()),
            format: None,
            may_mend: false,
        };
        let error = match error {
            DescriptorError::Picture(error) => error,
            DescriptorError::Signature(_) => return Ok(failure),
            error => return Err(error),
        };
        failure.reason = (!is_stray(&file.path(), &error)).then(|| error.kind().to_string());
        match error.kind() {
            // Installing one of libheif's plugins changes neither the file nor this build.
            PictureErrorKind::Unsupported {
                format: "HEIC" | "AVIF",
                ..
            } if cfg!(feature = "heif") => failure.may_mend = true,
            PictureErrorKind::Unsupported { format, .. } => {
                failure.format = Some((*format).to_owned())
            }
            PictureErrorKind::Io(_) => failure.may_mend = true,
            _ => {}
        }
        Ok(failure)
    }

    pub fn skipped(&self, location: &Location) -> Option<Skipped> {
        Some(Skipped {
            reason: self.reason.clone()?,
            path: location.to_path(),
        })
    }
}
