//! Fits a built-in projection again, and prints its bytes. It is for work on this crate itself.
//!
//! ```sh
//! cargo run --release --features unstable --example refit -- standard $LIKENESS_DATA/training \
//!     > projection.bin
//! ```

use std::io::Write;

use tantivy_likeness::eval::{Progress, mobilenet_projection, standard_projection};

fn main() -> anyhow::Result<()> {
    let observer = |progress: Progress| {
        if let Progress::Skipped(error) = progress {
            eprintln!("skipped {error}");
        }
    };
    let bytes = match &Vec::from_iter(std::env::args_os())[..] {
        [_, name, folder] if name == "standard" => standard_projection(folder, &observer)?,
        [_, name, folder] if name == "mobilenet" => mobilenet_projection(folder, &observer)?,
        _ => anyhow::bail!("give `standard` or `mobilenet`, and a folder of pictures"),
    };
    Ok(std::io::stdout().write_all(&bytes)?)
}
