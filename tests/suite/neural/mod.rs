//! `mobilenet`, ONNX models, and an application's own vectors.

#[cfg(feature = "cli")]
mod download;
#[cfg(feature = "cli")]
mod exported;
#[cfg(feature = "cli")]
mod mobilenet;
mod onnx;
#[cfg(feature = "cli")]
mod program;
pub mod tiny;
mod vectors;

/// A file that `export.py` wrote, for the ignored tests.
#[cfg(feature = "cli")]
fn export(name: &str) -> std::path::PathBuf {
    let folder = std::env::var_os("LIKENESS_EXPORTS");
    std::path::Path::new(&folder.expect("set LIKENESS_EXPORTS to what export.py wrote")).join(name)
}
