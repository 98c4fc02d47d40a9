//! `--html`: results as one page that needs no other file and runs no script.

mod cards;
mod curves;
mod duplicates;
mod eval;
mod search;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::{PathBufValueParser, TypedValueParser};
use maud::{Html, html};

pub use self::duplicates::duplicates;
pub use self::eval::{eval, totals};
pub use self::search::search;

/// How every sheet starts. A file that starts otherwise is never replaced.
const START: &str = r#"<!DOCTYPE html><html lang="en" class="likeness">"#;
const STYLE: &str = concat!(
    include_str!("../../../serve/page/theme.css"),
    include_str!("sheet.css")
);
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

#[derive(clap::Args)]
pub struct Sheet {
    /// Also write the results as a self-contained web page
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(vacant))]
    html: Option<PathBuf>,
}

/// A sheet's own part.
pub struct Content {
    title: String,
    body: Html,
}

impl Sheet {
    /// Writes the sheet, if one was asked for.
    pub fn write(&self, content: impl FnOnce() -> Content) -> Result<()> {
        let Some(path) = &self.html else {
            return Ok(());
        };
        let Content { title, body } = content();
        let page = html! {
            (Html::from_already_escaped_const(START))
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (Html::from_already_escaped_const(STYLE)) }
            }
            body { main { h1 { (title) } (body) } }
            (Html::from_already_escaped_const("</html>\n"))
        };
        let written =
            vacant(path.clone()).and_then(|path| Ok(std::fs::write(path, page.into_string())?));
        written.with_context(|| format!("cannot write {}", path.display()))
    }
}

/// Checked as the flag is read too, so that a long run does not end in this error.
fn vacant(path: PathBuf) -> Result<PathBuf> {
    let folder = path.parent().filter(|folder| *folder != Path::new(""));
    ensure!(folder.is_none_or(Path::is_dir), "its folder does not exist");
    ensure!(!path.is_dir(), "it is a folder; name a file");
    if path.is_file() {
        let mut start = Vec::new();
        File::open(&path)?
            .take(START.len() as u64)
            .read_to_end(&mut start)?;
        ensure!(
            START.as_bytes().starts_with(&start),
            "it exists, and is not an earlier sheet; choose another name"
        );
    }
    Ok(path)
}
