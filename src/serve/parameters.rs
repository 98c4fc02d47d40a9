//! What a request's address says.

use std::path::PathBuf;

use axum::extract::{FromRequestParts, Path, Query};
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::fault::Fault;
use crate::library::{Example, Search};
use crate::picture::{PictureError, Window};
use crate::score::{Fusion, FuzzyMeasure};

/// The most hits or keywords in one response.
const MAX_TOP: usize = 1000;

/// The query string. Unlike axum's own extractor, it refuses in JSON.
pub(super) struct Parameters<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Parameters<T> {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Fault> {
        let Query(parameters) = Query::try_from_uri(&parts.uri).map_err(Fault::bad_request)?;
        Ok(Self(parameters))
    }
}

/// The variable segments of the path. A malformed one names nothing.
pub(super) struct Segments<T>(pub T);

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
pub(super) struct Hash(pub u64);

impl TryFrom<String> for Hash {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let message = |_| format!("`{text}` is not an id, which is 16 hexadecimal digits");
        u64::from_str_radix(&text, 16).map(Self).map_err(message)
    }
}

/// `X,Y,W,H`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Crop(pub Window);

impl TryFrom<String> for Crop {
    type Error = PictureError;

    fn try_from(text: String) -> Result<Self, PictureError> {
        text.parse().map(Self)
    }
}

/// A [`Search`], with photos given by id. A misspelt name is an error, because ignoring it would
/// answer another question.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Question {
    photo: Option<Hash>,
    by: Option<String>,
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
        let mut search = Search::default();
        let top = self.top.unwrap_or(search.top);
        if top > MAX_TOP {
            return Err(Fault::bad_request(format_args!(
                "`top` is {MAX_TOP} at most, not {top}"
            )));
        }
        search.fusion = self.fusion()?;
        search.example = self.photo.map(|Hash(id)| Example::Photo(id));
        search.by = self.by;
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
        search.best_per = self.best_per;
        search.approximate = self.approximate;
        search.explain = self.explain;
        Ok(search)
    }

    fn fusion(&self) -> Result<Option<Fusion>, Fault> {
        let measure = match &self.densities {
            Some(text) => FuzzyMeasure::parse_densities(text).map_err(|cause| {
                Fault::bad_request(format_args!("cannot use `densities`: {cause}"))
            })?,
            None if self.fuse || self.choquet => FuzzyMeasure::default(),
            None => return Ok(None),
        };
        Ok(Some(if self.choquet {
            Fusion::choquet(measure)
        } else {
            Fusion::sugeno(measure)
        }))
    }
}

fn photos(ids: &str) -> Result<Vec<Example>, Fault> {
    let photo = |id: &str| Hash::try_from(id.to_owned()).map(|Hash(id)| Example::Photo(id));
    let photos: Result<_, _> = ids.split_terminator(',').map(photo).collect();
    photos.map_err(Fault::bad_request)
}
