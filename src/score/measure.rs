//! Fuzzy measures and their integrals (Song et al. 2006, section III.2).

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::QueryError;

/// One opinion of how alike two images are, as a score from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// The region score of a plain search.
    Regions,
    /// The grey levels, counted by how smooth their surroundings are.
    Homogram,
    /// Sixteen colours and their shares.
    Color,
    /// The fine detail along, across and diagonally.
    Energy,
}

impl Source {
    /// Every source, in the order in which the integrals take their scores.
    pub const ALL: [Self; 4] = [Self::Regions, Self::Homogram, Self::Color, Self::Energy];

    fn name(self) -> &'static str {
        ["regions", "homogram", "color", "energy"][self as usize]
    }

    fn bit(self) -> usize {
        1 << self as usize
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Source {
    type Err = QueryError;

    fn from_str(text: &str) -> Result<Self, QueryError> {
        let name = text.trim().to_lowercase().replace("colour", "color");
        let source = Self::ALL.into_iter().find(|source| source.name() == name);
        source.ok_or_else(|| QueryError::UnknownSource(text.to_owned()))
    }
}

/// The number of subsets of the sources. A subset is the sum of its sources' bits.
pub(super) const SUBSETS: usize = 1 << Source::ALL.len();

fn bits(sources: &[Source]) -> usize {
    sources.iter().fold(0, |bits, source| bits | source.bit())
}

pub(super) fn members(subset: usize) -> impl Iterator<Item = Source> + Clone {
    Source::ALL
        .into_iter()
        .filter(move |source| subset & source.bit() != 0)
}

/// The importance of each subset of sources: the best score that an image can reach on those
/// sources alone. It is always monotone, 0 for no source and 1 for all.
///
/// With `serde` it is the table that [`Self::from_table`] takes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "Table", try_from = "Table")]
pub struct FuzzyMeasure {
    /// By subset. A source that takes no part changes no value.
    pub(super) values: [f32; SUBSETS],
    sources: usize,
}

/// A step of the paper's algorithm: a source's score, and the sources that score as much or more.
#[derive(Clone, Copy)]
pub(super) struct Level {
    pub source: Source,
    pub score: f32,
    pub subset: usize,
    pub measure: f32,
}

impl FuzzyMeasure {
    /// Sugeno's λ-measure, in which `g(A ∪ B) = g(A) + g(B) + λ·g(A)·g(B)`, with λ solved so that
    /// all sources together measure 1. A source with density 0, or none, takes no part; one that is
    /// alone measures 1.
    pub fn from_densities(densities: &[(Source, f32)]) -> Result<Self, QueryError> {
        let singles = densities
            .iter()
            .map(|(source, density)| (std::slice::from_ref(source), *density));
        let given = checked_table(singles)?;
        let density = |source: Source| f64::from(given[source.bit()].unwrap_or(0.0));
        let sources: usize = members(SUBSETS - 1)
            .filter(|&source| density(source) > 0.0)
            .map(Source::bit)
            .sum();
        if sources == 0 {
            return Err(QueryError::NoSource);
        }
        let measure = |subset: usize, lambda: f64| {
            members(subset)
                .map(density)
                .fold(0.0, |sum, density| sum + density + lambda * sum * density)
        };
        // The measure of all sources grows with λ. Bisect on ln(1 + λ), which spans every order
        // of magnitude that `f32` densities can call for.
        let (mut low, mut high) = (-60.0f64, 220.0);
        for _ in 0..80 {
            let middle = (low + high) / 2.0;
            *(if measure(sources, middle.exp_m1()) < 1.0 {
                &mut low
            } else {
                &mut high
            }) = middle;
        }
        let values = std::array::from_fn(|subset| match subset & sources {
            all if all == sources => 1.0,
            some => (measure(some, low.exp_m1()) as f32).min(1.0),
        });
        Ok(Self { values, sources })
    }

    /// A measure given subset by subset. The table must have every subset of the sources that it
    /// names, except that the empty and the full one may be left out.
    pub fn from_table<S: AsRef<[Source]>>(table: &[(S, f32)]) -> Result<Self, QueryError> {
        let mut given = checked_table(
            table
                .iter()
                .map(|(subset, value)| (subset.as_ref(), *value)),
        )?;
        let sources = (0..SUBSETS)
            .filter(|&subset| given[subset].is_some())
            .fold(0, |all, subset| all | subset);
        if sources == 0 {
            return Err(QueryError::NoSource);
        }
        let whole = *given[sources].get_or_insert(1.0);
        let mut values = [0.0; SUBSETS];
        for subset in (1..SUBSETS).filter(|subset| subset & sources != 0) {
            let missing = || QueryError::MissingSubset(members(subset & sources).collect());
            values[subset] = given[subset & sources].ok_or_else(missing)?;
        }
        values[0] = given[0].unwrap_or(0.0);
        for (smaller, source) in
            (0..SUBSETS).flat_map(|subset| Source::ALL.map(|source| (subset, source)))
        {
            let larger = smaller | source.bit();
            if values[smaller] > values[larger] {
                return Err(QueryError::NotMonotone {
                    smaller: members(smaller & sources).collect(),
                    smaller_value: values[smaller],
                    larger: members(larger & sources).collect(),
                    larger_value: values[larger],
                });
            }
        }
        if whole != 1.0 {
            return Err(QueryError::NotNormal {
                subset: members(sources).collect(),
                value: whole,
            });
        }
        Ok(Self { values, sources })
    }

    /// The setting of Song et al.: colour 0.4, homogram 0.4 and energy 0.2, with no regions.
    pub fn paper() -> Self {
        let densities = [
            (Source::Homogram, 0.4),
            (Source::Color, 0.4),
            (Source::Energy, 0.2),
        ];
        Self::from_densities(&densities).expect("the densities are in range")
    }

    /// The sources that take part.
    pub fn sources(&self) -> impl Iterator<Item = Source> + Clone + use<> {
        members(self.sources)
    }

    /// The measure of a subset.
    pub fn of(&self, subset: &[Source]) -> f32 {
        self.values[bits(subset)]
    }

    /// Equation (11): the greatest `min(h(xᵢ), g(Hᵢ))`. Scores are in the order of [`Source::ALL`].
    pub fn sugeno(&self, scores: [f32; 4]) -> f32 {
        self.levels(scores)
            .map(|level| level.score.min(level.measure))
            .fold(0.0, f32::max)
    }

    /// The Choquet integral: each rise in score, times the measure of the sources that reach it.
    pub fn choquet(&self, scores: [f32; 4]) -> f32 {
        let (mut sum, mut reached) = (0.0, 0.0);
        for level in self.levels(scores) {
            sum += (level.score - reached) * level.measure;
            reached = level.score;
        }
        sum.min(reached)
    }

    /// Step 3 of the paper's algorithm: the sources by rising score.
    pub(super) fn levels(&self, scores: [f32; 4]) -> impl Iterator<Item = Level> {
        let mut order = Source::ALL;
        order.sort_by(|&one, &other| scores[one as usize].total_cmp(&scores[other as usize]));
        let mut left = self.sources;
        let taking_part = order
            .into_iter()
            .filter(|source| self.sources & source.bit() != 0);
        taking_part.map(move |source| {
            let subset = left;
            left -= source.bit();
            Level {
                source,
                score: scores[source as usize],
                subset,
                measure: self.values[subset],
            }
        })
    }
}

impl Default for FuzzyMeasure {
    /// Regions first, and the three global features as a second opinion.
    fn default() -> Self {
        let densities = [
            (Source::Regions, 0.99),
            (Source::Homogram, 0.1),
            (Source::Color, 0.1),
            (Source::Energy, 0.1),
        ];
        Self::from_densities(&densities).expect("the densities are in range")
    }
}

type Table = Vec<(Vec<Source>, f32)>;

impl From<FuzzyMeasure> for Table {
    fn from(measure: FuzzyMeasure) -> Self {
        let subsets = (1..SUBSETS).filter(|subset| subset & !measure.sources == 0);
        let row = |subset| (members(subset).collect(), measure.values[subset]);
        subsets.map(row).collect()
    }
}

impl TryFrom<Table> for FuzzyMeasure {
    type Error = QueryError;

    fn try_from(table: Table) -> Result<Self, QueryError> {
        Self::from_table(&table)
    }
}

/// The given values by subset, each once and in range.
fn checked_table<'a>(
    rows: impl Iterator<Item = (&'a [Source], f32)>,
) -> Result<[Option<f32>; SUBSETS], QueryError> {
    let mut given = [None; SUBSETS];
    for (subset, value) in rows {
        let most = if subset.is_empty() { 0.0 } else { 1.0 };
        if !(0.0..=most).contains(&value) {
            return Err(QueryError::OutOfRange {
                subset: subset.to_vec(),
                value,
            });
        }
        if given[bits(subset)].replace(value).is_some() {
            return Err(QueryError::Repeated(subset.to_vec()));
        }
    }
    Ok(given)
}
