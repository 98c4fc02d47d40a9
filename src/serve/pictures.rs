//! Thumbnails and previews of indexed photos.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::IntoResponse;
use serde::Deserialize;

use super::fault::Fault;
use super::parameters::{Hash, Parameters, Segments};
use super::site::Site;
use super::size::Size;

/// About 1,500 thumbnails. The browser keeps those that it has shown, so this serves other clients
/// and identical files.
const CACHE_BYTES: u64 = 32 << 20;

/// JPEGs by the hash of the file's bytes.
pub(super) type Cache = quick_cache::sync::Cache<(u64, Size), Bytes, ByLength>;

#[derive(Clone)]
pub(super) struct ByLength;

impl<K> quick_cache::Weighter<K, Bytes> for ByLength {
    fn weight(&self, _: &K, jpeg: &Bytes) -> u64 {
        jpeg.len() as u64
    }
}

pub(super) fn cache() -> Cache {
    Cache::with_weighter(1500, CACHE_BYTES, ByLength)
}

#[derive(Deserialize)]
pub(super) struct Version {
    content: Option<Hash>,
}

pub(super) async fn picture(
    State(site): State<Arc<Site>>,
    Parameters(version): Parameters<Version>,
    Segments((Hash(id), size)): Segments<(Hash, Size)>,
) -> Result<impl IntoResponse, Fault> {
    let content = version.content.map(|Hash(content)| content);
    let find = move |site: &Site| site.photo(id, content);
    let photo = site.searching.run(&site, find).await?;
    let keeping = if content == Some(photo.content) {
        "private, max-age=31536000, immutable"
    } else {
        "no-store"
    };
    let key = (photo.content, size);
    let make = site.decoding.run(&site, move |_| {
        let picture = photo.file()?.decode(None, size.area())?;
        // The encoder's buffer has room to spare, which the cache would hold on to uncounted.
        let jpeg = size.jpeg(&picture)?;
        Ok(Bytes::copy_from_slice(&jpeg))
    });
    let jpeg = site.pictures.get_or_insert_async(&key, make).await?;
    Ok((
        [(CONTENT_TYPE, "image/jpeg"), (CACHE_CONTROL, keeping)],
        jpeg,
    ))
}
