//! The collector of groups of copies. [`crate::duplicates`] decides what a copy is.

mod collector;
mod gathered;

pub use self::collector::Duplicates;
