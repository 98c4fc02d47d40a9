//! Tests of `likeness serve` and of `--html`.

mod api;
mod browser;
mod embedded;
mod guard;
mod pictures;
mod sheets;
mod site;
