//! What a sync tells its caller, on the way and at the end.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{fmt, io};

use serde::Serialize;

use crate::library::skipped::Failure;
use crate::library::{Skipped, TableReport, disk, location};

/// Something that has just happened in a sync.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The folders are being listed.
    Listing {
        /// How many possible pictures there are so far.
        files: u64,
    },
    /// New and changed files are being read. It starts again if metadata rows are then written.
    Progress {
        /// How many have been.
        done: u64,
        /// How many there are.
        total: u64,
    },
    /// A picture, sidecar or remembered metadata file could not be used.
    Skipped(Skipped),
    /// What has been done so far is safe, and can be searched.
    Committed,
}

/// What a sync did.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Summary {
    /// How many photos the library has now.
    pub photos: u64,
    /// The photos that are new to it.
    pub added: u64,
    /// The photos whose file, sidecar or metadata row had changed.
    pub updated: u64,
    /// The photos that were found under another path.
    pub moved: u64,
    /// The photos that left it.
    pub removed: u64,
    /// How many pictures had to be decoded and described.
    pub described: u64,
    /// The pictures that could not be indexed.
    pub skipped: u64,
    /// How many of the skipped ones had failed before, and were not opened again.
    pub skipped_before: u64,
    /// How many of the skipped ones are of each format that this build cannot read.
    pub unsupported: BTreeMap<String, u64>,
    /// The folders that could not be looked at. Their photos stay.
    pub absent: Vec<AbsentFolder>,
    /// The metadata files that were named or had changed.
    pub metadata: Vec<TableReport>,
    /// Whether it was cancelled before its end. The next sync goes on from there.
    pub cancelled: bool,
}

impl Summary {
    pub(super) fn count(&mut self, failure: &Failure) {
        self.skipped += u64::from(failure.reason.is_some());
        if let Some(format) = &failure.format {
            *self.unsupported.entry(format.clone()).or_default() += 1;
        }
    }
}

/// A folder that could not be looked at.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct AbsentFolder {
    /// The absolute path.
    #[serde(serialize_with = "location::lossy")]
    pub path: PathBuf,
    /// Why not.
    pub cause: Absence,
    /// How many photos the library keeps for it.
    pub kept: u64,
}

/// Why a folder could not be looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Absence {
    /// There is nothing at its path.
    Missing,
    /// It cannot be listed.
    Unreadable,
    /// It is empty, as a mount point is without its drive.
    Empty,
    /// Another folder or drive has taken its path.
    Replaced,
}

impl Absence {
    pub(super) fn of(error: &io::Error) -> Self {
        match disk::is_missing(error) {
            true => Self::Missing,
            false => Self::Unreadable,
        }
    }
}

impl fmt::Display for Absence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Missing => "is missing",
            Self::Unreadable => "cannot be read",
            Self::Empty => "is empty",
            Self::Replaced => "is another folder or drive than before",
        })
    }
}
