//! The time to decode and describe a 384×256 JPEG, against `image`'s time to decode it alone.
//!
//! `LIKENESS_DATA=… cargo bench --bench describe`

use std::error::Error;
use std::hint::black_box;
use std::path::PathBuf;
use std::time::Instant;
use std::{env, fs};

use tantivy_likeness::{Descriptor, Picture};

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Work = Box<dyn Fn(&[u8]) -> Result<()>>;

/// Each file counts with its best time, which a busy machine disturbs least.
const ROUNDS: usize = 3;

fn main() -> Result<()> {
    let data =
        env::var_os("LIKENESS_DATA").ok_or("set LIKENESS_DATA to the folder of public photos")?;
    let mut files = Vec::new();
    for class in fs::read_dir(PathBuf::from(data).join("corel-1000"))? {
        for file in fs::read_dir(class?.path()).into_iter().flatten() {
            files.push(fs::read(file?.path())?);
        }
    }

    let describing = |descriptor: Descriptor| -> Work {
        Box::new(move |bytes| keep(descriptor.describe(&Picture::from_bytes(bytes)?)?))
    };
    let rows: [(&str, Work); 5] = [
        (
            "Decoding by `image`",
            Box::new(|bytes| keep(image::load_from_memory(bytes)?)),
        ),
        (
            "Decoding by `Picture`",
            Box::new(|bytes| keep(Picture::from_bytes(bytes)?)),
        ),
        ("`standard`", describing(Descriptor::standard())),
        (
            "`standard` without global features",
            describing(Descriptor::standard().without_global_features()),
        ),
        ("`classic`", describing(Descriptor::classic())),
    ];
    let mut best = rows.each_ref().map(|_| vec![f64::INFINITY; files.len()]);
    for _ in 0..ROUNDS {
        for ((_, work), best) in rows.iter().zip(&mut best) {
            for (bytes, best) in files.iter().zip(best) {
                let start = Instant::now();
                work(bytes)?;
                *best = best.min(start.elapsed().as_secs_f64() * 1e3);
            }
        }
    }

    let medians = best.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    });
    println!("| | Median ms | Over `image` |\n|---|---|---|");
    for ((name, _), median) in rows.iter().zip(medians) {
        println!("| {name} | {median:.2} | {:.1}× |", median / medians[0]);
    }
    Ok(())
}

fn keep<T>(result: T) -> Result<()> {
    black_box(result);
    Ok(())
}
