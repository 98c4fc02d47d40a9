//! Why a picture could not be had.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use super::window::Window;

pub(super) type Result<T> = std::result::Result<T, PictureErrorKind>;

/// A picture could not be read or used. The message names the file, when there is one, and the cause.
#[derive(Debug)]
pub struct PictureError {
    path: Option<PathBuf>,
    kind: PictureErrorKind,
}

/// The cause of a [`PictureError`]. Its message leaves the file's name out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PictureErrorKind {
    /// The file could not be read, or the system lacked the memory for it. Trying again may succeed.
    #[error("cannot read the file: {0}")]
    Io(io::Error),
    /// The content is of no known picture format.
    #[error("not a picture: expected JPEG, PNG, WebP, GIF, TIFF, BMP, ICO, HEIC or AVIF")]
    NotAPicture,
    /// A known picture format, or a variant of one, that this build cannot read.
    #[error("cannot read this {format} picture: {advice}")]
    Unsupported {
        /// The format's usual name, such as "HEIC" or "camera RAW".
        format: &'static str,
        /// What is missing, or what to do about it.
        advice: String,
    },
    /// The picture is past one of its [`Limits`](super::Limits).
    #[error("too large: {actual} {unit}, and the limit is {limit}; save a smaller copy")]
    TooLarge {
        /// What was counted, such as "pixels".
        unit: &'static str,
        /// How many the picture has.
        actual: u64,
        /// How many are allowed.
        limit: u64,
    },
    /// The file is empty, cut short or corrupt.
    #[error("damaged picture: {0}")]
    Damaged(String),
    /// A crop is empty or reaches outside the picture.
    #[error(
        "the crop {crop} (x, y, width, height) must be a non-empty part of the {width}×{height} picture"
    )]
    Crop {
        /// The part that was asked for.
        crop: Window,
        /// The picture's width.
        width: u32,
        /// The picture's height.
        height: u32,
    },
    /// Text that is not a [`Window`].
    #[error(
        "`{0}` is not a crop; give four whole numbers of pixels from 0 up, as in 400,250,300,200"
    )]
    MalformedCrop(String),
    /// A width or height of zero.
    #[error("a picture cannot be {width}×{height}: both sides must be at least 1")]
    NoPixels {
        /// The width that was given.
        width: u32,
        /// The height that was given.
        height: u32,
    },
    /// An RGB buffer whose length does not fit its width and height.
    #[error("the RGB buffer has {actual} bytes, but three for each pixel make {expected}")]
    BufferLength {
        /// The buffer's length.
        actual: usize,
        /// Three times the number of pixels.
        expected: u64,
    },
}

impl PictureError {
    /// What went wrong.
    pub fn kind(&self) -> &PictureErrorKind {
        &self.kind
    }

    /// The file concerned, if the picture came from one.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Names the file that the picture came from.
    pub fn in_file(self, path: impl AsRef<Path>) -> Self {
        Self::new(self.kind, Some(path.as_ref()))
    }

    pub(super) fn new(kind: PictureErrorKind, path: Option<&Path>) -> Self {
        let path = path.map(Path::to_owned);
        Self { path, kind }
    }
}

impl PictureErrorKind {
    /// Refuses a crop that is empty, or reaches outside a picture of this size.
    pub(super) fn check_crop(crop: Window, (width, height): (u32, u32)) -> Result<()> {
        let refusal = Self::Crop {
            crop,
            width,
            height,
        };
        crop.is_inside((width, height)).then_some(()).ok_or(refusal)
    }

    pub(super) fn out_of_memory(bytes: u64) -> Self {
        let cause = format!(
            "there is not enough memory for the {} MiB that it needs",
            bytes.div_ceil(1 << 20)
        );
        Self::Io(io::Error::new(io::ErrorKind::OutOfMemory, cause))
    }

    pub(super) fn damaged(cause: impl fmt::Display) -> Self {
        Self::Damaged(cause.to_string())
    }

    pub(super) fn cut_short() -> Self {
        Self::damaged("the file is cut short; copy it again from its source")
    }

    /// A format that no build reads.
    pub(super) fn foreign(format: &'static str) -> Self {
        Self::unsupported(
            format,
            "the format is not supported; export it as JPEG, PNG or TIFF",
        )
    }

    /// A rare variant of a format that we otherwise read.
    pub(super) fn variant(format: &'static str, variant: impl fmt::Display) -> Self {
        Self::unsupported(
            format,
            format_args!("{variant}; save it again as an ordinary JPEG or PNG"),
        )
    }

    /// A decoder's failure to read from memory, which is most often the end of the bytes.
    pub(super) fn unreadable(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::cut_short(),
            _ => Self::damaged(error),
        }
    }

    pub(super) fn unsupported(format: &'static str, advice: impl fmt::Display) -> Self {
        Self::Unsupported {
            format,
            advice: advice.to_string(),
        }
    }
}

impl From<PictureErrorKind> for PictureError {
    fn from(kind: PictureErrorKind) -> Self {
        Self { path: None, kind }
    }
}

impl fmt::Display for PictureError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "{}: {}", path.display(), self.kind),
            None => self.kind.fmt(f),
        }
    }
}

impl std::error::Error for PictureError {}
