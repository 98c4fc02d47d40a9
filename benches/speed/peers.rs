//! The same 100,000 images, filters and queries in this crate and in the engines of `peers.py`.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use tantivy_likeness::{Descriptor, Signature};

use crate::catalog::{self, Catalog, FILTERS};
use crate::clock::{Times, seconds};
use crate::corpus::Corpus;
use crate::table::{Table, figure};

const COUNT: usize = 100_000;
const RECALL: f32 = 0.95;

/// One way to search one engine. The lists follow [`FILTERS`].
#[derive(Deserialize)]
struct Run {
    name: String,
    is_exact: bool,
    milliseconds: Vec<Vec<f64>>,
    recalls: Vec<f64>,
    build_seconds: f64,
    bytes: u64,
}

pub fn run(corpus: &Corpus) -> Result<Table> {
    let (views, queries) = (&corpus.views[..COUNT], &corpus.queries);
    let peers = run_peers(views, queries)?;
    // The peers hold nothing but the regions either.
    let descriptor = Descriptor::standard().without_global_features();
    let (build, catalog) = seconds(|| Catalog::build(&descriptor, COUNT, |at| views[at].clone()))?;

    let mut table =
        Table::new("ms | No filter | 10% pass | 1% pass | Indexing, s | Bytes an image");
    for (name, recall) in [("exact", 1.0), ("approximate", RECALL)] {
        let mut row = |name: &str, times: &[Times], recalls: &[f64], build: f64, bytes: u64| {
            let cells = times
                .iter()
                .zip(recalls)
                .map(|(times, found)| match recall {
                    1.0 => times.to_string(),
                    _ => format!("{times}, recall {found:.3}"),
                });
            let (cells, bytes) = (Vec::from_iter(cells).join(" | "), bytes / COUNT as u64);
            table.row(format!("{name} | {cells} | {} | {bytes}", figure(build)));
        };
        let (mut own, mut recalls) = (Vec::new(), Vec::new());
        for (word, _) in FILTERS {
            let (setting, found) = catalog.least_setting(word, queries, recall)?;
            own.push(catalog.time(word, queries, setting)?);
            recalls.push(found);
        }
        row(
            &format!("**tantivy-likeness, {name}**"),
            &own,
            &recalls,
            build,
            catalog.bytes()?,
        );

        let mut best = [f64::INFINITY; 4];
        for peer in peers.iter().filter(|peer| peer.is_exact == (recall == 1.0)) {
            let times = Vec::from_iter(peer.milliseconds.iter().cloned().map(Times::from));
            row(
                &peer.name,
                &times,
                &peer.recalls,
                peer.build_seconds,
                peer.bytes,
            );
            let figures = times.iter().map(Times::median).chain([peer.build_seconds]);
            best.iter_mut()
                .zip(figures)
                .for_each(|(best, one)| *best = best.min(one));
        }
        let own = own.iter().map(Times::median).chain([build]);
        let leads = best
            .iter()
            .zip(own)
            .map(|(best, own)| format!("**{}×**", figure(best / own)));
        table.row(format!(
            "**Lead over the best peer** | {} | ",
            Vec::from_iter(leads).join(" | ")
        ));
    }
    Ok(table)
}

fn run_peers(views: &[Signature], queries: &[Signature]) -> Result<Vec<Run>> {
    let folder = catalog::scratch()?;
    write_vectors(&folder.path().join("images.jsonl"), views)?;
    write_vectors(&folder.path().join("queries.jsonl"), queries)?;
    let percentiles = Vec::from_iter((0..views.len()).map(catalog::percentile));
    std::fs::write(folder.path().join("percentiles"), percentiles)?;

    let python = std::env::var_os("PYTHON").unwrap_or("python3".into());
    let mut command = Command::new(python);
    command.arg(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/benches/speed/peers.py"
    ));
    let output = command.arg(folder.path()).stderr(Stdio::inherit()).output();
    let output = output.context("cannot run Python; set PYTHON")?;
    ensure!(output.status.success(), "peers.py failed");
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn write_vectors(path: &Path, signatures: &[Signature]) -> Result<()> {
    let mut lines = Vec::new();
    for signature in signatures {
        let vectors = signature.regions().into_iter().map(|region| region.vector);
        serde_json::to_writer(&mut lines, &Vec::from_iter(vectors))?;
        lines.push(b'\n');
    }
    Ok(std::fs::write(path, lines)?)
}
