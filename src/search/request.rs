//! A search as plain data, and what is done with its hits once they are ranked: collapsing and paging.

use serde::{Deserialize, Serialize};
use tantivy::Score;

use super::hit::{self, KeyedHit};
use crate::score::{ImageQuery, QueryError, Rank};
use crate::signature::Signature;

/// The BM25 score that counts as half of the best possible match of words.
const HALF_MATCH: Score = 4.0;

/// All that a search by image asks, apart from its filter. It names no index, so with `serde` it can
/// be sent to wherever one is.
///
/// [`TopImages::request`](super::TopImages::request) gives one, and
/// [`ImageField::search`](crate::ImageField::search) runs one. Each setting is explained at the method
/// of [`TopImages`](super::TopImages) that sets it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Request {
    /// What to look for. An image scores as the example that it is most like, and with none
    /// there are no hits.
    pub examples: Vec<ImageQuery>,
    /// The most hits. The default is 20.
    pub limit: usize,
    /// How many better hits to skip.
    pub offset: usize,
    /// The least score of a hit.
    pub min_score: Score,
    /// The fast field that orders equal scores.
    pub break_ties_by: Option<String>,
    /// The fast field for each of whose values one hit is kept.
    pub best_per: Option<String>,
    /// How much the filter's BM25 score counts.
    pub text_weight: Option<Score>,
    /// The fast field that scales scores, and how it does.
    pub boost_by: Option<(String, Boost)>,
    /// The least score at which two hits count as copies of each other.
    pub collapse: Option<Score>,
    /// The share of the exact hits that is wanted. The default is 1.
    pub recall: f32,
    /// Whether hits keep their signatures, so that a merge can collapse them.
    signatures: bool,
}

/// How a document's value in a fast field scales its score. A value below 0 counts as 0.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Boost {
    /// The score is multiplied by the value. A document with no value keeps its score.
    Factor,
    /// The score is multiplied by `1 − weight + weight · value / (value + half)`, and so stays below
    /// 1. This suits counts such as sales. A document with no value has the value 0.
    Saturating {
        /// The value that earns half of the boost.
        half: f32,
        /// The share of its score that a document with the value 0 loses, from 0 to 1.
        weight: f32,
    },
}

impl Boost {
    /// What stands in for the value of a document that has none.
    pub(super) fn missing_value(self) -> f32 {
        match self {
            Self::Factor => 1.0,
            Self::Saturating { .. } => 0.0,
        }
    }

    /// It is a number, and not negative, whatever the value.
    #[inline]
    pub(super) fn factor(self, value: f32) -> f32 {
        let value = if value > 0.0 {
            value.min(f32::MAX)
        } else {
            0.0
        };
        match self {
            Self::Factor => value,
            Self::Saturating { half, weight } => 1.0 - weight * (half / (value + half)),
        }
    }
}

impl Default for Request {
    fn default() -> Self {
        Self {
            examples: Vec::new(),
            limit: 20,
            offset: 0,
            min_score: 0.0,
            break_ties_by: None,
            best_per: None,
            text_weight: None,
            boost_by: None,
            collapse: None,
            recall: 1.0,
            signatures: false,
        }
    }
}

impl Request {
    /// The most hits, skipped ones included, of a search that collapses copies. Each is compared with
    /// all those before it.
    pub const MAX_COLLAPSED: usize = 2_000;

    /// Searches several indexes, and gives exactly the hits that one index with all their documents
    /// would give.
    ///
    /// `search` runs the request that it is handed on every index, [with
    /// keys](super::TopImages::with_keys), and returns one list of hits for each. It is called once,
    /// or again with a higher limit if copies were collapsed and too few hits are left. Equal scores
    /// that no field orders come in the order of the lists. For words that are blended in, give
    /// every index the same BM25 statistics. To leave a document out, exclude it in the filter.
    ///
    /// ```
    /// # use tantivy::{Searcher, query::AllQuery};
    /// # use tantivy_likeness::{ImageField, KeyedHit, Request};
    /// fn search(shards: &[Searcher], photo: &ImageField, request: &Request) -> tantivy::Result<Vec<KeyedHit>> {
    ///     request.merge(|request| {
    ///         let collector = photo.search(request.clone()).with_keys();
    ///         shards.iter().map(|shard| shard.search(&AllQuery, &collector)).collect()
    ///     })
    /// }
    /// ```
    pub fn merge<E: From<QueryError>>(
        &self,
        mut search: impl FnMut(&Self) -> Result<Vec<Vec<KeyedHit>>, E>,
    ) -> Result<Vec<KeyedHit>, E> {
        self.check()?;
        self.page(|depth| {
            let request = Self {
                limit: depth,
                offset: 0,
                collapse: None,
                signatures: self.needs_signatures(),
                ..self.clone()
            };
            let mut all = Vec::new();
            for (index, hits) in search(&request)?.into_iter().enumerate() {
                all.extend(hits.into_iter().map(|hit| KeyedHit { index, ..hit }));
            }
            hit::keep_best(&mut all, depth);
            Ok(all)
        })
    }

