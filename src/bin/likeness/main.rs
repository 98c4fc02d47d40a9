//! The `likeness` program: search folders of photos by example.

mod advice;
mod check;
mod descriptor;
mod duplicates;
mod eval;
mod export;
mod fit;
mod index;
mod info;
#[cfg(test)]
mod manual;
mod place;
mod regions;
mod remove;
mod scoring;
mod search;
mod serve;
mod sheet;
mod terminal;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Search folders of photos by example, keywords or both.
#[derive(Parser)]
#[command(name = "likeness", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

/// The flags that every command takes.
#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
struct Common {
    #[command(flatten)]
    place: place::Place,
    /// Print JSON Lines
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    Index(index::Args),
    Search(Box<search::Args>),
    Serve(serve::Args),
    Duplicates(duplicates::Args),
    Regions(regions::Args),
    Remove(remove::Args),
    Info(info::Args),
    Check(check::Args),
    Export(export::Args),
    Eval(eval::Args),
    Fit(fit::Args),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  likeness completions bash > ~/.local/share/bash-completion/completions/likeness"
    )]
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
}

/// Lets the planes of one picture reuse the memory of the last one's.
///
/// glibc returns freed memory to the system beyond twice the largest block that it has seen freed
/// (see `M_MMAP_THRESHOLD` in `mallopt(3)`), and faulting it in again takes a fifth of the time of
/// describing. This block is never touched, so it costs nothing on any allocator.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(4 << 20)));
}

fn main() -> ExitCode {
    keep_freed_memory();
    let Cli { command, common } = Cli::parse();
    terminal::finish(|| match command {
        Command::Index(args) => index::run(args, &common),
        Command::Search(args) => search::run(*args, &common),
        Command::Serve(args) => serve::run(args, &common),
        Command::Duplicates(args) => duplicates::run(args, &common),
        Command::Regions(args) => regions::run(args, &common),
        Command::Remove(args) => remove::run(args, &common),
        Command::Info(args) => info::run(args, &common),
        Command::Check(args) => check::run(args, &common),
        Command::Export(args) => export::run(args, &common),
        Command::Eval(args) => eval::run(args, &common),
        Command::Fit(args) => fit::run(args, &common),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "likeness", &mut script);
            Ok(std::io::Write::write_all(&mut std::io::stdout(), &script)?)
        }
    })
}
