//! Here is a filter that a person typed: which documents does it mean?
//!
//! tantivy's own [`QueryParser`](tantivy::query::QueryParser) is made for ranking, and as a filter
//! it goes wrong in silence: `a AND NOT b` matches nothing, `a b OR c` ignores `b` and `c`, and a
//! misspelt JSON key finds no document. [`FilterParser`] reads the same syntax as plain logic.
//!
//! ```
//! use tantivy::collector::Count;
//! use tantivy::schema::{Schema, TEXT};
//! use tantivy::{Index, doc};
//! use tantivy_likeness::filter::FilterParser;
//!
//! let mut schema = Schema::builder();
//! let tags = schema.add_text_field("tags", TEXT);
//! let index = Index::create_in_ram(schema.build());
//! let mut writer = index.writer(15_000_000)?;
//! writer.add_document(doc!(tags => "sky city"))?;
//! writer.add_document(doc!(tags => "sky sea"))?;
//! writer.commit()?;
//!
//! let parser = FilterParser::for_index(&index, vec![tags]);
//! let query = parser.parse("sky AND NOT tags:city")?;
//! assert_eq!(index.reader()?.searcher().search(&query, &Count)?, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod condition;
mod error;
mod logic;
mod lookalike;
mod parser;
mod period;
mod range;
mod syntax;
mod text;
mod token;
mod wildcard;

pub use condition::is_zero_padded;
pub use error::FilterError;
pub use parser::{ColumnKind, FilterParser};
pub use period::Period;
pub use wildcard::prefix_bounds;

/// The longest filter, in bytes.
pub const MAX_LENGTH: usize = 16_384;

/// The most parentheses that a filter may have open at once.
pub const MAX_NESTING: usize = 32;