    pub(super) fn check(&self) -> Result<(), QueryError> {
        let is_fraction = |value: f32| (0.0..=1.0).contains(&value);
        match *self {
            _ if self.examples.len() > ImageQuery::MAX_MARKS => {
                Err(QueryError::TooManyMarks(self.examples.len()))
            }
            Self { min_score, .. } if min_score.is_nan() => Err(QueryError::LeastScore),
            Self { recall, .. } if !(recall > 0.0 && recall <= 1.0) => {
                Err(QueryError::Recall(recall))
            }
            Self {
                text_weight: Some(weight),
                ..
            } if !is_fraction(weight) => Err(QueryError::TextWeight(weight)),
            Self {
                boost_by: Some((_, Boost::Saturating { half, weight })),
                ..
            } if !(half > 0.0 && half.is_finite() && is_fraction(weight)) => {
                Err(QueryError::Boost { half, weight })
            }
            Self {
                collapse: Some(score),
                ..
            } if !is_fraction(score) => Err(QueryError::LeastCopyScore(score)),
            Self {
                collapse: Some(_), ..
            } if self.depth() > Self::MAX_COLLAPSED => {
                Err(QueryError::TooManyToCollapse(Self::MAX_COLLAPSED))
            }
            _ => Ok(()),
        }
    }

    /// How many hits lie on this page and before it.
    pub(super) fn depth(&self) -> usize {
        match self.limit {
            _ if self.examples.is_empty() => 0,
            0 => 0,
            limit => limit.saturating_add(self.offset),
        }
    }

    /// Whether a hit has its image's score, with no words and no boost.
    pub(super) fn is_visual_only(&self) -> bool {
        self.text_weight.is_none() && self.boost_by.is_none()
    }

    pub(super) fn needs_signatures(&self) -> bool {
        self.signatures || self.collapse.is_some()
    }

    /// The page that is asked for. `best` gives as many of the best hits as it is told to.
    pub(super) fn page<E>(
        &self,
        mut best: impl FnMut(usize) -> Result<Vec<KeyedHit>, E>,
    ) -> Result<Vec<KeyedHit>, E> {
        let wanted = self.depth();
        let mut hits = match self.collapse {
            _ if wanted == 0 => Vec::new(),
            None => best(wanted)?,
            Some(min_score) => {
                let mut depth = wanted;
                loop {
                    depth = depth.saturating_mul(4);
                    let hits = best(depth)?;
                    let is_all = hits.len() < depth;
                    let distinct = without_copies(hits, min_score, wanted);
                    if is_all || distinct.len() == wanted {
                        break distinct;
                    }
                }
            }
        };
        hits.drain(..self.offset.min(hits.len()));
        Ok(hits)
    }

    /// What a BM25 score adds to a blend.
    #[inline]
    pub(super) fn text_share(&self, bm25: Score) -> Score {
        let matched = 1.0 - HALF_MATCH / (bm25.max(0.0) + HALF_MATCH);
        self.text_weight.unwrap_or(0.0) * matched
    }

    /// The rank of a hit: its image's, plus the words' share, times its boost.
    #[inline]
    pub(super) fn combine(&self, visual: Rank, text_share: Score, factor: f32) -> Rank {
        let weight = 1.0 - self.text_weight.unwrap_or(0.0);
        Rank {
            score: (weight * visual.score + text_share) * factor,
            tie: if weight > 0.0 {
                visual.tie
            } else {
                visual.score
            },
        }
    }

    /// The rank that an image needs for [`Self::combine`] to reach `threshold`, at best.
    pub(super) fn needed(&self, threshold: Rank, text_share: Score, factor: f32) -> Rank {
        if self.is_visual_only() {
            return threshold;
        }
        let weight = 1.0 - self.text_weight.unwrap_or(0.0);
        Rank::of((threshold.score / factor - text_share - 1e-6) / weight.max(1e-9))
    }
}

/// The first `wanted` hits that are no copy of a better one that is kept.
fn without_copies(hits: Vec<KeyedHit>, min_score: Score, wanted: usize) -> Vec<KeyedHit> {
    let mut kept: Vec<(ImageQuery, Signature)> = Vec::new();
    let is_new = |hit: &KeyedHit| {
        let Some(signature) = &hit.signature else {
            return true;
        };
        let own = ImageQuery::new(signature);
        let finds =
            |query: &ImageQuery, image| query.score(image).is_ok_and(|score| score >= min_score);
        let is_new =
            !(kept.iter()).any(|(query, image)| finds(query, signature) && finds(&own, image));
        kept.extend(is_new.then(|| (own, signature.clone())));
        is_new
    };
    hits.into_iter().filter(is_new).take(wanted).collect()
}
