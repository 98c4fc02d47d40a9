//! The library's own folder: is it ours, and can this release read it?

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use serde::Deserialize;
use tantivy::{Directory, Index};

use super::directory::{LibraryDirectory, META, META_COPY, WriteLock};
use super::{LibraryError, fields, words};
use crate::describe::Descriptor;
use crate::store;

/// The version of everything that a library stores: the schema, its tokenizers, the stored record,
/// the commit payload and the list of skipped files.
const FORMAT: u32 = 2;

/// Written before anything else, so a folder without it is never touched.
const MARKER: &str = "likeness.json";

/// What a system may put in a folder that a person would call empty.
const LITTER: [&str; 4] = [".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"];

#[derive(Deserialize)]
struct Marker {
    format: u32,
}

pub(super) fn open(path: &Path) -> Result<(Index, LibraryDirectory), LibraryError> {
    if is_vacant(path)? {
        return Err(LibraryError::NotFound(path.to_owned()));
    }
    let directory = LibraryDirectory::open(path)?;
    let index = store::open(directory.clone());
    let index = index.map_err(|cause| LibraryError::unopened(path, cause))?;
    words::register(index.tokenizers());
    Ok((index, directory))
}

pub(super) fn create_if_vacant(
    path: &Path,
    descriptor: impl FnOnce() -> Descriptor,
) -> Result<(), LibraryError> {
    if !is_vacant(path)? {
        return Ok(());
    }
    let io = LibraryError::io(path);
    fs::create_dir_all(path).map_err(io)?;
    let mut marker = fs::File::create(path.join(MARKER)).map_err(io)?;
    marker.write_all(marker_text().as_bytes()).map_err(io)?;
    marker.sync_all().map_err(io)?;

    let lock = WriteLock::take(path)?;
    if is_vacant(path)? {
        let descriptor = descriptor();
        let schema = fields::schema(&[(descriptor.name().to_owned(), descriptor)]);
        store::open_or_create(Index::builder().schema(schema), lock.directory())
            .map_err(|cause| LibraryError::index(path, cause))?;
    }
    Ok(())
}

/// Says that the library has this release's format, which keeps earlier releases out.
pub(super) fn mark(directory: &LibraryDirectory) -> io::Result<()> {
    directory.atomic_write(Path::new(MARKER), marker_text().as_bytes())
}

fn marker_text() -> String {
    format!("{{\"format\":{FORMAT}}}\n")
}

/// Whether a library could be created here. If not, there is one that this release can read.
fn is_vacant(path: &Path) -> Result<bool, LibraryError> {
    let io = LibraryError::io(path);
    let occupied = || LibraryError::Occupied(path.to_owned());
    // Windows reports a path through a file as missing, where Unix says that it is no folder.
    if path.is_file() {
        return Err(occupied());
    }
    let marker = match fs::read(path.join(MARKER)) {
        Ok(marker) => Some(marker),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) if error.kind() == ErrorKind::NotADirectory => return Err(occupied()),
        Err(error) => return Err(io(error)),
    };
    let is_created = path.join(META).exists();
    // A run that is killed while it creates the library can leave the marker empty.
    if let Some(marker) = marker
        .as_ref()
        .filter(|text| is_created || text.ends_with(b"\n"))
    {
        let Marker { format } = serde_json::from_slice(marker).map_err(|_| match is_created {
            true => LibraryError::damaged(path, format_args!("{MARKER} does not give its format")),
            false => occupied(),
        })?;
        if format > FORMAT {
            let path = path.to_owned();
            return Err(LibraryError::Newer { path, format });
        }
        if is_created {
            return Ok(false);
        }
    }
    let names = match fs::read_dir(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(true),
        names => names.map_err(io)?,
    };
    for name in names {
        let name = name.map_err(io)?.file_name();
        let is_ours = name == MARKER || name.as_encoded_bytes().starts_with(b".");
        match &marker {
            _ if LITTER.iter().any(|litter| name == *litter) => {}
            None if path.join(META_COPY).exists() => {
                return Err(LibraryError::damaged(
                    path,
                    format_args!("{MARKER} is missing"),
                ));
            }
            None => return Err(occupied()),
            Some(_) if is_ours => {}
            Some(_) => return Err(LibraryError::damaged(path, "meta.json is missing")),
        }
    }
    Ok(true)
}
