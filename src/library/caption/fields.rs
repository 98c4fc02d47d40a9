//! The fields of a caption, and how those of several origins combine.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The columns of a metadata file that fill a [`Caption`].
pub(in crate::library) const COLUMNS: [&str; 6] = [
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
pub(in crate::library) struct Caption {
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
    /// The start of `2019-06-30T18:45:00`, by the camera's clock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub taken: Option<String>,
    /// The date that a person or a program gave the photo. It stands in where no origin has `taken`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub created: Option<String>,
    /// When it was scanned or saved, which stands in for both.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digitised: Option<String>,
}

impl Caption {
    /// What a photo's row in a metadata file, its sidecars and the file itself say together.
    pub fn combined(listed: Self, sidecar: &Self, embedded: &Self) -> Self {
        let mut all = Self::merged([listed, sidecar.clone(), embedded.clone()]);
        all.taken = all.taken.or(all.created.take()).or(all.digitised.take());
        all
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
            ..Self::default()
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
            all.created = all.created.or(origin.created);
            all.digitised = all.digitised.or(origin.digitised);
        }
        all
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
