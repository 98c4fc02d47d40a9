//! From the pictures that a search names to their signatures.

use std::path::PathBuf;

use tantivy::{DocAddress, Searcher};

use super::error::SearchError;
use crate::library::{Library, LibraryError};
use crate::picture::{Picture, Window};
use crate::signature::Signature;
use crate::store::ImageField;

/// A picture to search by.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Example {
    /// A file, which need not be in the library.
    File(PathBuf),
    /// A picture in memory.
    Picture(Picture),
    /// The library's photo with this [`id`](crate::library::Photo::id). Its file is read only to
    /// crop it, or if it still lacks the search's descriptor.
    Photo(u64),
    /// A signature from the search's descriptor.
    Signature(Signature),
    /// The signature of a part of the photo with this id, which is left out of the results too.
    PartOf(u64, Signature),
}

/// Describes the pictures of one search, with one descriptor.
pub(super) struct Examples<'a> {
    library: &'a Library,
    pub searcher: &'a Searcher,
    pub field: &'a ImageField,
}

impl<'a> Examples<'a> {
    pub fn new(
        library: &'a Library,
        searcher: &'a Searcher,
        by: Option<&str>,
    ) -> Result<Self, LibraryError> {
        Ok(Self {
            library,
            searcher,
            field: &library.descriptor(searcher, by)?.field,
        })
    }

    pub fn describe(
        &self,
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
            (&Example::Photo(id), None) => {
                let address = self.address(id)?;
                let stored = self.field.signatures(self.searcher, address);
                match stored.map_err(self.library.failed())?.pop() {
                    Some(signature) => return Ok(signature),
                    None => self.library.photo(self.searcher, address)?.picture()?,
                }
            }
            (&Example::Photo(id), Some(part)) => {
                let photo = self.library.photo(self.searcher, self.address(id)?)?;
                photo.part(part)?
            }
            (Example::File(path), None) => Picture::open(path)?,
            (Example::File(path), Some(part)) => Picture::open_part(path, part)?,
            (Example::Picture(picture), None) => picture.clone(),
            (Example::Picture(picture), Some(part)) => {
                picture.crop(part.x, part.y, part.width, part.height)?
            }
        };
        Ok(self.field.describe(&picture)?)
    }

    pub fn address(&self, id: u64) -> Result<DocAddress, SearchError> {
        let address = self.library.find(self.searcher, id)?;
        address.ok_or(SearchError::NoPhoto(id))
    }
}
