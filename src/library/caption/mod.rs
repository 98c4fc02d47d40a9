//! What people and cameras have written about a photo: XMP, IPTC and EXIF.

mod exif;
mod iptc;
mod xmp;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

pub(super) use self::xmp::XmpError;
use super::text_file;
use crate::filter::Period;
use crate::picture::MetadataBlocks;

/// The columns of a metadata file that fill a [`Caption`].
pub(super) const COLUMNS: [&str; 6] = [
    "keywords",
    "title",
    "description",
    "creator",
    "rating",
    "taken",
];

/// The words and the date of a photo, from one origin or from several.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Caption {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keywords: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub creator: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rating: Option<f64>,
    /// The start of `2019-06-30T18:45:00`, by the local clock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub taken: Option<String>,
}

impl Caption {
    /// What a picture file says of itself. A damaged block says nothing.
    pub fn embedded(file: &[u8]) -> Self {
        let blocks = MetadataBlocks::read(file);
        let (xmp, digitised) =
            (blocks.xmp.first().and_then(|xmp| xmp::read(xmp).ok())).unwrap_or_default();
        let mut iptc = blocks
            .iptc
            .map(|iptc| iptc::read(&iptc))
            .unwrap_or_default();
        let exif = blocks.exif.and_then(exif::read).unwrap_or_default();
        // IPTC often has the day alone.
        iptc.taken = exif.taken.clone().or(iptc.taken);
        Self::merged([xmp, iptc, exif, digitised])
    }

    /// What a photo's row in a metadata file, its sidecars and the file itself say together.
    pub fn combined(listed: Self, sidecar: &Self, embedded: &Self) -> Self {
        Self::merged([listed, sidecar.clone(), embedded.clone()])
    }

    /// What an `.xmp` file says of the photo that it lies beside.
    pub fn sidecar(path: &Path, _photo: &Path) -> Result<Self, XmpError> {
        let bytes = text_file::read(path, xmp::MAX_MIB).map_err(XmpError::Io)?;
        Ok(Self::merged(<[Self; 2]>::from(xmp::read(&bytes)?)))
    }

    /// Takes the [`COLUMNS`] out of a metadata file's cells.
    pub fn take_from(cells: &mut BTreeMap<String, Value>) -> Self {
        let [keywords, title, description, creator, rating, taken] =
            COLUMNS.map(|name| cells.remove(name).unwrap_or_default());
        let text = |cell: Value| cell.as_str().map(str::to_owned);
        Self {
            keywords: serde_json::from_value(keywords).unwrap_or_default(),
            title: text(title),
            description: text(description),
            creator: text(creator),
            rating: rating.as_f64(),
            taken: text(taken),
        }
    }

    /// The union of the keywords, and for the rest the first origin that has a value.
    pub fn merged(origins: impl IntoIterator<Item = Self>) -> Self {
        let mut seen = HashSet::new();
        let mut all = Self::default();
        for origin in origins {
            let keywords = origin.keywords.into_iter();
            all.keywords
                .extend(keywords.filter(|keyword| seen.insert(keyword.to_lowercase())));
            all.title = all.title.or(origin.title);
            all.description = all.description.or(origin.description);
            all.creator = all.creator.or(origin.creator);
            all.rating = all.rating.or(origin.rating);
            all.taken = all.taken.or(origin.taken);
        }
        all
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// Text without its padding and with accents composed, or `None` if nothing is left.
pub(super) fn tidy(text: &str) -> Option<String> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\0');
    let spaced = text.nfc().map(|c| if c == '\u{a0}' { ' ' } else { c });
    (!text.is_empty()).then(|| spaced.collect())
}

/// The items of a list such as `Nature|Birds|Heron`.
pub(super) fn items<'a>(list: &'a str, separators: &'a [char]) -> impl Iterator<Item = String> {
    list.split(separators).filter_map(tidy)
}

/// Several names as one text.
pub(super) fn joined(names: impl Iterator<Item = String>) -> Option<String> {
    tidy(&Vec::from_iter(names).join("; "))
}

/// The local time in an ISO 8601 or EXIF date, spelt as [`Caption::taken`] is. Its zone is dropped:
/// a photo of New Year's Eve belongs to the old year wherever it was taken.
pub(super) fn local_time(text: &str) -> Option<String> {
    let text = text.trim();
    let iso = text
        .chars()
        .take(19)
        .enumerate()
        .map(|(at, c)| match (at, c) {
            (4 | 7, ':' | '/' | '.') => '-',
            (10, ' ') => 'T',
            _ => c,
        });
    let iso = String::from_iter(iso);
    let is_whole = |&length: &usize| {
        let rest = text.get(length..).unwrap_or("?").trim_start();
        rest.is_empty() || length >= 16 && rest.starts_with(['Z', 'z', '+', '-', '.', 'U'])
    };
    let iso = iso.get(..[19, 16, 10, 7, 4].into_iter().find(is_whole)?)?;
    (Period::parse(iso).is_some() && !iso.starts_with('0')).then(|| iso.to_owned())
}
