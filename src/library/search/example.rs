//! From the pictures that a search names to its visual query.

use std::path::PathBuf;

use tantivy::{DocAddress, Searcher};

use super::{Search, SearchError};
use crate::library::Library;
use crate::picture::{Picture, Window};
use crate::score::{ImageQuery, QueryError};
use crate::signature::Signature;

/// A picture to search by.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Example {
    /// A file, which need not be in the library.
    File(PathBuf),
    /// A picture in memory.
    Picture(Picture),
    /// The library's photo with this [`id`](crate::library::Photo::id). Its file is read only to
    /// crop it.
    Photo(u64),
    /// A signature from the library's descriptor.
    Signature(Signature),
    /// The signature of a part of the photo with this id, which is left out of the results too.
    PartOf(u64, Signature),
}

impl Library {
    /// The visual part of `search`, unless it names no picture.
    pub(super) fn image_query(
        &self,
        searcher: &Searcher,
        search: &Search,
    ) -> Result<Option<ImageQuery>, SearchError> {
        let marks = search.liked.len() + search.unliked.len();
        if marks > ImageQuery::MAX_MARKS {
            return Err(QueryError::TooManyMarks(marks).into());
        }
        let example = match &search.example {
            Some(example) => Some(self.describe(searcher, example, search.crop)?),
            None if search.crop.is_some() => return Err(SearchError::NeedsExample("a crop")),
            None if marks == 0 => return Ok(None),
            None => None,
        };
        let signatures = |examples: &[Example]| {
            let signature = |example| self.describe(searcher, example, None);
            examples
                .iter()
                .map(signature)
                .collect::<Result<Vec<_>, _>>()
        };
        let (liked, unliked) = (signatures(&search.liked)?, signatures(&search.unliked)?);
        let mut query = ImageQuery::with_feedback(example.as_ref(), &liked, &unliked)?;
        if !search.weights.is_empty() {
            query = query.with_weights(&search.weights)?;
        }
        if let Some(fusion) = &search.fusion {
            query = query.fused(fusion.clone())?;
        }
        Ok(Some(query))
    }

    fn describe(
        &self,
        searcher: &Searcher,
        example: &Example,
        crop: Option<Window>,
    ) -> Result<Signature, SearchError> {
        let picture = match (example, crop) {
            (Example::Signature(signature) | Example::PartOf(_, signature), None) => {
                return Ok(signature.clone());
            }
            (Example::Signature(_) | Example::PartOf(..), Some(_)) => {
                return Err(SearchError::CroppedSignature);
            }
            (&Example::Photo(id), None) => return self.stored_signature(searcher, id),
            (&Example::Photo(id), Some(part)) => self
                .photo(searcher, self.address(searcher, id)?)?
                .part(part)?,
            (Example::File(path), None) => Picture::open(path)?,
            (Example::File(path), Some(part)) => Picture::open_part(path, part)?,
            (Example::Picture(picture), None) => picture.clone(),
            (Example::Picture(picture), Some(part)) => {
                picture.crop(part.x, part.y, part.width, part.height)?
            }
        };
        Ok(self.field().describe(&picture)?)
    }

    pub(super) fn stored_signature(
        &self,
        searcher: &Searcher,
        id: u64,
    ) -> Result<Signature, SearchError> {
        Ok(self.signature(searcher, self.address(searcher, id)?)?)
    }

    pub(super) fn address(&self, searcher: &Searcher, id: u64) -> Result<DocAddress, SearchError> {
        self.find(searcher, id)?.ok_or(SearchError::NoPhoto(id))
    }
}
