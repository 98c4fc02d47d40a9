//! The JSON API.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash as _, Hasher};
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use tantivy::collector::Count;

use super::fault::Fault;
use super::parameters::{Crop, Hash, Parameters, Question, Segments};
use super::site::Site;
use super::size::Size;
use super::upload::{MAX_UPLOAD, Upload};
use crate::library::{Coverage, Example, Found, Library, Photo, Search};
use crate::score::{Explanation, FuzzyMeasure, Source};

type Answer<T> = Result<Json<T>, Fault>;

/// The index as a whole.
#[derive(Serialize)]
#[cfg_attr(all(test, feature = "schema"), derive(schemars::JsonSchema))]
pub(super) struct Overview {
    /// How many photos it has.
    photos: u64,
    /// Changes when a commit changes the photos.
    revision: String,
    /// The first descriptor's name and version.
    descriptor: String,
    /// All its descriptors. A search uses the first, unless `by` names another.
    descriptors: Vec<Coverage>,
    /// The densities of `fuse=true`.
    densities: BTreeMap<Source, f32>,
    /// The most bytes in a request's body.
    max_upload: usize,
}

pub(super) async fn overview(State(site): State<Arc<Site>>) -> Answer<Overview> {
    let overview = site.searching.run(&site, |site| {
        let library = site.library()?;
        let searcher = library.searcher();
        let mut revision = DefaultHasher::new();
        searcher.generation().segments().hash(&mut revision);
        let measure = FuzzyMeasure::default();
        Ok(Json(Overview {
            photos: searcher.num_docs(),
            revision: format!("{:016x}", revision.finish()),
            descriptor: library.field().descriptor().to_string(),
            descriptors: library.coverage(&searcher)?,
            densities: Source::ALL
                .map(|source| (source, measure.of(&[source])))
                .into(),
            max_upload: MAX_UPLOAD,
        }))
    });
    overview.await
}

/// A photo or a hit, and whether its file is there now.
#[derive(Serialize)]
#[cfg_attr(all(test, feature = "schema"), derive(schemars::JsonSchema))]
pub(super) struct Checked<T> {
    #[serde(flatten)]
    item: T,
    /// The file has gone, or its drive is unplugged.
    missing: bool,
}

pub(super) async fn photo(
    State(site): State<Arc<Site>>,
    Segments(Hash(id)): Segments<Hash>,
) -> Answer<Checked<Photo>> {
    let find = move |site: &Site| site.photo(id, None);
    let item = site.searching.run(&site, find).await?;
    let missing = site.missing(vec![item.path.clone()]).await[0];
    Ok(Json(Checked { item, missing }))
}

/// A page of results.
#[derive(Serialize)]
#[cfg_attr(all(test, feature = "schema"), derive(schemars::JsonSchema))]
pub(super) struct Hits {
    /// Best first. The last page has fewer than `top`.
    hits: Vec<Checked<Found>>,
    /// How many photos a search by picture could not find, as its descriptor has not described them yet.
    lacking: u64,
}

pub(super) async fn search(
    State(site): State<Arc<Site>>,
    Parameters(question): Parameters<Question>,
    upload: Upload,
) -> Answer<Hits> {
    let search =
        |library: &Library, search| Ok((library.search(&search)?, library.lacking(&search)?));
    let Json((hits, lacking)) = answer(&site, question, upload, search).await?;
    let paths = hits.iter().map(|hit| hit.photo.path.clone()).collect();
    let missing = site.missing(paths).await;
    let checked = |(item, missing)| Checked { item, missing };
    let hits = hits.into_iter().zip(missing).map(checked).collect();
    Ok(Json(Hits { hits, lacking }))
}

pub(super) async fn explanation(
    State(site): State<Arc<Site>>,
    Segments(Hash(id)): Segments<Hash>,
    Parameters(question): Parameters<Question>,
    upload: Upload,
) -> Answer<Explanation> {
    answer(&site, question, upload, move |library, search| {
        Ok(library.explain(&search, id)?)
    })
    .await
}

