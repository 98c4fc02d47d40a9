//! Which images are copies of one picture?
//!
//! Every image gets a short [`key`], and the [`neighbours`] of each key are its likely copies. Their
//! sketches are laid over each other by [`overlay`], and [`compare`] scores what still differs. The
//! pairs that match grow into [`groups`].

mod collector;
mod compare;
mod gathered;
mod groups;
mod key;
mod neighbours;
mod overlay;

pub use self::collector::Duplicates;
