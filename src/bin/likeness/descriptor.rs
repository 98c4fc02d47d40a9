//! The `--descriptor` flag, and loading a descriptor's model.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use tantivy_likeness::Descriptor;
use tantivy_likeness::describe::neural::OnnxSettings;
use tantivy_likeness::library::Library;

use crate::terminal;

/// The settings that name a file. In `FILE.json` they are relative to its folder.
const PATH_SETTINGS: [&str; 2] = ["model", "weights"];

#[derive(clap::Args)]
pub struct Choice {
    /// standard (the default), classic, mobilenet, FILE.onnx, or FILE.json for one with settings
    #[arg(long, value_name = "NAME|FILE")]
    descriptor: Option<PathBuf>,
}

impl Choice {
    /// The descriptor that was asked for, if any was, with its model loaded.
    pub fn chosen(&self) -> Result<Option<Descriptor>> {
        self.descriptor.as_deref().map(load).transpose()
    }
}

/// The descriptor that a name or a file stands for, with its model loaded.
pub fn load(choice: &Path) -> Result<Descriptor> {
    let descriptor = parse(choice)?;
    prepare(&descriptor)?;
    Ok(descriptor)
}

/// The library's name for one of its descriptors, given that name or the file that it was added by.
pub fn name_in(library: &Library, choice: &Path) -> Result<String> {
    let name = match choice.extension() {
        Some(_) => library.name_of(&parse(choice)?),
        None => None,
    };
    let name = name.unwrap_or_else(|| choice.display().to_string());
    Ok(library
        .descriptor(&library.searcher(), Some(&name))?
        .name
        .clone())
}

fn parse(choice: &Path) -> Result<Descriptor> {
    let descriptor = match choice.extension() {
        Some(extension) if extension.eq_ignore_ascii_case("onnx") => {
            OnnxSettings::new(choice).try_into()?
        }
        Some(extension) if extension.eq_ignore_ascii_case("json") => read(choice)
            .with_context(|| format!("cannot use the descriptor in {}", choice.display()))?,
        Some(_) => bail!(
            "cannot use {}: a descriptor's file is FILE.onnx or FILE.json",
            choice.display()
        ),
        None => serde_json::from_value(json!({ "name": choice.to_string_lossy().to_lowercase() }))?,
    };
    Ok(descriptor)
}

/// Loads the descriptor's model, with a bar if that takes a download.
pub fn prepare(descriptor: &Descriptor) -> Result<()> {
    let bar = OnceCell::new();
    Ok(descriptor.prepare(&|download| {
        let bar = bar.get_or_init(|| terminal::progress("Downloading the model", download.total));
        bar.set_position(download.received);
    })?)
}

fn read(file: &Path) -> Result<Descriptor> {
    let mut settings: Value =
        serde_json::from_str(fs::read_to_string(file)?.trim_start_matches('\u{feff}'))?;
    if matches!(settings["name"].as_str(), Some("onnx" | "mobilenet")) {
        for key in PATH_SETTINGS {
            if let Some(path) = settings[key].as_str() {
                settings[key] = serde_json::to_value(file.with_file_name("").join(path))?;
            }
        }
    }
    Ok(serde_json::from_value(settings)?)
}
