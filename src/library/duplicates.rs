//! Groups of copies among a library's photos.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use rayon::prelude::*;
use serde::{Serialize, Serializer};
use tantivy::collector::DocSetCollector;
use tantivy::query::Query;
use tantivy::{DocAddress, Score, Searcher};

use super::fields::CONTENT;
use super::{Library, LibraryError, Photo, PhotoError, disk};
use crate::duplicates::confirm;
use crate::search::Duplicates;

/// Enough pixels to confirm a pair, even a cropped one, without decoding a file again.
const DECODED_AREA: u32 = 3_000_000;

/// Copies of one photo, largest first: by pixels, then by bytes. Any that are absent come last.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DuplicateGroup {
    /// The absolute path of each copy. In JSON, bytes that are not UTF-8 become U+FFFD.
    #[serde(serialize_with = "lossy_paths")]
    pub paths: Vec<PathBuf>,
    /// The copies, in the same order.
    pub photos: Vec<Duplicate>,
}

/// One of several copies of a photo.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Duplicate {
    /// The photo.
    #[serde(flatten)]
    pub photo: Photo,
    /// The score of its thumbnail's best match, from 0 to 1.
    pub score: Score,
    /// The first photo of the group whose file now has the very same bytes, counted from 0, if that is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identical_to: Option<usize>,
    /// Whether the file is gone or cannot be read, or its drive is away.
    pub absent: bool,
}

/// The groups of copies, and the photos about which nothing can be said.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DuplicateReport {
    /// In the order of their first paths.
    pub groups: Vec<DuplicateGroup>,
    /// The photos that may be copies and are in no group, because their files cannot be read or have
    /// changed since they were indexed.
    pub unconfirmed: Vec<PathBuf>,
}

impl Library {
    /// The groups of [`duplicate_report`](Self::duplicate_report) alone.
    pub fn duplicates(
        &self,
        searcher: &Searcher,
        query: &dyn Query,
        min_score: Option<Score>,
    ) -> Result<Vec<DuplicateGroup>, LibraryError> {
        Ok(self.duplicate_report(searcher, query, min_score)?.groups)
    }

    /// The groups of copies among the photos that `query` matches.
    ///
    /// The collector [`Duplicates`] proposes them, and they are then [confirmed](confirm) on the files.
    /// A `min_score` below the collector's default asks for look-alikes, which are not confirmed. Files
    /// with the same bytes are a group even if they are blank.
    pub fn duplicate_report(
        &self,
        searcher: &Searcher,
        query: &dyn Query,
        min_score: Option<Score>,
    ) -> Result<DuplicateReport, LibraryError> {
        let min_score = min_score.unwrap_or(Duplicates::DEFAULT_MIN_SCORE);
        Duplicates::check(min_score)?;
        let collectors = (
            self.descriptor(searcher, None)?
                .field
                .duplicates()
                .min_score(min_score),
            DocSetCollector,
        );
        let (copies, mut others) = searcher.search(query, &collectors).map_err(self.failed())?;
        let mut groups = Vec::new();
        for hits in copies {
            for hit in &hits {
                others.remove(&hit.address);
            }
            groups.push(Vec::from_iter(
                hits.iter().map(|hit| (hit.address, hit.score)),
            ));
        }
        groups.extend(identical(searcher, others).map_err(self.failed())?);
        let must_confirm = min_score >= Duplicates::DEFAULT_MIN_SCORE;
        let parts =
            (groups.par_iter()).map(|members| self.check_group(searcher, members, must_confirm));
        let mut report = DuplicateReport::default();
        for part in parts.collect::<Result<Vec<_>, _>>()? {
            report.groups.extend(part.groups);
            report.unconfirmed.extend(part.unconfirmed);
        }
        report
            .groups
            .sort_by(|one, other| one.paths.cmp(&other.paths));
        report.unconfirmed.sort();
        Ok(report)
    }

