//! The same images, filters and queries in this crate and in the engines of `engines.py`.

use std::iter::zip;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tantivy::collector::{Collector, SegmentCollector};
use tantivy::query::AllQuery;
use tantivy_likeness::Signature;

use crate::TOP;
use crate::catalog::{self, Catalog, FILTERS};
use crate::clock::Times;
use crate::contest::Contest;
use crate::corpus::{PHOTOS, TUNING};
use crate::table::{Table, figure};

const RECALL: f64 = 0.95;
/// How many images a peer may propose by their pooled vectors.
const CANDIDATES: [usize; 8] = [100, 150, 200, 300, 450, 700, 1000, 1500];

/// One way to search one engine.
#[derive(Deserialize, Serialize)]
struct Run {
    name: String,
    is_exact: bool,
    build_seconds: f64,
    bytes: u64,
    /// For each of [`FILTERS`], unless no setting reached the recall.
    results: Vec<Option<Outcome>>,
    /// The recall and the median time of each setting that was tried with no filter.
    curve: Vec<(f64, f64)>,
}

#[derive(Deserialize, Serialize)]
struct Outcome {
    recall: f64,
    milliseconds: Vec<f64>,
}

impl Outcome {
    fn times(&self) -> Times {
        Times::from(self.milliseconds.clone())
    }
}

/// `folder` keeps the peers' indexes for the next run, and the results for `plot.py`.
pub fn run(contest: &Contest, folder: &Path) -> Result<Table> {
    let peers = run_peers(contest, folder)?;
    let own = [
        own_run(contest, "exact", &[1.0])?,
        own_run(
            contest,
            "approximate",
            &Vec::from_iter((0..36).map(|step| 1.0 - 0.9 * 0.87f32.powi(step))),
        )?,
        own_run(contest, "asked for 0.95", &[0.95])?,
    ];
    let all = Vec::from_iter(own[..2].iter().chain(&peers));
    std::fs::write(folder.join("runs.json"), serde_json::to_vec(&all)?)?;

    let count = contest.points[0].nrows() as u64;
    let mut table = Table::new(
        "ms, and recall | No filter | 10% pass | 1% pass | Building, CPU s | Bytes an image",
    );
    for own in own.chunk_by(|a, b| a.is_exact == b.is_exact) {
        let peers = Vec::from_iter(peers.iter().filter(|peer| peer.is_exact == own[0].is_exact));
        for run in own.iter().chain(peers.iter().copied()) {
            let cells = run.results.iter().map(|result| match result {
                Some(result) => format!("{}, {:.3}", result.times(), result.recall),
                None => "not reached".to_owned(),
            });
            let cells = Vec::from_iter(cells).join(" | ");
            let (build, bytes) = (figure(run.build_seconds), run.bytes / count);
            table.row(format!("{} | {cells} | {build} | {bytes}", run.name));
        }
        // A scan may be the fastest way to a recall, too.
        let rivals = all[2..]
            .iter()
            .filter(|peer| peer.is_exact || !own[0].is_exact);
        let lead = |filter: usize| {
            let median = |run: &Run| Some(run.results[filter].as_ref()?.times().median());
            let best = rivals
                .clone()
                .filter_map(|peer| median(peer))
                .reduce(f64::min)?;
            Some(format!("**{}×**", figure(best / median(&own[0])?)))
        };
        if let Some(leads) = (0..FILTERS.len()).map(lead).collect::<Option<Vec<_>>>() {
            table.row(format!(
                "**The fastest peer's time over ours** | {} | | ",
                leads.join(" | ")
            ));
        }
    }
    Ok(table)
}

