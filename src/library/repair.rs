//! Rebuilds a damaged library from all that is still sound.
//!
//! Only three files of a segment hold anything that cannot be derived: the records, the signatures and
//! the deletes. Each segment is opened by itself, with empty stand-ins for its other files.

use std::collections::HashSet;
use std::fs;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use serde::Serialize;
use tantivy::directory::RamDirectory;
use tantivy::index::SegmentComponent::{self, Custom, Delete, Store};
use tantivy::schema::Value;
use tantivy::{
    Directory, DocAddress, Index, IndexMeta, ReloadPolicy, Searcher, SegmentMeta, TantivyDocument,
};

use super::directory::{META, META_COPY, WriteLock};
use super::fields::{Fields, NamedField, Signatures};
use super::record::Record;
use super::state::State;
use super::{Library, LibraryError, disk, indexing, rebuild, seal, words};
use crate::store;

/// What [`Library::repair`] did.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Repair {
    /// What was wrong. With nothing wrong, nothing was changed.
    pub problems: Vec<String>,
    /// How many photos the library has now.
    pub photos: u64,
    /// How many of those have lost a signature. The next sync describes them again.
    pub undescribed: u64,
    /// How many photos were lost. The next sync adds those that are in the library's folders again.
    pub lost: u64,
}

impl Library {
    /// Mends the library in `path`, if [`check`](Self::check) finds it damaged.
    ///
    /// It keeps the folders, the excludes, the metadata files and every photo whose entry is sound,
    /// and reads no picture. The next [`sync`](Self::sync) restores the rest.
    pub fn repair(path: impl AsRef<Path>) -> Result<Repair, LibraryError> {
        let path = path.as_ref();
        let mut repair = Repair::default();
        match Self::check(path) {
            Ok(health) => (repair.problems, repair.photos) = (health.problems, health.photos),
            Err(LibraryError::Damaged { cause, .. }) => repair.problems.push(cause),
            Err(error) => return Err(error),
        }
        if repair.problems.is_empty() {
            return Ok(repair);
        }
        let lock = WriteLock::take(path)?;
        let wreck = [META, META_COPY]
            .into_iter()
            .find_map(|name| Wreck::open(path, &lock, name))
            .ok_or_else(|| LibraryError::BeyondRepair(path.to_owned()))?;

        // A file that this user may not read is not damaged, and must not be given up.
        for file in wreck
            .metas
            .list_segment_files()
            .iter()
            .map(|name| path.join(name))
        {
            match fs::File::open(&file) {
                Err(error) if !disk::is_missing(&error) => {
                    return Err(LibraryError::io(&file)(error));
                }
                _ => {}
            }
        }

        // A segment that has lost its deletes comes last, so that a photo's living entry wins.
        let mut segments = wreck.metas.segments.clone();
        segments.sort_by_cached_key(|segment| wreck.has_lost_deletes(segment));
        let (mut seen, mut undescribed) = (HashSet::new(), 0);
        let photos = segments.iter().flat_map(|segment| wreck.photos(segment));
        let photos = photos.filter(|(record, _)| seen.insert(record.id()));
        let photos = photos.inspect(|(_, own)| undescribed += u64::from(own.contains(&None)));
        let descriptors = Vec::from_iter(wreck.fields.images.iter().map(NamedField::parts));
        let mut state = wreck.state.clone();
        state.reread_tables();
        rebuild::rebuild(path, &lock, &descriptors, &state, photos.map(Ok))?;

        let before: u64 = segments.iter().map(|own| u64::from(own.num_docs())).sum();
        (repair.photos, repair.undescribed) = (seen.len() as u64, undescribed);
        repair.lost = before.saturating_sub(repair.photos);
        Ok(repair)
    }
}

/// A commit whose files may be damaged.
struct Wreck<'a> {
    lock: &'a WriteLock,
    index: Index,
    metas: IndexMeta,
    fields: Fields,
    state: State,
    /// The bytes of each file of a segment with one empty document, by their extension.
    stand_ins: Vec<(String, Vec<u8>)>,
}

