//! Searching the library by example, by words or by both.

mod error;
mod example;

use std::path::PathBuf;

use serde::Serialize;
use tantivy::collector::TopDocs;
use tantivy::collector::sort_key::{SortByBytes, SortBySimilarityScore};
use tantivy::query::{BooleanQuery, ConstScoreQuery, Query};
use tantivy::{Order, Searcher};

pub use self::error::SearchError;
pub use self::example::Example;
use self::example::Examples;
use super::fields::{CONTENT, ID, LOCATION};
use super::{Library, LibraryError, Photo};
use crate::picture::Window;
use crate::score::{Explanation, Fusion, ImageQuery, QueryError};
use crate::search::TopImages;

/// A question for [`Library::search`]. Start from the default, which lists the first 20 photos.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Search {
    /// The picture to look for. An [`Example::Photo`] is left out of its own results.
    pub example: Option<Example>,
    /// The [name](super::NamedField::name) of the descriptor to compare by, if not the first. It finds
    /// only the photos that it has described; [`Library::lacking`] counts the others.
    pub by: Option<String>,
    /// The part of the example to look for.
    pub crop: Option<Window>,
    /// More pictures of the kind that is wanted.
    pub liked: Vec<Example>,
    /// Pictures of a kind that is not.
    pub unliked: Vec<Example>,
    /// A [filter](Library::filter) that every hit passes.
    pub filter: String,
    /// Words that rank as well as filter: a hit has at least one.
    pub text: String,
    /// How much `text` counts beside a picture, from 0 to 1; see [`TopImages::blend_text`].
    pub text_weight: f32,
    /// The folder that every hit is in.
    pub folder: Option<PathBuf>,
    /// The most hits.
    pub top: usize,
    /// How many better hits to skip.
    pub offset: usize,
    /// The least score of a hit.
    pub min_score: f32,
    /// How to fuse the region score with the global features, if at all.
    pub fusion: Option<Fusion>,
    /// Other [weights](ImageQuery::with_weights) than the descriptor's.
    pub weights: Vec<f32>,
    /// Keeps only the best hit for each value of this metadata column, or with `content` for each
    /// set of identical files.
    pub best_per: Option<String>,
    /// Searches [approximately](TopImages::approximate), for about this share of the exact hits.
    pub approximate: Option<f32>,
    /// Gives each hit of a search by picture its explanation.
    pub explain: bool,
}

impl Default for Search {
    fn default() -> Self {
        Self {
            example: None,
            by: None,
            crop: None,
            liked: Vec::new(),
            unliked: Vec::new(),
            filter: String::new(),
            text: String::new(),
            text_weight: 0.3,
            folder: None,
            top: 20,
            offset: 0,
            min_score: 0.0,
            fusion: None,
            weights: Vec::new(),
            best_per: None,
            approximate: None,
            explain: false,
        }
    }
}

impl Search {
    fn has_text(&self) -> bool {
        !self.text.trim().is_empty()
    }

    /// The visual part, unless the search names no picture.
    fn image_query(&self, examples: &Examples) -> Result<Option<ImageQuery>, SearchError> {
        let marks = self.liked.len() + self.unliked.len();
        if marks > ImageQuery::MAX_MARKS {
            return Err(QueryError::TooManyMarks(marks).into());
        }
        let example = match &self.example {
            Some(example) => Some(examples.describe(example, self.crop)?),
            None if self.crop.is_some() => return Err(SearchError::NeedsExample("a crop")),
            None if marks == 0 => return Ok(None),
            None => None,
        };
        let signatures = |marked: &[Example]| {
            let each = marked.iter().map(|one| examples.describe(one, None));
            each.collect::<Result<Vec<_>, _>>()
        };
        let (liked, unliked) = (signatures(&self.liked)?, signatures(&self.unliked)?);
        let mut query = ImageQuery::with_feedback(example.as_ref(), &liked, &unliked)?;
        if !self.weights.is_empty() {
            query = query.with_weights(&self.weights)?;
        }
        if let Some(fusion) = &self.fusion {
            query = query.fused(fusion.clone())?;
        }
        Ok(Some(query))
    }
}

/// A photo that a search found.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Found {
    /// From 0 to 1 in a search by picture, and BM25 in one by words alone.
    pub score: f32,
    /// The photo.
    #[serde(flatten)]
    pub photo: Photo,
    /// Why it has its score, if that was asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Explanation>,
    /// If an approximate search was asked for: whether it was [exact](TopImages::is_exact) after all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exact: Option<bool>,
}

impl Library {
    /// The photos that answer `search`, best first.
    ///
    /// With no picture to look for, they are ranked by the words of `text`, or else of `filter`,
    /// and then by path.
    pub fn search(&self, search: &Search) -> Result<Vec<Found>, SearchError> {
        let (searcher, matching) = (self.searcher(), self.matching(search)?);
        let examples = Examples::new(self, &searcher, search.by.as_deref())?;
        let Some(query) = search.image_query(&examples)? else {
            return self.search_words(&searcher, search, &matching);
        };
        let collector = self.collector(&examples, search, query)?;
        let hits = searcher.search(&matching, &collector);
        let found = hits.map_err(self.failed())?.into_iter().map(|hit| {
            let explanation = search.explain.then(|| collector.explain(&searcher, &hit));
            Ok(Found {
                score: hit.score,
                photo: self.photo(&searcher, hit.address)?,
                explanation: explanation.transpose().map_err(self.failed())?,
                exact: search.approximate.map(|_| collector.is_exact()),
            })
        });
        found.collect()
    }

