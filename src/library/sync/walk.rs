//! Lists the files that may be pictures, each once.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, DirEntry, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::ignore::{self, Excludes};
use super::options::SyncOptions;
use super::report::Absence;
use crate::library::disk::{self, FileKey, Stamp};
use crate::library::location::{Location, loose, stem};
use crate::library::record::CAPTION_VERSION;
use crate::library::state::Origin;
use crate::picture::FileKind;

/// How many folders are listed between two looks at the cancel flag.
const BATCH: usize = 256;

pub(super) struct File {
    pub location: Location,
    pub stamp: Stamp,
    pub inode: u64,
    pub key: FileKey,
    pub is_in_cloud: bool,
    /// `a.jpg.xmp` comes before `a.xmp`.
    pub sidecars: Box<[(OsString, Stamp)]>,
    /// How many links the way to it takes.
    pub links: u32,
}

impl AsRef<Location> for File {
    fn as_ref(&self) -> &Location {
        &self.location
    }
}

impl File {
    /// A hash of what a file's words depend on besides its bytes. It is never 0.
    pub fn surroundings(&self, folders: &[u8]) -> u64 {
        let start = xxh3_64_with_seed(folders, CAPTION_VERSION.into());
        let add = |hash, (_, stamp): &(_, Stamp)| {
            let numbers = [stamp.size as i64, stamp.modified, stamp.changed];
            xxh3_64_with_seed(numbers.map(i64::to_le_bytes).as_flattened(), hash)
        };
        self.sidecars.iter().fold(start, add).max(1)
    }
}

#[derive(Default)]
pub(super) struct Listing {
    /// Sorted by location.
    pub files: Vec<File>,
    /// Where the walk could not see. That a file there is not listed does not mean it is gone.
    pub blind_spots: BTreeMap<Location, Absence>,
    /// The folders where the walk may have crossed to another drive.
    pub junctions: Vec<(Location, Origin)>,
}

impl Listing {
    pub fn is_blind_to(&self, location: &Location) -> bool {
        location
            .lineage()
            .any(|part| self.blind_spots.contains_key(part))
    }
}

struct Folder {
    location: Location,
    /// The path with its links followed.
    real: PathBuf,
    links: u32,
    /// What the folder that holds it is like.
    above: Option<Metadata>,
    /// Only the files of these names are wanted.
    only: Option<HashSet<Vec<u8>>>,
}

/// What is directly in one folder.
#[derive(Default)]
struct Contents {
    listing: Listing,
    folders: Vec<Folder>,
    linked_folders: Vec<Folder>,
}

pub(super) struct Walk<'a> {
    pub options: &'a SyncOptions,
    pub excludes: &'a Excludes,
    /// The library's own folder, with its links followed.
    pub home: PathBuf,
}

