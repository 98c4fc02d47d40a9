//! The `--descriptor` flag.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;
use tantivy_likeness::Descriptor;

#[derive(clap::Args)]
pub struct Choice {
    /// standard (the default), classic, mobilenet, FILE.onnx, or FILE.json for one with settings
    #[arg(long, value_name = "NAME|FILE")]
    descriptor: Option<PathBuf>,
}

impl Choice {
    /// The descriptor that was asked for, if any was.
    pub fn chosen(&self) -> Result<Option<Descriptor>> {
        let Some(choice) = &self.descriptor else {
            return Ok(None);
        };
        let descriptor = if choice.extension().is_some() {
            let read = || -> Result<_> {
                Ok(serde_json::from_str(
                    fs::read_to_string(choice)?.trim_start_matches('\u{feff}'),
                )?)
            };
            read().with_context(|| format!("cannot use the descriptor in {}", choice.display()))?
        } else {
            serde_json::from_value(json!({ "name": choice.to_string_lossy().to_lowercase() }))?
        };
        Ok(Some(descriptor))
    }
}
