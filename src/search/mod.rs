//! Which documents are most alike?
//!
//! [`ImageField::similar_to`] gives a [`SimilarityQuery`]. Its [`top`](SimilarityQuery::top) is a
//! collector, which ranks whatever another tantivy query matches and runs beside other collectors in
//! one pass:
//!
//! ```
//! use tantivy::collector::Count;
//! use tantivy::query::QueryParser;
//! use tantivy::schema::{Schema, TEXT};
//! use tantivy::{Index, IndexWriter, doc};
//! use tantivy_likeness::{Descriptor, ImageField, Picture, store};
//!
//! let mut schema = Schema::builder();
//! let tags = schema.add_text_field("tags", TEXT);
//! let photo = ImageField::add(&mut schema, "photo", Descriptor::standard());
//! let index = store::create_in_ram(Index::builder().schema(schema.build()))?;
//! let swatch = |rgb: [u8; 3]| photo.describe(&Picture::from_rgb(1, 1, rgb.to_vec())?);
//!
//! let mut writer: IndexWriter = index.writer_with_num_threads(1, 50_000_000)?;
//! for (words, rgb) in [("shoe", [30, 30, 200]), ("shoe", [200, 30, 30]), ("hat", [200, 30, 30])] {
//!     let mut product = doc!(tags => words);
//!     photo.put(&mut product, &swatch(rgb)?)?;
//!     writer.add_document(product)?;
//! }
//! writer.commit()?;
//!
//! let shoes = QueryParser::for_index(&index, vec![tags]).parse_query("shoe").unwrap();
//! let reddest = photo.similar_to(&swatch([210, 40, 30])?).top(1);
//! let (hits, count) = index.reader()?.searcher().search(&shoes, &(reddest, Count))?;
//! assert_eq!((hits[0].address.doc_id, count), (1, 2));
//! # Ok::<(), tantivy_likeness::Error>(())
//! ```

mod collector;
mod duplicates;
mod gate;
mod keys;
mod query;
mod scan;
mod shortlist;
mod span;
mod threads;
mod top;
mod weight;

use tantivy::{DocAddress, Score, Searcher};

pub use self::collector::TopImages;
pub use self::duplicates::Duplicates;
pub use self::query::SimilarityQuery;
use crate::score::ImageQuery;
use crate::store::ImageField;

/// A document that a search by image found.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The document.
    pub address: DocAddress,
    /// Its score, from 0 to 1.
    pub score: Score,
    /// Which of its images scored best, counted from 0 in the order in which they were put.
    pub image: usize,
}

impl ImageField {
    /// Looks for images like a [`Signature`](crate::Signature), or as an [`ImageQuery`] asks.
    pub fn similar_to(&self, query: impl Into<ImageQuery>) -> SimilarityQuery {
        SimilarityQuery::new(self.clone(), &query.into())
    }

    /// Looks for images like one that a document has, leaving that document out. No file is read.
    pub fn similar_to_document(
        &self,
        searcher: &Searcher,
        address: DocAddress,
        image: usize,
    ) -> tantivy::Result<SimilarityQuery> {
        Ok(self
            .similar_to(&self.signature(searcher, address, image)?)
            .excluding(searcher, [address]))
    }
}
