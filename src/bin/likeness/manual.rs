//! Tests that keep `schema/` in step with the types that become JSON, and the docs with the flags.

use std::path::Path;

use clap::Parser;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use tantivy_likeness::library::{DuplicateGroup, Found, Health, Photo, Skipped, Summary};
use tantivy_likeness::{Descriptor, eval, score};

use crate::serve::{self, api};
use crate::{Cli, export, info, regions, remove};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn output<T: JsonSchema>() -> Schema {
    let settings = SchemaSettings::default().for_serialize();
    settings.into_generator().into_root_schema_for::<T>()
}

#[test]
fn the_schemas_describe_the_code() {
    let schemas = [
        ("descriptor", schemars::schema_for!(Descriptor)),
        ("check", output::<Health>()),
        ("duplicates", output::<DuplicateGroup>()),
        ("eval", output::<eval::Report>()),
        ("export", output::<export::Exported>()),
        ("index", output::<Summary>()),
        ("info", output::<info::Info>()),
        ("info-skipped", output::<Skipped>()),
        ("regions", output::<regions::RegionLine>()),
        ("remove", output::<remove::Removal>()),
        ("search", output::<Found>()),
        ("serve", output::<serve::Listening>()),
        ("api-describe", output::<serve::upload::Described>()),
        ("api-error", output::<serve::fault::Fault>()),
        ("api-explanation", output::<score::Explanation>()),
        ("api-index", output::<api::Overview>()),
        ("api-keywords", output::<api::Counts>()),
        ("api-photo", output::<api::Checked<Photo>>()),
        ("api-search", output::<api::Hits>()),
    ];
    for (name, schema) in schemas {
        let path = Path::new(ROOT).join(format!("schema/{name}.json"));
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            std::fs::write(&path, serde_json::to_string_pretty(&schema).unwrap() + "\n").unwrap();
        }
        let stored: Schema = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        assert!(
            stored == schema,
            "{name}.json is stale; run this with UPDATE_SCHEMAS=1"
        );
    }
}

#[test]
fn every_command_in_the_docs_and_the_help_parses() {
    let pages = std::fs::read_dir(Path::new(ROOT).join("docs")).unwrap();
    let pages = pages
        .map(|entry| entry.unwrap().path())
        .chain([Path::new(ROOT).join("README.md")]);
    let pages = pages.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    let mut texts = Vec::from_iter(pages.map(|path| std::fs::read_to_string(path).unwrap()));
    for command in <Cli as clap::CommandFactory>::command().get_subcommands() {
        let help = command
            .get_after_help()
            .map(ToString::to_string)
            .unwrap_or_default();
        assert!(
            help.contains("  likeness "),
            "`{}` has no example",
            command.get_name()
        );
        texts.push(help);
    }
    let lines = texts.iter().flat_map(|text| text.lines()).map(str::trim);
    for line in lines.filter(|line| line.starts_with("likeness ")) {
        let words = shlex::Shlex::new(line).take_while(|word| !["|", ">"].contains(&word.as_str()));
        if let Err(error) = Cli::try_parse_from(words) {
            panic!("{line}\n{error}");
        }
    }
}
