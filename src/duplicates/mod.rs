//! Which images are copies of one picture?
//!
//! The collector [`Duplicates`](crate::search::Duplicates) proposes groups from the thumbnails in an
//! index. A thumbnail cannot read a caption or a digit, so [`confirm`] then compares the pictures
//! themselves, and [`are_copies`] does that for one pair.
//!
//! ```
//! use tantivy_likeness::Picture;
//! use tantivy_likeness::duplicates::are_copies;
//!
//! let wave = |at: u32| (128.0 + 90.0 * ((at / 3 % 200) as f32 / 9.0).sin() * ((at / 600) as f32 / 7.0).cos()) as u8;
//! let mut pixels = Vec::from_iter((0..200 * 150 * 3).map(wave));
//! let photo = Picture::from_rgb(200, 150, pixels.clone())?;
//! assert!(are_copies(&photo, &Picture::from_bytes(photo.to_jpeg(120, 80)?)?)?);
//!
//! pixels[600 * 70..][300..330].fill(255);
//! assert!(!are_copies(&photo, &Picture::from_rgb(200, 150, pixels)?)?);
//! # Ok::<(), tantivy_likeness::picture::PictureError>(())
//! ```

// Every image gets a short `key`, and the `neighbours` of each key are its likely copies. Their
// thumbnails are laid over each other by `overlay`, and `compare` scores what still differs. The pairs
// that match grow into `groups`, which `confirm` splits by what `pixels` finds.
pub(crate) mod compare;
mod confirm;
pub(crate) mod groups;
pub(crate) mod key;
mod neighbours;
mod overlay;
mod pixels;

pub use self::confirm::{are_copies, confirm};

/// Ordinary copies score more than this, and different shots of one thing less.
pub(crate) const COPY_SCORE: f32 = 0.9;
