//! Which files and folders are passed over.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, MAIN_SEPARATOR, Path};

use bstr::ByteSlice;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::report::Absence;
use crate::library::LibraryError;
use crate::library::location::Location;
use crate::picture::FileKind;
pub(super) use crate::picture::is_clutter;

/// ExifTool keeps `a.jpg_original` when it edits `a.jpg`, and writes `a.jpg_exiftool_tmp` meanwhile.
pub(super) fn may_be_picture(name: &Path) -> bool {
    let extension = name.extension().unwrap_or_default().as_encoded_bytes();
    let is_backup = extension.ends_with(b"_original") || extension.ends_with(b"_exiftool_tmp");
    !is_backup && FileKind::of_extension(name) != FileKind::NotAPicture
}

pub(super) fn is_sidecar(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("xmp"))
}

/// Lightroom's `.lrdata` has only previews, and so has all of an Apple library but its originals.
pub(super) fn holds_previews(folder: &Location) -> bool {
    let above = &folder.bytes()[..folder.name_start().saturating_sub(1)];
    folder.name().ends_with(b".lrdata")
        || above.ends_with(b".photoslibrary") && !matches!(folder.name(), b"originals" | b"Masters")
}

/// Why a folder shows nothing, if it does.
pub(super) fn vacancy(folder: &Path) -> Option<Absence> {
    let names = fs::read_dir(folder).and_then(|mut names| {
        let shown = names.find(|name| {
            !name
                .as_ref()
                .is_ok_and(|name| is_clutter(name.file_name().as_encoded_bytes()))
        });
        shown.transpose()
    });
    match names {
        Ok(Some(_)) => None,
        Ok(None) => Some(Absence::Empty),
        Err(error) => Some(Absence::of(&error)),
    }
}

/// The user's globs, by the folder that they were given for.
pub(super) struct Excludes(Vec<(Location, GlobSet)>);

impl Excludes {
    pub fn new(patterns: &[(Location, String)]) -> Result<Self, LibraryError> {
        let mut sets = BTreeMap::<_, GlobSetBuilder>::new();
        for (folder, pattern) in patterns {
            let glob = match pattern.starts_with('/') {
                true => globset::escape(&folder.name().to_str_lossy()) + pattern,
                false => format!("**/{pattern}"),
            };
            let glob = GlobBuilder::new(&glob)
                .literal_separator(true)
                .case_insensitive(cfg!(any(windows, target_os = "macos")))
                .build();
            let set = sets.entry(folder).or_insert_with(GlobSetBuilder::new);
            set.add(glob.map_err(|cause| refusal(pattern, &cause))?);
        }
        let build = |(folder, set): (&Location, GlobSetBuilder)| {
            let set = set
                .build()
                .map_err(|cause| refusal(cause.glob().unwrap_or("…"), &cause))?;
            Ok((folder.clone(), set))
        };
        sets.into_iter()
            .map(build)
            .collect::<Result<_, _>>()
            .map(Self)
    }

    /// Whether a glob matches this very file or folder. The names above the folder that the glob was
    /// given for never count, so that `tmp/**` does not leave out all of `/tmp/photos`.
    pub fn matches(&self, location: &Location) -> bool {
        self.0.iter().any(|(folder, globs)| {
            folder.contains(location) && folder != location && {
                let inner = &location.bytes()[folder.name_start()..location.bytes().len() - 1];
                globs.is_match(inner.to_path_lossy())
            }
        })
    }

    /// Whether a glob matches this or a folder that holds it.
    pub fn covers(&self, location: &Location) -> bool {
        location
            .lineage()
            .any(|part| self.matches(&Location::from_bytes(part)))
    }
}

/// A glob as it is remembered: with forward slashes, and with one at its start in place of any path
/// to `folder`. So it holds in any working folder, and when a drive moves.
pub(super) fn relative(folder: &Location, pattern: &str) -> String {
    let is_inside = |path: &Path| {
        let spellings = Location::spellings(path).unwrap_or_default();
        spellings
            .into_iter()
            .find(|path| folder.contains(path) && folder != path)
    };
    let path = Path::new(pattern);
    let first = path.components().next();
    let is_path = match first {
        Some(Component::Normal(first)) => {
            is_inside(Path::new(first)).is_none() && path.components().count() > 1
        }
        _ => first.is_some(),
    };
    let glob = match is_inside(path).filter(|_| is_path) {
        Some(path) => path.bytes()[folder.bytes().len() - 1..]
            .to_str_lossy()
            .into_owned(),
        None if first == Some(Component::CurDir) => pattern[1..].to_owned(),
        None => pattern.to_owned(),
    };
    glob.replace(MAIN_SEPARATOR, "/")
        .trim_end_matches('/')
        .to_owned()
}

fn refusal(pattern: &str, cause: &globset::Error) -> LibraryError {
    LibraryError::Pattern {
        pattern: pattern.to_owned(),
        cause: cause.kind().to_string(),
    }
}
