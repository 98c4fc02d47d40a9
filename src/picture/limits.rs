//! How large a picture may be, and how much memory may be spent on pictures.

use std::sync::{Arc, LazyLock};

use super::budget::{Budget, Share};
use super::error::PictureErrorKind;

/// The largest file that is read by default: 2 GiB.
pub const MAX_FILE_BYTES: u64 = 2 << 30;

/// The most pixels that a picture may have by default: 300 million.
pub const MAX_PIXELS: u64 = 300_000_000;

/// The longest side. Resampling tables grow with it, whatever the area.
const MAX_SIDE: u64 = 1_000_000;

/// The largest metadata block or colour profile that is unpacked.
pub(super) const MAX_BLOCK_BYTES: usize = 32 << 20;

/// How large a picture may be, and how much memory decoding may take.
///
/// A file's header decides, before any pixels are allocated. A picture past a limit is refused as
/// [`PictureErrorKind::TooLarge`]. A `Picture` keeps its limits for the decodes that a later crop needs.
///
/// ```
/// use tantivy_likeness::picture::{Limits, Picture, PictureErrorKind};
///
/// let upload = Picture::from_rgb(200, 100, vec![0; 60_000])?.to_jpeg(200, 80)?;
/// let limits = Limits::default().max_pixels(10_000).max_memory(64 << 20);
/// let refusal = Picture::from_bytes_within(upload, &limits).unwrap_err();
/// assert!(matches!(refusal.kind(), PictureErrorKind::TooLarge { actual: 20_000, .. }));
/// # Ok::<(), tantivy_likeness::picture::PictureError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Limits {
    pub(super) pixels: u64,
    pub(super) file_bytes: u64,
    memory: u64,
    /// The bytes of files that are read and not yet decoded. Always taken before `decoders`.
    files: Arc<Budget>,
    /// The decoders' buffers. Whoever holds a share waits for nothing else, not even a rayon task.
    decoders: Arc<Budget>,
}

impl Default for Limits {
    fn default() -> Self {
        static DEFAULT: LazyLock<Limits> = LazyLock::new(|| Limits {
            pixels: MAX_PIXELS,
            file_bytes: MAX_FILE_BYTES,
            memory: 4 << 30,
            files: Budget::new(512 << 20),
            decoders: Budget::new(512 << 20),
        });
        DEFAULT.clone()
    }
}

impl Limits {
    /// Sets the most pixels that a picture may have. The default is [`MAX_PIXELS`].
    pub fn max_pixels(self, pixels: u64) -> Self {
        Self { pixels, ..self }
    }

    /// Sets the most bytes that a file may have. The default is [`MAX_FILE_BYTES`].
    pub fn max_file_bytes(self, file_bytes: u64) -> Self {
        Self { file_bytes, ..self }
    }

    /// Sets the most bytes that decoding one picture may take, beside its file. The default is 4 GiB.
    pub fn max_memory(self, memory: u64) -> Self {
        Self { memory, ..self }
    }

    /// Sets the bytes that all threads together may hold: half for files that wait to be decoded,
    /// and half for decoding. A thread waits its turn, and a picture that needs more runs alone.
    ///
    /// The result and its clones share these bytes. Without this call, the process shares 1 GiB.
    pub fn shared_memory(self, bytes: u64) -> Self {
        Self {
            files: Budget::new(bytes / 2),
            decoders: Budget::new(bytes / 2),
            ..self
        }
    }

    /// The number of pixels in a picture of an allowed size.
    pub(super) fn area(&self, size: (u32, u32)) -> Result<u64, PictureErrorKind> {
        checked_area(size, self.pixels)
    }

    /// Waits until a file of this length may be read.
    pub(super) fn room_for_file(&self, bytes: u64) -> Result<Share, PictureErrorKind> {
        at_most("bytes", bytes, self.file_bytes)?;
        self.files.take(bytes)
    }

    /// Waits until a decoder may allocate this many bytes.
    pub(super) fn room_to_decode(&self, bytes: u64) -> Result<Share, PictureErrorKind> {
        at_most("bytes of memory to decode", bytes, self.memory)?;
        self.decoders.take(bytes)
    }
}

pub(super) fn at_most(unit: &'static str, actual: u64, limit: u64) -> Result<(), PictureErrorKind> {
    if actual > limit {
        return Err(PictureErrorKind::TooLarge {
            unit,
            actual,
            limit,
        });
    }
    Ok(())
}

/// The number of pixels in a size that is neither empty nor past `limit`.
pub(super) fn checked_area(
    (width, height): (u32, u32),
    limit: u64,
) -> Result<u64, PictureErrorKind> {
    let area = u64::from(width) * u64::from(height);
    if area == 0 {
        return Err(PictureErrorKind::NoPixels { width, height });
    }
    at_most("pixels", area, limit)?;
    at_most("pixels on a side", width.max(height).into(), MAX_SIDE)?;
    Ok(area)
}
