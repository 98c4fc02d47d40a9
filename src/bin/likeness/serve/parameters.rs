//! What a request's address says.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use axum::extract::{FromRequestParts, Path, Query};
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tantivy_likeness::library::{Example, Search};
use tantivy_likeness::picture::{Picture, PictureError};

use super::fault::Fault;
use crate::scoring::{self, Scoring};

/// The most hits or keywords in one response.
const MAX_TOP: usize = 1000;

/// The query string. Unlike axum's own extractor, it refuses in JSON.
pub struct Parameters<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Parameters<T> {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Fault> {
        let Query(parameters) = Query::try_from_uri(&parts.uri).map_err(Fault::bad_request)?;
        Ok(Self(parameters))
    }
}

/// The variable segments of the path. A malformed one names nothing.
pub struct Segments<T>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Segments<T> {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Fault> {
        let path = Path::from_request_parts(parts, state).await;
        let Path(segments) = path.map_err(|error| Fault::new(StatusCode::NOT_FOUND, error))?;
        Ok(Self(segments))
    }
}

/// A photo's `id` or `content`, as JSON has it.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Hash(pub u64);

impl TryFrom<String> for Hash {
    type Error = anyhow::Error;

    fn try_from(text: String) -> anyhow::Result<Self> {
        let hash = u64::from_str_radix(&text, 16).ok();
        let message = || format!("`{text}` is not an id, which is 16 hexadecimal digits");
        hash.map(Self).with_context(message)
    }
}

/// `X,Y,W,H`.
#[derive(Clone, Copy, PartialEq, Eq, std::hash::Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct Crop(pub [u32; 4]);

impl Crop {
    pub fn of(self, picture: &Picture) -> Result<Picture, PictureError> {
        let [x, y, width, height] = self.0;
        picture.crop(x, y, width, height)
    }
}

impl TryFrom<String> for Crop {
    type Error = anyhow::Error;

    fn try_from(text: String) -> anyhow::Result<Self> {
        crate::search::crop(&text).map(Self)
    }
}

/// The flags of `likeness search`, with ids in place of paths. A misspelt name is an error, because
/// ignoring it would answer another question.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Question {
    photo: Option<Hash>,
    crop: Option<Crop>,
    like: String,
    unlike: String,
    #[serde(rename = "where")]
    filter: String,
    text: String,
    text_weight: Option<f32>,
    #[serde(rename = "in")]
    folder: Option<PathBuf>,
    top: Option<usize>,
    offset: usize,
    min_score: f32,
    best_per: Option<String>,
    approximate: Option<f32>,
    fuse: bool,
    densities: Option<String>,
    choquet: bool,
    explain: bool,
}

impl Question {
    pub fn search(self) -> Result<Search, Fault> {
        self.checked().map_err(Fault::bad_request)
    }

    fn checked(self) -> anyhow::Result<Search> {
        let mut search = Search::default();
        let top = self.top.unwrap_or(search.top);
        ensure!(top <= MAX_TOP, "`top` is {MAX_TOP} at most, not {top}");
        let densities = self.densities.as_deref().map(scoring::densities);
        let scoring = Scoring {
            fuse: self.fuse,
            densities: densities.transpose().context("cannot use `densities`")?,
            choquet: self.choquet,
            ..Scoring::default()
        };
        search.example = self.photo.map(|Hash(id)| Example::Photo(id));
        search.crop = self.crop.map(|Crop(crop)| crop);
        search.liked = photos(&self.like)?;
        search.unliked = photos(&self.unlike)?;
        search.filter = self.filter;
        search.text = self.text;
        search.text_weight = self.text_weight.unwrap_or(search.text_weight);
        search.folder = self.folder;
        search.top = top;
        search.offset = self.offset;
        search.min_score = self.min_score;
        search.fusion = scoring.fusion();
        search.best_per = self.best_per;
        search.approximate = self.approximate;
        search.explain = self.explain;
        Ok(search)
    }
}

fn photos(ids: &str) -> anyhow::Result<Vec<Example>> {
    let photo = |id: &str| Ok(Example::Photo(Hash::try_from(id.to_owned())?.0));
    ids.split_terminator(',').map(photo).collect()
}
