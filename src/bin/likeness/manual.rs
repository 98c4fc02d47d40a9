//! Tests that keep `schema/` in step with the types that become JSON, and the docs with the flags.

#[path = "../../../tests/schemas/mod.rs"]
mod schemas;

use std::path::Path;

use clap::Parser;
use tantivy_likeness::library::{DuplicateGroup, Found, Health, Repair, Skipped, Summary};
use tantivy_likeness::{Descriptor, eval};

use self::schemas::{assert_output, assert_stored};
use crate::{Cli, export, info, regions, remove, serve};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_schemas_describe_the_code() {
    assert_stored("descriptor", &schemars::schema_for!(Descriptor));
    assert_output::<Health>("check");
    assert_output::<Repair>("check-repair");
    assert_output::<DuplicateGroup>("duplicates");
    assert_output::<eval::Report>("eval");
    assert_output::<export::Exported>("export");
    assert_output::<Summary>("index");
    assert_output::<info::Info>("info");
    assert_output::<Skipped>("info-skipped");
    assert_output::<regions::RegionLine>("regions");
    assert_output::<remove::Removal>("remove");
    assert_output::<Found>("search");
    assert_output::<serve::Listening>("serve");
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