/// Asks for the first of `settings` that reaches the recall on the tuning queries, or else for the last.
fn own_run(contest: &Contest, name: &str, settings: &[f32]) -> Result<Run> {
    let (mut results, mut curve) = (Vec::new(), Vec::new());
    for ((word, _), truth) in zip(FILTERS, &contest.truth) {
        let measure = |queries: &[Signature], truth: &[Vec<u32>], setting| -> Result<Outcome> {
            let (milliseconds, mut found) =
                (contest.catalog.time(word, queries, setting)?.into(), 0);
            for (query, truth) in zip(queries, truth) {
                let hits = contest.catalog.numbers(word, query, setting)?;
                found += hits.iter().filter(|hit| truth.contains(hit)).count();
            }
            let recall = found as f64 / (TOP * queries.len()) as f64;
            Ok(Outcome {
                recall,
                milliseconds,
            })
        };
        let mut chosen = None;
        for &setting in settings.iter().filter(|_| settings.len() > 1) {
            let tried = measure(&contest.queries[..TUNING], truth, setting)?;
            chosen = chosen.or((tried.recall >= RECALL).then_some(setting));
            match word {
                "all" => curve.push((tried.recall, tried.times().median())),
                _ if chosen.is_some() => break,
                _ => (),
            }
        }
        let setting = chosen.unwrap_or(settings[settings.len() - 1]);
        results.push(Some(measure(
            &contest.queries[TUNING..],
            &truth[TUNING..],
            setting,
        )?));
    }
    Ok(Run {
        name: format!("**tantivy-likeness, {name}**"),
        is_exact: settings == [1.0],
        build_seconds: contest.build_seconds,
        bytes: contest.catalog.bytes()?,
        results,
        curve,
    })
}

fn run_peers(contest: &Contest, folder: &Path) -> Result<Vec<Run>> {
    std::fs::create_dir_all(folder)?;
    for (name, points) in zip(["images", "queries"], &contest.points) {
        let values = points.as_slice().context("the rows are in order")?;
        std::fs::write(folder.join(name), bytemuck::cast_slice(values))?;
    }
    let (count, dimensions) = contest.points[0].dim();
    let percentiles = Vec::from_iter((0..count).map(catalog::percentile));
    std::fs::write(folder.join("percentiles"), percentiles)?;
    let mut candidates = vec![(TOP, 0.0)];
    if let Some(images) = &contest.regions {
        let timed = |count| Ok((count, rescoring_time(contest, count)?));
        candidates = CANDIDATES.into_iter().map(timed).collect::<Result<_>>()?;
        if count == PHOTOS {
            write_regions(&folder.join("images.jsonl"), images)?;
            write_regions(&folder.join("queries.jsonl"), &contest.queries[TUNING..])?;
        }
    }
    let task =
        json!({ "dimensions": dimensions, "candidates": candidates, "truth": contest.truth });
    std::fs::write(folder.join("task.json"), task.to_string())?;

    let python = std::env::var_os("PYTHON").unwrap_or("python3".into());
    let mut command = Command::new(python);
    command.arg(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/benches/speed/peers.py"
    ));
    let output = command.arg(folder).stderr(Stdio::inherit()).output();
    let output = output.context("cannot run Python; set PYTHON")?;
    ensure!(output.status.success(), "peers.py failed");
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// The median time that our own collector takes to rank `count` good candidates.
fn rescoring_time(contest: &Contest, count: usize) -> Result<f64> {
    let Catalog {
        searcher, photo, ..
    } = &contest.catalog;
    let mut cases = Vec::new();
    for query in &contest.queries {
        let hits = searcher.search(
            &AllQuery,
            &photo.similar_to(query).top(count).approximate(0.1),
        )?;
        let mut docs = Vec::from_iter(hits.iter().map(|hit| hit.address.doc_id));
        docs.sort_unstable();
        cases.push((query, docs));
    }
    let times = Times::of(&cases, |(query, docs)| {
        let top = photo.similar_to(*query).top(TOP);
        let mut candidates = top.for_segment(0, searcher.segment_reader(0))?;
        candidates.collect_block(docs);
        Ok(top.merge_fruits(vec![candidates.harvest()])?)
    })?;
    Ok(times.median())
}

fn write_regions(path: &Path, signatures: &[Signature]) -> Result<()> {
    let mut lines = Vec::new();
    for signature in signatures {
        let vectors = signature.regions().into_iter().map(|region| region.vector);
        serde_json::to_writer(&mut lines, &Vec::from_iter(vectors))?;
        lines.push(b'\n');
    }
    Ok(std::fs::write(path, lines)?)
}
