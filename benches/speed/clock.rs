//! Timing one piece of work on many inputs.

use std::fmt;
use std::hint::black_box;
use std::time::Instant;

use anyhow::Result;

use crate::table::figure;

type Work<'a, I> = &'a dyn Fn(&I) -> Result<()>;

/// Milliseconds, shortest first. It shows as the median, then the 99th percentile.
#[derive(Default)]
pub struct Times(Vec<f64>);

impl Times {
    /// Times `work` on each input, after warming up on the first.
    pub fn of<I, O>(inputs: &[I], mut work: impl FnMut(&I) -> Result<O>) -> Result<Self> {
        work(&inputs[0])?;
        let times = inputs
            .iter()
            .map(|input| Ok(seconds(|| work(input))?.0 * 1e3));
        Ok(Self::from(times.collect::<Result<Vec<_>>>()?))
    }

    /// Times several pieces of work by turns, so that a change in the machine's pace hits them all.
    pub fn by_turns<I, const N: usize>(inputs: &[I], works: [Work<I>; N]) -> Result<[Self; N]> {
        let mut all = [(); N].map(|()| Vec::new());
        for some in inputs.chunks(10) {
            for (times, work) in all.iter_mut().zip(works) {
                times.extend(Self::of(some, work)?.0);
            }
        }
        Ok(all.map(Self::from))
    }

    pub fn median(&self) -> f64 {
        self.0[self.0.len() / 2]
    }

    /// How many times as long as `other`, by the medians.
    pub fn over(&self, other: &Self) -> String {
        format!("{}×", figure(self.median() / other.median()))
    }
}

impl From<Vec<f64>> for Times {
    fn from(mut times: Vec<f64>) -> Self {
        times.sort_by(f64::total_cmp);
        Self(times)
    }
}

impl From<Times> for Vec<f64> {
    fn from(times: Times) -> Self {
        times.0
    }
}

impl fmt::Display for Times {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slow = self.0[(self.0.len() * 99).div_ceil(100) - 1];
        write!(f, "{} ({})", figure(self.median()), figure(slow))
    }
}

pub fn seconds<O>(work: impl FnOnce() -> Result<O>) -> Result<(f64, O)> {
    let start = Instant::now();
    let outcome = black_box(work()?);
    Ok((start.elapsed().as_secs_f64(), outcome))
}

/// The time of all threads together, as Linux counts it in hundredths of a second.
pub fn cpu_seconds<O>(work: impl FnOnce() -> Result<O>) -> Result<(f64, O)> {
    let now = || -> Result<f64> {
        let stat = std::fs::read_to_string("/proc/self/stat")?;
        let ticks = stat.split(' ').skip(13).take(2).map(str::parse::<f64>);
        Ok(ticks.sum::<Result<f64, _>>()? / 100.0)
    };
    let (start, outcome) = (now()?, work()?);
    Ok((now()? - start, outcome))
}
