//! Metadata files: tables of CSV or JSON Lines with a row for each picture.
//!
//! A file is read once each time that it changes, as a stream, into a `copy` in the library's folder.
//! `cells` decides what its columns hold, `join` which picture a key names, and `owners` which photo
//! each row belongs to.

mod cells;
mod changes;
mod claims;
mod copy;
mod csv;
mod dates;
mod error;
mod join;
mod json;
mod ledger;
mod lines;
mod names;
mod numbers;
mod owners;
mod recovery;
mod report;

pub(super) use self::changes::changes;
pub(super) use self::copy::{TableCopy, sweep};
pub use self::error::TableError;
pub(super) use self::owners::Rows;
pub use self::report::TableReport;
