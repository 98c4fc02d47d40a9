//! The flags that choose how images are scored.

use tantivy_likeness::score::QueryError;
use tantivy_likeness::{Fusion, FuzzyMeasure, ImageQuery};

#[derive(clap::Args)]
#[command(next_help_heading = "Scoring")]
pub struct Scoring {
    /// Fuse regions, homogram, color and energy by a Sugeno integral
    #[arg(long)]
    fuse: bool,
    /// Fuse with these densities, each from 0 to 1; `paper` is homogram=0.4,color=0.4,energy=0.2
    #[arg(long, value_name = "SOURCE=DENSITY,...", value_parser = FuzzyMeasure::parse_densities)]
    densities: Option<FuzzyMeasure>,
    /// Fuse with a measure for every subset, as in regions=0.6,color=0.3,regions+color=1
    #[arg(long, value_name = "SUBSET=MEASURE,...", value_parser = FuzzyMeasure::parse_table, conflicts_with = "densities")]
    measure: Option<FuzzyMeasure>,
    /// Fuse by the Choquet integral instead
    #[arg(long)]
    choquet: bool,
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
        let fusion = if self.choquet {
            Fusion::choquet
        } else {
            Fusion::sugeno
        };
        (self.fuse || self.choquet || measure.is_some())
            .then(|| fusion(measure.unwrap_or_default()))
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
