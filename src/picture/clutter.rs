//! The files and folders among photos that are nobody's photos.

use std::path::Path;

use super::error::{PictureError, PictureErrorKind};
use super::kind::FileKind;

/// Recycle bins, snapshots and thumbnail caches of Windows, macOS, Synology and QNAP.
const CLUTTER: [&str; 14] = [
    "$RECYCLE.BIN",
    "RECYCLER",
    "RECYCLED",
    "System Volume Information",
    "Thumbs.db",
    "desktop.ini",
    "__MACOSX",
    "lost+found",
    "@eaDir",
    "#recycle",
    "#snapshot",
    "@Recycle",
    "@__thumb",
    "@Recently-Snapshot",
];

/// Whether the name of a file or folder is hidden, or one that a system gives to its own things, such
/// as `$RECYCLE.BIN` or `@eaDir`. A walk for photos leaves these out.
pub fn is_clutter(name: &[u8]) -> bool {
    name.starts_with(b".")
        || CLUTTER
            .iter()
            .any(|known| name.eq_ignore_ascii_case(known.as_bytes()))
}

/// Whether a file that failed never claimed to be a picture, by its name or by its content.
/// Its failure is not worth reporting.
pub fn is_stray(path: &Path, error: &PictureError) -> bool {
    let is_empty = || path.metadata().is_ok_and(|file| file.len() == 0);
    FileKind::of_extension(path) == FileKind::Unknown
        && (matches!(error.kind(), PictureErrorKind::NotAPicture) || is_empty())
}
