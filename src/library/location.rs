//! An absolute path, as bytes that sort and store the same whether or not they are UTF-8.

use std::borrow::{Borrow, Cow};
use std::ffi::OsStr;
use std::io;
use std::ops::Range;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use bstr::{ByteSlice, ByteVec};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

const SEPARATOR: u8 = MAIN_SEPARATOR as u8;

/// The bytes of a path and a final separator. So a folder is a prefix of just what it holds, and in
/// a sorted list all of that lies together.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "Spelling", into = "Spelling")]
pub(super) struct Location(Box<[u8]>);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Spelling {
    Text(String),
    Bytes(Vec<u8>),
}

impl Location {
    pub fn new(path: &Path) -> Self {
        let bytes = Vec::from_path_lossy(path);
        // Windows gives a long path back as `\\?\C:\…`, and the standard library adds that itself.
        let plain = (bytes.strip_prefix(br"\\?\")).filter(|rest| rest.get(1) == Some(&b':'));
        Self::from_bytes(plain.filter(|_| cfg!(windows)).unwrap_or(&bytes))
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        let bytes = bytes.strip_suffix(&[SEPARATOR]).unwrap_or(bytes);
        Self([bytes, &[SEPARATOR]].concat().into())
    }

    /// Where a path that a person gave leads, as the file system spells it as far as it exists. A link to a
    /// file stays as it is, because that is how a walk finds it.
    pub fn resolve(path: &Path) -> io::Result<Self> {
        let path = std::path::absolute(path)?;
        let real = path
            .ancestors()
            .filter(|start| start.is_dir() || !start.is_symlink())
            .find_map(|start| {
                Some((dunce::canonicalize(start).ok()?).join(path.strip_prefix(start).ok()?))
            });
        Ok(Self::tidy(&real.unwrap_or(path)))
    }

    /// The absolute path without `.` and `..`, by its spelling alone.
    pub fn tidy(path: &Path) -> Self {
        let mut tidy = PathBuf::new();
        for part in path.components() {
            if part == Component::ParentDir {
                tidy.pop();
            } else {
                tidy.push(part);
            }
        }
        Self::new(&tidy)
    }

    /// The ways in which a library may know a path: with its links followed, or as typed.
    pub fn spellings(path: &Path) -> io::Result<Vec<Self>> {
        let mut all = vec![
            Self::resolve(path)?,
            Self::tidy(&std::path::absolute(path)?),
        ];
        all.extend(dunce::canonicalize(path).map(|real| Self::new(&real)));
        // A link to a drive that is unplugged.
        if let (Some(folder), Ok(target)) = (path.parent(), path.components().as_path().read_link())
        {
            all.push(Self::resolve(&folder.join(target))?);
        }
        all.sort();
        all.dedup();
        Ok(all)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn path(&self) -> Cow<'_, Path> {
        let bare = &self.0[..self.0.len() - 1];
        // The top of a file system is spelt with its separator.
        let bytes = if bare.contains(&SEPARATOR) {
            bare
        } else {
            &self.0
        };
        bytes.to_path_lossy()
    }

    pub fn to_path(&self) -> PathBuf {
        self.path().into_owned()
    }

    /// The last part of the path.
    pub fn name(&self) -> &[u8] {
        &self.0[self.name_start()..self.0.len() - 1]
    }

    /// Where [`Self::name`] starts in [`Self::bytes`].
    pub fn name_start(&self) -> usize {
        let separator = self.0[..self.0.len() - 1].rfind_byte(SEPARATOR);
        separator.map_or(0, |at| at + 1)
    }

    /// The folder that holds this, unless it is the top of a file system.
    pub fn parent(&self) -> Option<Self> {
        let start = self.name_start();
        (start > 0).then(|| Self(self.0[..start].into()))
    }

    /// The bytes of each folder that holds this, from the top down, and last its own.
    pub fn lineage(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        let ends = (0..self.0.len()).filter(|&at| self.0[at] == SEPARATOR);
        ends.map(|end| &self.0[..=end])
    }

    pub fn join(&self, name: &OsStr) -> Self {
        Self(
            [&self.0, &*Vec::from_os_str_lossy(name), &[SEPARATOR]]
                .concat()
                .into(),
        )
    }

    /// Whether `other` is this, or inside it.
    pub fn contains(&self, other: &Self) -> bool {
        other.0.starts_with(&self.0)
    }

    /// Where this is once the folder `from` has become `to`, if it is inside.
    pub fn moved(&self, from: &Self, to: &Self) -> Option<Self> {
        let rest = self.0.strip_prefix(&*from.0)?;
        Some(Self([&to.0, rest].concat().into()))
    }

    /// The part of a sorted list that this contains.
    pub fn range_in<T: AsRef<Self>>(&self, sorted: &[T]) -> Range<usize> {
        let start = sorted.partition_point(|item| item.as_ref() < self);
        start..start + sorted[start..].partition_point(|item| self.contains(item.as_ref()))
    }
}

impl AsRef<Self> for Location {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl Borrow<[u8]> for Location {
    fn borrow(&self) -> &[u8] {
        &self.0
    }
}

impl From<Spelling> for Location {
    fn from(spelling: Spelling) -> Self {
        match spelling {
            Spelling::Text(text) => Self::from_bytes(text.as_bytes()),
            Spelling::Bytes(bytes) => Self::from_bytes(&bytes),
        }
    }
}

impl From<Location> for Spelling {
    fn from(location: Location) -> Self {
        String::from_utf8(location.0.into())
            .map_or_else(|error| Self::Bytes(error.into_bytes()), Self::Text)
    }
}

/// Writes a path as a JSON string, with U+FFFD for bytes that are not UTF-8.
pub(super) fn lossy<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

/// A name as Windows and macOS compare it.
pub(super) fn loose(name: &[u8]) -> Vec<u8> {
    match name.is_ascii() {
        true => name.to_ascii_lowercase(),
        false => String::from_iter(name.to_lowercase().chars().nfc()).into_bytes(),
    }
}

/// A name without its extension.
pub(super) fn stem(name: &[u8]) -> &[u8] {
    name.rsplit_once_str(".").map_or(name, |(stem, _)| stem)
}
