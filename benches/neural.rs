//! The time that `mobilenet` takes for one picture, on one thread.
//!
//! `cargo bench --bench neural`, with `LIKENESS_EXPORTS` set to what `tests/suite/neural/export.py`
//! wrote. `neural.py` times onnxruntime on the same network and picture.

use std::path::PathBuf;
use std::time::Instant;

use tantivy_likeness::describe::neural::OnnxSettings;
use tantivy_likeness::{Descriptor, Error, Picture};

const RUNS: usize = 300;

fn main() -> Result<(), Error> {
    let exports =
        PathBuf::from(std::env::var_os("LIKENESS_EXPORTS").expect("set LIKENESS_EXPORTS"));
    let picture = Picture::open(exports.join("mobilenet.png"))?;
    let mut graph = OnnxSettings::new(exports.join("mobilenet.onnx"));
    graph.size = Some(picture.dimensions().into());
    for (name, descriptor) in [
        ("mobilenet", Descriptor::mobilenet()),
        ("mobilenet.onnx", graph.try_into()?),
    ] {
        let mut times = Vec::new();
        for _ in 0..RUNS {
            let start = Instant::now();
            descriptor.segment(&picture)?;
            times.push(start.elapsed());
        }
        times.sort();
        println!(
            "{name}: least {:.2?}, median {:.2?}",
            times[0],
            times[RUNS / 2]
        );
    }
    Ok(())
}
