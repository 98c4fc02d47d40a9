//! Writes a library anew, with today's schema and any descriptors.
//!
//! tantivy cannot change a schema. So the photos are copied into new segments beside the old ones,
//! and one rename of `meta.json` makes those the library. Until then searches see the old commit,
//! and a kill leaves only some spare files, which the next writer deletes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tantivy::directory::META_LOCK;
use tantivy::index::SegmentId;
use tantivy::{Directory, Index, IndexMeta};

use super::directory::{META, WriteLock};
use super::fields::{self, Fields, Signatures};
use super::record::Record;
use super::state::State;
use super::{LibraryError, home, indexing, words};
use crate::describe::Descriptor;
use crate::store;

/// tantivy's list of the files that it may delete.
const MANAGED: &str = ".managed.json";

/// Makes `photos` and `state` all that the library in `path` holds. It reads nothing of the old
/// commit, which may be damaged. Each photo's signatures are in the order of `descriptors`.
pub(super) fn rebuild(
    path: &Path,
    lock: &WriteLock,
    descriptors: &[(String, Descriptor)],
    state: &State,
    photos: impl IntoIterator<Item = Result<(Record, Signatures), LibraryError>>,
) -> Result<(), LibraryError> {
    let failed = |cause| LibraryError::index(path, cause);
    let (draft, directory) = (lock.draft(), lock.directory());
    let builder = Index::builder().schema(fields::schema(descriptors));
    let index = store::open_or_create(builder, draft.clone()).map_err(failed)?;
    words::register(index.tokenizers());
    if let Err(error) = fill(path, &index, state, photos) {
        // The disk may be full, so the draft should not wait for the next writer.
        for file in index.directory().list_managed_files() {
            if is_of_a_segment(&file) {
                let _ = directory.delete(&file);
            }
        }
        return Err(error);
    }
    let metas = index.load_metas().map_err(failed)?;
    let publish = || -> tantivy::Result<()> {
        let managed = serde_json::to_vec(&index.directory().list_managed_files())?;
        directory.atomic_write(Path::new(MANAGED), &managed)?;
        home::mark(&directory)?;
        directory.sync_directory()?;
        directory.atomic_write(Path::new(META), &draft.atomic_read(Path::new(META))?)?;
        directory.sync_directory()?;
        sweep(path, lock, &metas)
    };
    publish().map_err(failed)
}

fn fill(
    path: &Path,
    index: &Index,
    state: &State,
    photos: impl IntoIterator<Item = Result<(Record, Signatures), LibraryError>>,
) -> Result<(), LibraryError> {
    let failed = |cause| LibraryError::index(path, cause);
    let fields = Fields::open(path, &index.schema())?;
    let mut writer = indexing::writer(index).map_err(failed)?;
    for photo in photos {
        let (record, signatures) = photo?;
        indexing::add(&mut writer, fields.document(&record, &signatures)?).map_err(failed)?;
    }
    indexing::commit(&mut writer, state).map_err(failed)?;
    writer.wait_merging_threads().map_err(failed)
}

/// Deletes the files of segments that the commit `metas` does not name. One that cannot be deleted
/// yet, as on Windows while a search has it open, is left for the next writer.
pub(super) fn sweep(path: &Path, lock: &WriteLock, metas: &IndexMeta) -> tantivy::Result<()> {
    let names = fs::read_dir(path)?.map(|file| Ok(PathBuf::from(file?.file_name())));
    let names = names.collect::<io::Result<Vec<_>>>()?;
    let living: HashSet<_> = metas.list_segment_files();
    // A reader holds this lock from reading `meta.json` until it has opened the segments.
    let _readers = lock.directory().acquire_lock(&META_LOCK)?;
    for name in names {
        if is_of_a_segment(&name) && !living.contains(&name) {
            let _ = fs::remove_file(path.join(name));
        }
    }
    Ok(())
}

fn is_of_a_segment(name: &Path) -> bool {
    let parts = name.to_str().and_then(|name| name.split_once('.'));
    parts.is_some_and(|(id, extension)| {
        let is_ours = [
            "idx",
            "pos",
            "term",
            "store",
            "fast",
            "fieldnorm",
            "likeness",
        ]
        .contains(&extension)
            || extension.ends_with(".del")
            || extension.ends_with(".temp");
        is_ours && id.len() == 32 && SegmentId::from_uuid_string(id).is_ok()
    })
}
