//! `likeness info`.

use std::io::{self, Write};

use anyhow::Result;
use indicatif::HumanBytes;
use tantivy_likeness::library::{Column, Coverage, Folder, Library, fields};

use crate::Common;
use crate::terminal::{self, Safe};

/// Show what the index holds, and the names that --where can use
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  likeness info\n  likeness info --skipped")]
pub struct Args {
    /// List the pictures that could not be indexed, and why
    #[arg(long)]
    skipped: bool,
}

/// What an index holds.
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Info {
    /// The index's own folder.
    index: String,
    /// How many photos it has.
    photos: u64,
    /// How many pictures could not be indexed.
    skipped: u64,
    /// How many segments the photos are in.
    segments: u64,
    /// The length of all its files.
    bytes: u64,
    /// The first descriptor's name and version.
    descriptor: String,
    /// The first descriptor with its settings, as `--descriptor FILE.json` takes it.
    settings: serde_json::Value,
    /// All its descriptors. A search uses the first, unless `--by` names another.
    descriptors: Vec<Listed>,
    /// The folders that it keeps in step.
    folders: Vec<Folder>,
    /// The metadata files that have been loaded.
    metadata: Vec<String>,
    /// The names that a filter can use in any index.
    fields: Vec<&'static str>,
    /// The names that the metadata files add.
    columns: Vec<Column>,
}

/// One of an index's descriptors.
#[derive(serde::Serialize, schemars::JsonSchema)]
struct Listed {
    #[serde(flatten)]
    coverage: Coverage,
    /// The descriptor with its settings, as `--descriptor FILE.json` takes it.
    settings: serde_json::Value,
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let library = common.place.open()?;
    let mut out = terminal::output();
    match (args.skipped, common.json) {
        (false, false) => Info::of(&library)?.write(&mut out)?,
        (false, true) => terminal::json_line(&mut out, &Info::of(&library)?)?,
        (true, json) => {
            for file in library.skipped() {
                match json {
                    true => terminal::json_line(&mut out, &file)?,
                    false => writeln!(out, "{}: {}", Safe(file.path.display()), Safe(file.reason))?,
                }
            }
        }
    }
    Ok(out.flush()?)
}

impl Info {
    fn of(library: &Library) -> Result<Self> {
        let (searcher, descriptor) = (library.searcher(), library.field().descriptor());
        // A writer may delete a file meanwhile.
        let files = library
            .path()
            .read_dir()?
            .flatten()
            .flat_map(|file| file.path().metadata());
        let metadata = library.metadata_files();
        let mut descriptors = Vec::new();
        for (coverage, image) in library
            .coverage(&searcher)?
            .into_iter()
            .zip(library.descriptors())
        {
            let settings = serde_json::to_value(image.field.descriptor())?;
            descriptors.push(Listed { coverage, settings });
        }
        Ok(Self {
            descriptors,
            index: std::path::absolute(library.path())?.display().to_string(),
            photos: searcher.num_docs(),
            skipped: library.skipped().len() as u64,
            segments: searcher.segment_readers().len() as u64,
            bytes: files.map(|file| file.len()).sum(),
            descriptor: descriptor.to_string(),
            settings: serde_json::to_value(descriptor)?,
            folders: library.folders(),
            metadata: metadata
                .iter()
                .map(|file| file.display().to_string())
                .collect(),
            fields: fields::names().collect(),
            columns: library.columns(),
        })
    }

    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let mut line =
            |name: &str, value: &dyn std::fmt::Display| writeln!(out, "{name:<11} {}", Safe(value));
        line("index", &self.index)?;
        line("photos", &self.photos)?;
        line("skipped", &self.skipped)?;
        line("size", &HumanBytes(self.bytes))?;
        for Listed { coverage, .. } in &self.descriptors {
            line("descriptor", &coverage.descriptor)?;
            if self.descriptors.len() > 1 {
                line("  name", &coverage.name)?;
            }
            if coverage.lacking > 0 {
                line("  lacking", &terminal::counted(coverage.lacking, "photo"))?;
            }
        }
        for folder in &self.folders {
            let absent = if folder.absent { " (absent)" } else { "" };
            line("folder", &format_args!("{}{absent}", folder.path.display()))?;
            folder
                .exclude
                .iter()
                .try_for_each(|glob| line("  exclude", glob))?;
        }
        self.metadata
            .iter()
            .try_for_each(|file| line("metadata", file))?;
        line("fields", &self.fields.join(", "))?;
        for Column { name, kind, .. } in &self.columns {
            line("column", &format_args!("{name} ({kind})"))?;
        }
        Ok(())
    }
}
