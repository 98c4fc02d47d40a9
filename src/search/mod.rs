//! Which documents are most alike?
//!
//! [`ImageField::similar_to`](crate::ImageField::similar_to) gives a [`SimilarityQuery`]. Its [`top`](SimilarityQuery::top) is a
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
//!
//! // As a query, the hits are what other collectors see.
//! let red_shoes = photo.similar_to(&swatch([200, 30, 30])?).at_least(0.9).among(shoes);
//! assert_eq!(index.reader()?.searcher().search(&red_shoes, &Count)?, 1);
//! # Ok::<(), tantivy_likeness::Error>(())
//! ```

mod candidates;
mod collector;
mod doc_list;
mod duplicates;
mod engine;
mod examples;
mod exists;
mod fast_fields;
mod hit;
mod matches;
mod nearest;
mod noted;
mod query;
mod request;
mod scan;
mod shortlist;
mod threads;
mod top_k;
mod weight;

pub use self::collector::{KeyedTopImages, TopImages};
pub use self::duplicates::Duplicates;
pub use self::exists::HasImage;
pub use self::hit::{Hit, KeyedHit};
pub use self::nearest::NearestQuery;
pub use self::query::SimilarityQuery;
pub use self::request::{Boost, Request};