    /// What the files say of a group that the index proposes.
    fn check_group(
        &self,
        searcher: &Searcher,
        members: &[(DocAddress, Score)],
        must_confirm: bool,
    ) -> Result<DuplicateReport, LibraryError> {
        let read = |&(address, score): &(DocAddress, Score)| {
            let photo = self.photo(searcher, address)?;
            // Reading a cloud drive's placeholder would download it.
            let is_in_cloud = (photo.path.metadata()).is_ok_and(|file| disk::is_in_cloud(&file));
            let fault = match is_in_cloud {
                true => Some(PhotoError::Missing(photo.path.clone())),
                false => photo.file().err(),
            };
            let copy = Duplicate {
                photo,
                score,
                identical_to: None,
                absent: fault.is_some(),
            };
            Ok((copy, matches!(fault, Some(PhotoError::Changed(_)))))
        };
        let mut report = DuplicateReport::default();
        let mut copies = Vec::new();
        for (copy, has_changed) in members
            .par_iter()
            .map(read)
            .collect::<Result<Vec<_>, LibraryError>>()?
        {
            match has_changed {
                true => report.unconfirmed.push(copy.photo.path),
                false => copies.push(copy),
            }
        }
        copies.sort_by_cached_key(order);
        // Two drives may have been indexed at one path, and one file must not pass for its own copy.
        let mut seen = HashSet::new();
        copies.retain(|copy| seen.insert(copy.photo.path.clone()));

        for set in if must_confirm {
            confirmed(copies)
        } else {
            vec![copies]
        } {
            match &set[..] {
                [alone] if alone.absent => report.unconfirmed.push(alone.photo.path.clone()),
                [] | [_] => {}
                _ => report.groups.push(DuplicateGroup::new(set)),
            }
        }
        Ok(report)
    }
}

fn order(Duplicate { photo, absent, .. }: &Duplicate) -> impl Ord + use<> {
    let pixels = u64::from(photo.width) * u64::from(photo.height);
    (*absent, Reverse((pixels, photo.size)), photo.path.clone())
}

/// Splits photos that are in order into sets of copies. One file speaks for all with its bytes, so an
/// absent photo stays with those alone.
fn confirmed(copies: Vec<Duplicate>) -> Vec<Vec<Duplicate>> {
    let (mut places, mut contents) = (HashMap::new(), Vec::new());
    for copy in copies {
        let place = *places.entry(copy.photo.content).or_insert_with(|| {
            contents.push(Vec::new());
            contents.len() - 1
        });
        contents[place].push(copy);
    }
    let sets = confirm(contents.len(), |place| {
        let copy: &Duplicate = contents[place]
            .first()
            .filter(|copy: &&Duplicate| !copy.absent)?;
        copy.photo.file().ok()?.decode(None, DECODED_AREA).ok()
    });
    let mut members = |set: Vec<usize>| {
        Vec::from_iter(
            set.into_iter()
                .flat_map(|place| std::mem::take(&mut contents[place])),
        )
    };
    sets.into_iter().map(&mut members).collect()
}

impl DuplicateGroup {
    fn new(mut photos: Vec<Duplicate>) -> Self {
        photos.sort_by_cached_key(order);
        let mut firsts = HashMap::new();
        for (place, copy) in photos
            .iter_mut()
            .enumerate()
            .filter(|(_, copy)| !copy.absent)
        {
            let first = *firsts.entry(copy.photo.content).or_insert(place);
            copy.identical_to = (first != place).then_some(first);
        }
        let paths = photos.iter().map(|copy| copy.photo.path.clone()).collect();
        Self { paths, photos }
    }
}

/// The sets of photos with the same bytes, each photo with a perfect score.
fn identical(
    searcher: &Searcher,
    photos: HashSet<DocAddress>,
) -> tantivy::Result<Vec<Vec<(DocAddress, Score)>>> {
    let columns = searcher
        .segment_readers()
        .iter()
        .map(|segment| segment.fast_fields().u64(CONTENT));
    let columns = columns.collect::<tantivy::Result<Vec<_>>>()?;
    let content = |photo: DocAddress| {
        Some((
            columns[photo.segment_ord as usize].first(photo.doc_id)?,
            photo,
        ))
    };
    let mut contents = Vec::from_iter(photos.into_iter().filter_map(content));
    contents.sort_unstable();
    let sets = contents
        .chunk_by(|one, other| one.0 == other.0)
        .filter(|set| set.len() > 1);
    Ok(sets
        .map(|set| set.iter().map(|&(_, photo)| (photo, 1.0)).collect())
        .collect())
}

fn lossy_paths<S: Serializer>(paths: &[PathBuf], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(paths.iter().map(|path| path.to_string_lossy()))
}