impl<'a> Wreck<'a> {
    /// Reads the commit that the file `name` describes, unless that file is damaged.
    fn open(path: &Path, lock: &'a WriteLock, name: &str) -> Option<Self> {
        let (directory, bytes) = (lock.draft(), fs::read(path.join(name)).ok()?);
        directory.atomic_write(Path::new(META), &bytes).ok()?;
        let index = store::open(directory).ok()?;
        let metas = index.load_metas().ok()?;
        Some(Self {
            lock,
            fields: Fields::open(path, &index.schema()).ok()?,
            state: State::read(path, &metas).ok()?,
            stand_ins: stand_ins(&index).ok()?,
            index,
            metas,
        })
    }

    fn is_sound(&self, segment: &SegmentMeta, component: SegmentComponent) -> bool {
        let file = segment.relative_path(component);
        (self.index.directory().validate_checksum(&file)).unwrap_or(false)
    }

    fn has_lost_deletes(&self, segment: &SegmentMeta) -> bool {
        segment.has_deletes() && !self.is_sound(segment, Delete)
    }

    /// The photos of a segment whose records are sound, with those of their signatures that are.
    fn photos(&self, segment: &SegmentMeta) -> impl Iterator<Item = (Record, Signatures)> {
        let are_records_sound = self.is_sound(segment, Store);
        let are_signatures_sound = self.is_sound(segment, Custom("likeness".to_owned()));
        let has_lost_deletes = self.has_lost_deletes(segment);
        let searcher = survived(|| self.searcher(segment, has_lost_deletes).ok());
        let photo = move |doc| {
            let (searcher, address) = (searcher.as_ref()?, DocAddress::new(0, doc));
            if searcher.segment_reader(0).is_deleted(doc) {
                return None;
            }
            let stored: TantivyDocument = survived(|| searcher.doc(address).ok())?;
            let mut texts = stored.get_all(self.fields.record);
            let json = texts.next()?.as_str()?;
            let seal = texts.next().and_then(|seal| seal.as_str()).unwrap_or("");
            let record: Record = serde_json::from_str(json).ok()?;
            // An entry outside the library's folders may have been removed, and no sync would tell.
            let mut roots = self.state.roots.iter();
            let is_wanted =
                !has_lost_deletes || roots.any(|root| root.location.contains(&record.location));
            let signatures = self.fields.images.iter().enumerate().map(|(place, image)| {
                let signature = image.field.signatures(searcher, address).ok()?.pop()?;
                let is_sound = are_signatures_sound || seal::has_signature(seal, place, &signature);
                is_sound.then_some(signature)
            });
            let is_sound = are_records_sound || seal::has_record(seal, json);
            (is_sound && is_wanted).then(|| (record, signatures.collect()))
        };
        (0..segment.max_doc()).filter_map(photo)
    }

    fn searcher(&self, segment: &SegmentMeta, has_lost_deletes: bool) -> tantivy::Result<Searcher> {
        let segment = match has_lost_deletes {
            true => self.index.new_segment_meta(segment.id(), segment.max_doc()),
            false => segment.clone(),
        };
        let (directory, name) = (self.lock.draft(), PathBuf::from(segment.id().uuid_string()));
        for (extension, bytes) in &self.stand_ins {
            directory.atomic_write(&name.with_extension(extension), bytes)?;
        }
        let metas = IndexMeta {
            segments: vec![segment],
            ..self.metas.clone()
        };
        directory.atomic_write(Path::new(META), &serde_json::to_vec(&metas)?)?;
        let reader = store::open(directory)?.reader_builder();
        let reader = reader.reload_policy(ReloadPolicy::Manual).try_into()?;
        Ok(reader.searcher())
    }
}

fn stand_ins(like: &Index) -> tantivy::Result<Vec<(String, Vec<u8>)>> {
    let directory = RamDirectory::create();
    let index = Index::open_or_create(directory.clone(), like.schema())?;
    words::register(index.tokenizers());
    let mut writer = indexing::writer(&index)?;
    writer.add_document(TantivyDocument::new())?;
    writer.commit()?;
    let segments = index.searchable_segment_ids()?;
    let name = PathBuf::from_iter(segments.iter().map(|segment| segment.uuid_string()));
    let read = |extension: &str| {
        let bytes = directory.atomic_read(&name.with_extension(extension))?;
        Ok((extension.to_owned(), bytes))
    };
    let extensions = ["term", "idx", "pos", "fieldnorm", "fast"];
    extensions.into_iter().map(read).collect()
}

/// tantivy panics on some damage to its own files.
fn survived<T>(read: impl FnOnce() -> Option<T>) -> Option<T> {
    panic::catch_unwind(AssertUnwindSafe(read)).ok().flatten()
}