/// The photos that pass a filter, and their commonest keywords.
#[derive(Serialize)]
#[cfg_attr(all(test, feature = "schema"), derive(schemars::JsonSchema))]
pub(super) struct Counts {
    /// How many pass.
    photos: usize,
    /// Commonest first.
    keywords: Vec<KeywordCount>,
}

/// A keyword and how often it occurs.
#[derive(Serialize)]
#[cfg_attr(all(test, feature = "schema"), derive(schemars::JsonSchema))]
struct KeywordCount {
    /// In lower case. The filter `keyword:"blue sky"` finds its photos.
    keyword: String,
    /// How many of the photos that pass have it.
    photos: u64,
}

pub(super) async fn keywords(
    State(site): State<Arc<Site>>,
    Parameters(question): Parameters<Question>,
) -> Answer<Counts> {
    answer(&site, question, Upload::Nothing, |library, search| {
        let (searcher, query) = (library.searcher(), library.matching(&search)?);
        let counts = library.keyword_counts(&searcher, &query, search.top)?;
        let count = |(keyword, photos)| KeywordCount { keyword, photos };
        Ok(Counts {
            photos: searcher.search(&query, &Count).map_err(Fault::internal)?,
            keywords: counts.into_iter().map(count).collect(),
        })
    })
    .await
}

/// Runs `job` on the search that a request's address and body make together.
async fn answer<T: Send + 'static>(
    site: &Arc<Site>,
    question: Question,
    upload: Upload,
    job: impl FnOnce(&Library, Search) -> Result<T, Fault> + Send + 'static,
) -> Answer<T> {
    let mut search = question.search()?;
    if search.example.is_some() && !matches!(upload, Upload::Nothing) {
        return Err(Fault::bad_request("give `photo` or a body, not both"));
    }
    let pool = if search.crop.is_some() || matches!(upload, Upload::Picture(..)) {
        &site.decoding
    } else {
        &site.searching
    };
    let answer = pool.run(site, |site| {
        if let (Some(Example::Photo(id)), Some(crop)) = (&search.example, search.crop) {
            search.example = Some(Example::PartOf(
                *id,
                site.part(*id, crop, search.by.as_deref())?,
            ));
            search.crop = None;
        }
        search.example = upload.example(&mut search.crop)?.or(search.example);
        job(&*site.library()?, search)
    });
    answer.await.map(Json)
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Describing {
    by: Option<String>,
    crop: Option<Crop>,
    jpeg: Option<Size>,
}

/// An uploaded picture, or the part of it that `crop` names.
#[derive(Serialize)]
#[cfg_attr(all(test, feature = "schema"), derive(schemars::JsonSchema))]
pub(super) struct Description {
    /// Its signature, in base64. Searching by this spares sending and decoding the picture again.
    signature: String,
    /// Its upright width in pixels.
    width: u32,
    /// Its upright height in pixels.
    height: u32,
    /// With `jpeg=thumbnail` or `jpeg=preview`, an upright JPEG of it as a `data:` URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    jpeg: Option<String>,
}

pub(super) async fn describe(
    State(site): State<Arc<Site>>,
    Parameters(Describing { by, crop, jpeg }): Parameters<Describing>,
    upload: Upload,
) -> Answer<Description> {
    let description = site.decoding.run(&site, move |site| {
        let mut crop = crop.map(|Crop(crop)| crop);
        let Some(Example::Picture(picture)) = upload.example(&mut crop)? else {
            return Err(Fault::bad_request("send a picture's bytes as the body"));
        };
        let library = site.library()?;
        let image = library.descriptor(&library.searcher(), by.as_deref())?;
        let signature = image.field.describe(&picture)?;
        let (width, height) = picture.dimensions();
        let jpeg = jpeg.map(|size| size.jpeg(&picture)).transpose()?;
        Ok(Json(Description {
            signature: BASE64_STANDARD.encode(signature.to_bytes()),
            width,
            height,
            jpeg: jpeg
                .map(|jpeg| format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg))),
        }))
    });
    description.await
}