impl Walk<'_> {
    /// Lists whole folders and single files. Links wait until all else has been seen, so a file that
    /// has several paths gets the most direct one. It gives `None` when it is cancelled.
    pub fn list(
        &self,
        folders: &[Location],
        files: &[Location],
        mut on_progress: impl FnMut(u64),
    ) -> io::Result<Option<Listing>> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.options.thread_count());
        let pool = pool.build().map_err(io::Error::other)?;
        let mut waiting = self.starts(folders, files);
        let mut listing = Listing::default();
        // The links that are being followed one by one, and those that have been met since.
        let (mut links, mut linked) = (Vec::new(), Vec::new());
        let mut seen = HashSet::from([self.home.clone()]);
        while !waiting.is_empty() {
            if self.options.is_cancelled() {
                return Ok(None);
            }
            let mut batch = waiting.split_off(waiting.len().saturating_sub(BATCH));
            batch.retain(|folder| folder.only.is_some() || seen.insert(folder.real.clone()));
            let read = || Vec::from_par_iter(batch.par_iter().map(|folder| self.contents(folder)));
            for contents in pool.install(read) {
                listing.files.extend(contents.listing.files);
                listing.blind_spots.extend(contents.listing.blind_spots);
                listing.junctions.extend(contents.listing.junctions);
                waiting.extend(contents.folders);
                linked.extend(contents.linked_folders);
            }
            on_progress(listing.files.len() as u64);
            while waiting.is_empty() {
                if links.is_empty() {
                    links = std::mem::take(&mut linked);
                    links.sort_by(|a: &Folder, b| b.location.cmp(&a.location));
                }
                let Some(link) = links.pop() else { break };
                if !seen.contains(&link.real) && !link.real.starts_with(&self.home) {
                    listing
                        .junctions
                        .push((link.location.clone(), Origin::Link));
                    waiting.push(link);
                }
            }
        }
        pool.install(|| {
            listing
                .files
                .par_sort_unstable_by(|a, b| a.location.cmp(&b.location))
        });
        keep_one_path_each(&mut listing.files);
        listing.junctions.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Some(listing))
    }

    /// A single file needs its folder listed too, for its sidecars.
    fn starts(&self, folders: &[Location], files: &[Location]) -> Vec<Folder> {
        let mut names = BTreeMap::<_, HashSet<_>>::new();
        for (folder, file) in files.iter().filter_map(|file| Some((file.parent()?, file))) {
            names
                .entry(folder)
                .or_default()
                .insert(file.name().to_vec());
        }
        let partly = names
            .into_iter()
            .map(|(folder, names)| (folder, Some(names)));
        let wholly = folders.iter().map(|folder| (folder.clone(), None));
        let starts = partly
            .chain(wholly)
            .filter(|(folder, _)| !self.excludes.covers(folder));
        let start = |(location, only): (Location, _)| Folder {
            real: dunce::canonicalize(location.path()).unwrap_or_else(|_| location.to_path()),
            location,
            links: 0,
            above: None,
            only,
        };
        starts.map(start).collect()
    }

    fn contents(&self, folder: &Folder) -> Contents {
        let mut contents = Contents::default();
        if let Err(error) = self.read(folder, &mut contents) {
            contents = Contents::default();
            contents
                .listing
                .blind_spots
                .insert(folder.location.clone(), Absence::of(&error));
        }
        contents
    }

    fn read(&self, folder: &Folder, contents: &mut Contents) -> io::Result<()> {
        let own = fs::metadata(&folder.real)?;
        if folder
            .above
            .as_ref()
            .is_some_and(|above| disk::is_mount(above, &own))
        {
            contents
                .listing
                .junctions
                .push((folder.location.clone(), Origin::Mount));
        }
        let (mut names, mut sidecars) = (Vec::new(), Vec::new());
        for item in fs::read_dir(&folder.real)? {
            let item = item?;
            let name = item.file_name();
            if ignore::is_clutter(name.as_encoded_bytes()) {
                continue;
            }
            if ignore::is_sidecar(Path::new(&name))
                && let Some(stamp) = Stamp::at(&item.path())
            {
                sidecars.push((name, stamp));
                continue;
            }
            let location = folder.location.join(&name);
            let is_wanted = folder
                .only
                .as_ref()
                .is_none_or(|only| only.contains(location.name()));
            if is_wanted && !self.excludes.matches(&location) {
                let may_be_picture = ignore::may_be_picture(Path::new(&name));
                if let Err(error) = contents.add(folder, &own, &item, location, may_be_picture) {
                    let cause = blindness(&item.path(), &error);
                    let spot = cause.map(|cause| (folder.location.join(&name), cause));
                    contents.listing.blind_spots.extend(spot);
                }
            }
            names.push(name);
        }
        // Deleting its files would have touched it, so this is a mount point.
        if names.is_empty() && sidecars.is_empty() && disk::is_untouched(&own) {
            let spots = &mut contents.listing.blind_spots;
            spots.insert(folder.location.clone(), Absence::Empty);
        }
        if !sidecars.is_empty() {
            attach(sidecars, &names, &mut contents.listing.files);
        }
        Ok(())
    }
}

