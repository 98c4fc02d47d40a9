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
use super::{Library, LibraryError, Photo};
use crate::search::Duplicates;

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
    /// The score of its best match in the group, from 0 to 1.
    pub score: Score,
    /// The first photo of the group with the very same bytes, counted from 0, if that is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identical_to: Option<usize>,
    /// Whether the file is gone or has changed its length since it was indexed, or its drive is away.
    pub absent: bool,
}

impl Library {
    /// The groups of copies among the photos that `query` matches, in the order of their first paths.
    ///
    /// They are those of the collector [`Duplicates`], whose least score is the default for
    /// `min_score`. Files with the same bytes are a group even if they are blank. No file is opened.
    pub fn duplicates(
        &self,
        searcher: &Searcher,
        query: &dyn Query,
        min_score: Option<Score>,
    ) -> Result<Vec<DuplicateGroup>, LibraryError> {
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
        let groups = groups
            .par_iter()
            .map(|members| self.group(searcher, members));
        let mut groups = groups.collect::<Result<Vec<_>, _>>()?;
        groups.retain(|group| group.photos.len() > 1);
        groups.sort_by(|one, other| one.paths.cmp(&other.paths));
        Ok(groups)
    }

    fn group(
        &self,
        searcher: &Searcher,
        members: &[(DocAddress, Score)],
    ) -> Result<DuplicateGroup, LibraryError> {
        let copy = |&(address, score)| {
            let photo = self.photo(searcher, address)?;
            let absent = !(photo.path.metadata()).is_ok_and(|file| file.len() == photo.size);
            Ok(Duplicate {
                absent,
                photo,
                score,
                identical_to: None,
            })
        };
        let mut photos = members
            .iter()
            .map(copy)
            .collect::<Result<Vec<_>, LibraryError>>()?;
        photos.sort_by_cached_key(|Duplicate { photo, absent, .. }| {
            let pixels = u64::from(photo.width) * u64::from(photo.height);
            (*absent, Reverse((pixels, photo.size)), photo.path.clone())
        });
        // Two drives may have been indexed at one path, and one file must not pass for its own copy.
        let mut seen = HashSet::new();
        photos.retain(|copy| seen.insert(copy.photo.path.clone()));
        let mut firsts = HashMap::new();
        for (place, copy) in photos.iter_mut().enumerate() {
            let first = *firsts.entry(copy.photo.content).or_insert(place);
            copy.identical_to = (first != place).then_some(first);
        }
        let paths = photos.iter().map(|copy| copy.photo.path.clone()).collect();
        Ok(DuplicateGroup { paths, photos })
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
