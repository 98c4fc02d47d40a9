//! A table of results, and its place in the docs.

use anyhow::{Context, Result};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/performance.md");

pub struct Table(String);

impl Table {
    /// `headings` are separated by ` | `, as are the cells of a row.
    pub fn new(headings: &str) -> Self {
        let mut table = Self(String::new());
        table.row(headings);
        table.row(vec!["---"; headings.split('|').count()].join(" | "));
        table
    }

    pub fn row(&mut self, cells: impl std::fmt::Display) {
        let line = format!("| {cells} |\n");
        print!("{line}");
        self.0 += &line;
    }

    /// Puts `other` below this table.
    pub fn and(self, other: Self) -> Self {
        Self(self.0 + "\n" + &other.0)
    }

    /// Replaces what the page has between `<!-- name -->` and the next comment.
    pub fn publish(self, name: &str) -> Result<()> {
        let (page, mark) = (std::fs::read_to_string(PAGE)?, format!("<!-- {name} -->\n"));
        let missing = || format!("{PAGE} has no place for the table `{name}`");
        let (before, rest) = page.split_once(&mark).with_context(missing)?;
        let after = &rest[rest.find("<!--").with_context(missing)?..];
        println!();
        Ok(std::fs::write(
            PAGE,
            [before, &mark, &self.0, after].concat(),
        )?)
    }
}

/// A number with three significant digits, or all that it has before the point.
pub fn figure(number: f64) -> String {
    let decimals = (2.0 - number.log10().floor()).clamp(0.0, 3.0) as usize;
    format!("{number:.decimals$}")
}
