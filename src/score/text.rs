//! Fuzzy measures as people type them.

use super::{FuzzyMeasure, QueryError, Source};

impl FuzzyMeasure {
    /// Reads `regions=0.6,color=0.3` as [`from_densities`](Self::from_densities) would, or `paper`.
    pub fn parse_densities(text: &str) -> Result<Self, QueryError> {
        if text.trim().eq_ignore_ascii_case("paper") {
            return Ok(Self::paper());
        }
        Self::from_densities(&pairs(text, str::parse)?)
    }

    /// Reads `regions=0.6,color=0.3,regions+color=1` as [`from_table`](Self::from_table) would.
    pub fn parse_table(text: &str) -> Result<Self, QueryError> {
        let subset = |names: &str| names.split('+').map(str::parse).collect();
        Self::from_table(&pairs::<Vec<Source>>(text, subset)?)
    }
}

fn pairs<K>(
    text: &str,
    key: impl Fn(&str) -> Result<K, QueryError>,
) -> Result<Vec<(K, f32)>, QueryError> {
    let pair = |pair: &str| {
        let malformed = || QueryError::Malformed(pair.to_owned());
        let (name, value) = pair.split_once('=').ok_or_else(malformed)?;
        Ok((key(name)?, value.trim().parse().map_err(|_| malformed())?))
    };
    let pairs = text.split(',').filter(|pair| !pair.trim().is_empty());
    pairs.map(pair).collect()
}
