//! Which images are copies of one picture?
//!
//! Every image gets a short [`key`], and the [`neighbours`] of each key are its likely copies. Their
//! thumbnails are laid over each other by [`overlay`], and [`compare`] scores what still differs. The
//! pairs that match grow into [`groups`].

pub(crate) mod compare;
pub(crate) mod groups;
pub(crate) mod key;
mod neighbours;
mod overlay;

/// Ordinary copies score more than this, and different shots of one thing less.
pub(crate) const COPY_SCORE: f32 = 0.9;