    /// How many photos `search` cannot find, because no sync has described them yet with its
    /// descriptor. A search by words alone finds them all.
    pub fn lacking(&self, search: &Search) -> Result<u64, LibraryError> {
        if search.example.is_none() && search.liked.is_empty() && search.unliked.is_empty() {
            return Ok(0);
        }
        let searcher = self.searcher();
        let image = self.descriptor(&searcher, search.by.as_deref())?;
        let count = self.fields_of(&searcher).count_lacking(&searcher, image);
        count.map_err(self.failed())
    }

    /// The query for the photos that pass the filter, words and folder of `search`.
    pub fn matching(&self, search: &Search) -> Result<Box<dyn Query>, LibraryError> {
        let unscored = |query| Box::new(ConstScoreQuery::new(query, 0.0)) as Box<dyn Query>;
        let mut clauses = Vec::new();
        if search.has_text() {
            clauses.push(self.text(&search.text)?);
        }
        if clauses.is_empty() {
            clauses.push(self.filter(&search.filter)?);
        } else if !search.filter.trim().is_empty() {
            clauses.push(unscored(self.filter(&search.filter)?));
        }
        if let Some(folder) = &search.folder {
            clauses.push(unscored(self.under(folder)?));
        }
        Ok(Box::new(BooleanQuery::intersection(clauses)))
    }

    /// Why the photo `id` looks as much like the pictures of `search` as it does. Words take no part.
    pub fn explain(&self, search: &Search, id: u64) -> Result<Explanation, SearchError> {
        let searcher = self.searcher();
        let examples = Examples::new(self, &searcher, search.by.as_deref())?;
        let query = search.image_query(&examples)?;
        let query = query.ok_or(SearchError::NeedsExample("an explanation"))?;
        let explanation = query.explain(&examples.describe(&Example::Photo(id), None)?);
        Ok(explanation.map_err(QueryError::from)?)
    }

    fn collector(
        &self,
        examples: &Examples,
        search: &Search,
        query: ImageQuery,
    ) -> Result<TopImages, SearchError> {
        let mut query = examples.field.similar_to(query);
        if let Some(Example::Photo(id) | Example::PartOf(id, _)) = search.example {
            query = query.excluding(examples.searcher, [examples.address(id)?]);
        }
        let mut collector = (query.top(search.top).and_offset(search.offset))
            .min_score(search.min_score)
            .break_ties_by(ID);
        if search.has_text() {
            collector = collector.blend_text(search.text_weight);
        }
        if let Some(name) = &search.best_per {
            collector = collector.best_per(&self.group_field(name)?);
        }
        if let Some(recall) = search.approximate {
            collector = collector.approximate(recall);
        }
        collector.check_settings()?;
        Ok(collector)
    }

    fn group_field(&self, name: &str) -> Result<String, SearchError> {
        let mut known = Vec::from_iter(self.columns().into_iter().map(|column| column.name));
        let wanted = name.to_lowercase();
        if known.contains(&wanted) {
            let columns = self.fields().schema.get_field_name(self.fields().columns);
            Ok(format!("{columns}.{wanted}"))
        } else if wanted == CONTENT {
            Ok(wanted)
        } else {
            known.push(CONTENT.to_owned());
            let name = name.to_owned();
            Err(SearchError::UnknownGroup { name, known })
        }
    }

    fn search_words(
        &self,
        searcher: &Searcher,
        search: &Search,
        matching: &dyn Query,
    ) -> Result<Vec<Found>, SearchError> {
        if search.best_per.is_some() {
            return Err(SearchError::NeedsExample("keeping the best of each group"));
        } else if search.min_score.is_nan() {
            return Err(QueryError::LeastScore.into());
        }
        // `TopDocs` allocates for its whole range, and refuses an empty one.
        let left = (searcher.num_docs() as usize).saturating_sub(search.offset);
        let limit @ 1.. = search.top.min(left) else {
            return Ok(Vec::new());
        };
        let order = (
            (SortBySimilarityScore, Order::Desc),
            (SortByBytes::for_field(LOCATION), Order::Asc),
        );
        let top = TopDocs::with_limit(limit).and_offset(search.offset);
        let hits = searcher.search(matching, &top.order_by(order));
        let hits = hits.map_err(self.failed())?.into_iter();
        hits.take_while(|&((score, _), _)| score >= search.min_score)
            .map(|((score, _), address)| {
                Ok(Found {
                    score,
                    photo: self.photo(searcher, address)?,
                    explanation: None,
                    exact: search.approximate.map(|_| true),
                })
            })
            .collect()
    }
}