impl Contents {
    fn add(
        &mut self,
        folder: &Folder,
        above: &Metadata,
        item: &DirEntry,
        location: Location,
        may_be_picture: bool,
    ) -> io::Result<()> {
        let kind = item.file_type()?;
        if kind.is_file() && !may_be_picture {
            return Ok(());
        }
        let mut metadata = item.metadata()?;
        if disk::is_hidden(&metadata) {
            return Ok(());
        }
        let target = kind
            .is_symlink()
            .then(|| dunce::canonicalize(item.path()))
            .transpose()?;
        if let Some(target) = &target {
            metadata = fs::metadata(target)?;
        }
        let links = folder.links + u32::from(target.is_some());
        let real = || target.clone().unwrap_or_else(|| item.path());
        if metadata.is_file() && may_be_picture {
            self.listing.files.push(File {
                location,
                stamp: Stamp::of(&metadata),
                inode: disk::inode(&metadata),
                is_in_cloud: disk::is_in_cloud(&metadata),
                key: FileKey::new(&metadata, real),
                sidecars: Box::default(),
                links,
            });
        } else if metadata.is_dir() && !ignore::holds_previews(&location) {
            let inner = Folder {
                location,
                real: real(),
                links,
                above: target.is_none().then(|| above.clone()),
                only: None,
            };
            match &target {
                // A link upwards is a loop, and following it could list the whole disk.
                Some(target) if folder.real.starts_with(target) => {}
                Some(target) if folder.location.path().starts_with(target) => {}
                Some(_) => self.linked_folders.push(inner),
                None => self.folders.push(inner),
            }
        }
        Ok(())
    }
}

/// Gives each file its sidecars. Letter case counts only where one of the folder's `names` has it.
fn attach(mut sidecars: Vec<(OsString, Stamp)>, names: &[OsString], files: &mut [File]) {
    let names = names.iter().map(|name| name.as_encoded_bytes());
    let exact = HashSet::<_>::from_iter(names.flat_map(|name| [name, stem(name)]));
    sidecars.sort_by(|a, b| a.0.cmp(&b.0));
    let mut by_owner = HashMap::new();
    for sidecar in &sidecars {
        let owner = stem(sidecar.0.as_encoded_bytes());
        match exact.contains(owner) {
            true => by_owner.insert((true, owner.to_vec()), sidecar),
            false => by_owner.insert((false, loose(owner)), sidecar),
        };
    }
    let find = |name: &[u8]| {
        by_owner
            .get(&(true, name.to_vec()))
            .or(by_owner.get(&(false, loose(name))))
    };
    for file in files {
        let name = file.location.name();
        let owners = [name]
            .into_iter()
            .chain(Some(stem(name)).filter(|&stem| stem != name));
        file.sidecars = owners
            .filter_map(find)
            .map(|&found| found.clone())
            .collect();
    }
}

/// Why the item at `path` could not be seen, or `None` if it has been deleted. A link that leads
/// nowhere may lead to a drive that is unplugged, unless it is a picture's and the target's folder
/// is there.
fn blindness(path: &Path, error: &io::Error) -> Option<Absence> {
    if !disk::is_missing(error) {
        return Some(Absence::Unreadable);
    }
    let target = path.parent()?.join(fs::read_link(path).ok()?);
    match FileKind::of_extension(path) {
        FileKind::Picture => ignore::vacancy(target.parent()?),
        _ => Some(Absence::Missing),
    }
}

/// Of the sorted paths to one file, keeps the first of those that take the fewest links.
fn keep_one_path_each(files: &mut Vec<File>) {
    let mut fewest = HashMap::with_capacity(files.len());
    for file in &*files {
        let links = fewest.entry(file.key).or_insert(file.links);
        *links = file.links.min(*links);
    }
    if fewest.len() < files.len() {
        files.retain(|file| {
            fewest.get(&file.key) == Some(&file.links) && fewest.remove(&file.key).is_some()
        });
    }
    files.dedup_by(|a, b| a.location == b.location);
}
