//! What reaches the terminal: text made safe, JSON Lines, progress and the last word on failure.

use std::fmt::{self, Display, Write as _};
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};

use crate::advice::advised;

/// Shows text with its control characters escaped, so that a file name or a keyword cannot steer
/// the terminal.
pub struct Safe<T>(pub T);

impl<T: Display> Display for Safe<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.to_string().chars().try_for_each(|c| {
            if steers(c) {
                write!(f, "{}", c.escape_default())
            } else {
                f.write_char(c)
            }
        })
    }
}

/// Whether a character moves the cursor, breaks the line, or turns round the text after it, which
/// can make `gpj.exe` read as `exe.jpg`. The joiners that Persian and emoji need do neither.
fn steers(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `1 photo`, or `12 photos`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Standard output, buffered. Flush it, so that a failed write is an error.
pub fn output() -> io::BufWriter<io::StdoutLock<'static>> {
    io::BufWriter::new(io::stdout().lock())
}

/// Writes one line of JSON. JSON allows some controls bare, but terminals obey them.
pub fn json_line(out: &mut impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    let line = serde_json::to_string(value)?;
    let mut written = 0;
    for (at, control) in line.char_indices().filter(|&(_, c)| steers(c)) {
        write!(out, "{}\\u{:04x}", &line[written..at], u32::from(control))?;
        written = at + control.len_utf8();
    }
    writeln!(out, "{}", &line[written..])
}

/// Writes a remark to standard error. A closed standard error does not stop the work.
pub fn remark(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", Safe(text));
}

/// A count on standard error, drawn only when that is a terminal. [`begin`] makes it a bar.
pub fn counter(task: &'static str) -> ProgressBar {
    ProgressBar::no_length()
        .with_style(style("{prefix} {human_pos}"))
        .with_prefix(task)
        .with_finish(indicatif::ProgressFinish::AndClear)
}

/// Starts a bar afresh, for a task of a known length.
pub fn begin(bar: &ProgressBar, task: &'static str, steps: u64) {
    bar.set_style(style(
        "{prefix} {wide_bar} {human_pos}/{human_len}, {eta} left",
    ));
    bar.set_prefix(task);
    bar.set_length(steps);
    bar.reset();
}

/// A bar for one task.
pub fn progress(task: &'static str, steps: u64) -> ProgressBar {
    let bar = counter(task);
    begin(&bar, task, steps);
    bar
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid")
}

/// Runs a command and turns its outcome into the exit code.
pub fn finish(command: impl FnOnce() -> anyhow::Result<()>) -> ExitCode {
    // tantivy panics on some damage to its own files, so a panic is most likely not a bug.
    panic::set_hook(Box::new(|panic| {
        let cause = panic.payload_as_str().unwrap_or("no cause given");
        remark(format_args!("likeness: unexpected failure: {cause}"));
        remark("likeness: if this command read an index, run `likeness check` on it");
    }));
    match panic::catch_unwind(AssertUnwindSafe(command)) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(error)) if is_broken_pipe(&error) => return ExitCode::SUCCESS,
        Ok(Err(error)) => remark(format_args!("likeness: {}", advised(error))),
        Err(_) => {}
    }
    ExitCode::FAILURE
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
