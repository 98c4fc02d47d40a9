//! The flags that choose how images are scored.

use anyhow::{Context, Result};
use tantivy_likeness::score::{Integral, QueryError};
use tantivy_likeness::{Fusion, FuzzyMeasure, ImageQuery, Source};

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Scoring")]
pub struct Scoring {
    /// Fuse regions, homogram, color and energy by a Sugeno integral
    #[arg(long)]
    pub fuse: bool,
    /// Fuse with these densities, each from 0 to 1; `paper` is homogram=0.4,color=0.4,energy=0.2
    #[arg(long, value_name = "SOURCE=DENSITY,...", value_parser = densities)]
    pub densities: Option<FuzzyMeasure>,
    /// Fuse with a measure for every subset, as in regions=0.6,color=0.3,regions+color=1
    #[arg(long, value_name = "SUBSET=MEASURE,...", value_parser = table, conflicts_with = "densities")]
    pub measure: Option<FuzzyMeasure>,
    /// Fuse by the Choquet integral instead
    #[arg(long)]
    pub choquet: bool,
    /// The weight of each group of the region distance; for classic, colour then texture
    #[arg(
        long,
        value_name = "W[,W]",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    pub weights: Vec<f32>,
}

impl Scoring {
    /// The fusion that the flags ask for, if any.
    pub fn fusion(&self) -> Option<Fusion> {
        let measure = self.densities.clone().or_else(|| self.measure.clone());
        (self.fuse || self.choquet || measure.is_some()).then(|| Fusion {
            measure: measure.unwrap_or_default(),
            integral: if self.choquet {
                Integral::Choquet
            } else {
                Integral::Sugeno
            },
        })
    }

    /// `query`, scored as the flags ask.
    pub fn apply(&self, mut query: ImageQuery) -> Result<ImageQuery, QueryError> {
        if !self.weights.is_empty() {
            query = query.with_weights(&self.weights)?;
        }
        match self.fusion() {
            Some(fusion) => query.fused(fusion),
            None => Ok(query),
        }
    }
}

/// Reads `SOURCE=DENSITY,...`, or `paper`.
pub fn densities(text: &str) -> Result<FuzzyMeasure> {
    if text.trim().eq_ignore_ascii_case("paper") {
        return Ok(FuzzyMeasure::paper());
    }
    Ok(FuzzyMeasure::from_densities(&pairs(text, |name| {
        name.parse::<Source>()
    })?)?)
}

fn table(text: &str) -> Result<FuzzyMeasure> {
    let subset = |names: &str| {
        names
            .split('+')
            .map(str::parse)
            .collect::<Result<Vec<Source>, _>>()
    };
    Ok(FuzzyMeasure::from_table(&pairs(text, subset)?)?)
}

fn pairs<K>(text: &str, key: impl Fn(&str) -> Result<K, QueryError>) -> Result<Vec<(K, f32)>> {
    let pair = |pair: &str| {
        let (name, value) = pair
            .split_once('=')
            .with_context(|| format!("`{pair}` is not of the form color=0.3"))?;
        let number = value
            .trim()
            .parse()
            .with_context(|| format!("`{value}` is not a number"))?;
        Ok((key(name)?, number))
    };
    text.split(',')
        .filter(|pair| !pair.trim().is_empty())
        .map(pair)
        .collect()
}
