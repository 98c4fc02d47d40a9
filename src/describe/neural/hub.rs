//! Downloading a file from the Hugging Face hub, into the cache that the hub's own clients use.
//!
//! This is the only code in the crate that reaches the network.

use std::env;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ureq::tls::{RootCerts, TlsConfig};

use super::ModelError;
use super::file::{self, folder_variable};
use crate::describe::{BoxError, Download};

const ENDPOINT: &str = "https://huggingface.co";
/// How long the server may stay silent.
const PATIENCE_SECONDS: u32 = 30;

/// A file on the hub whose content is known.
pub(super) struct HubFile {
    pub repository: &'static str,
    pub name: &'static str,
    pub len: u64,
    pub sha256: &'static str,
}

impl HubFile {
    /// Where people find it.
    pub fn url(&self) -> String {
        self.url_at(ENDPOINT)
    }

    fn url_at(&self, endpoint: &str) -> String {
        let endpoint = endpoint.trim_end_matches('/');
        format!("{endpoint}/{}/resolve/main/{}", self.repository, self.name)
    }

    /// Its content, from the cache if a sound copy is there.
    pub fn get(&self, progress: &dyn Fn(Download)) -> Result<Vec<u8>, ModelError> {
        let folder = cache()?.join(format!("models--{}", self.repository.replace('/', "--")));
        let path = folder.join("blobs").join(self.sha256);
        if let Ok(content) = file::read(&path)
            && file::sha256([&content[..]]) == self.sha256
        {
            return Ok(content);
        }
        let content = self
            .download(progress)
            .map_err(|cause| ModelError::Download {
                url: self.url(),
                path: path.clone(),
                cause,
            })?;
        save(&content, &folder, &path).map_err(|cause| ModelError::Save { path, cause })?;
        Ok(content)
    }

    /// Into memory, so that nothing reaches the disk before it is whole and checked.
    fn download(&self, progress: &dyn Fn(Download)) -> Result<Vec<u8>, BoxError> {
        let offline = env::var("HF_HUB_OFFLINE")
            .unwrap_or_default()
            .to_lowercase();
        if ["1", "on", "yes", "true"].contains(&&*offline) {
            return Err("HF_HUB_OFFLINE is set".into());
        }
        let endpoint = env::var("HF_ENDPOINT")
            .ok()
            .filter(|endpoint| !endpoint.is_empty());
        let response = agent()
            .get(self.url_at(endpoint.as_deref().unwrap_or(ENDPOINT)))
            .call()?;
        // One byte too many is enough to fail the checksum.
        let mut body = response.into_body().into_reader().take(self.len + 1);
        let mut content = Vec::new();
        while body.by_ref().take(1 << 16).read_to_end(&mut content)? > 0 {
            progress(Download::new(self.len.min(content.len() as u64), self.len));
        }
        match file::sha256([&content[..]]) == self.sha256 {
            true => Ok(content),
            false => Err("what the server sent has the wrong checksum".into()),
        }
    }
}

#[allow(
    deprecated,
    reason = "ring has no post-quantum secrecy, which a public file with a known hash does not need"
)]
fn agent() -> ureq::Agent {
    let seconds = env::var("HF_HUB_DOWNLOAD_TIMEOUT")
        .ok()
        .and_then(|seconds| seconds.parse().ok());
    let seconds = seconds
        .filter(|&seconds| seconds > 0)
        .unwrap_or(PATIENCE_SECONDS);
    let patience = Some(Duration::from_secs(seconds.into()));
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .timeout_resolve(patience)
        .timeout_connect(patience)
        .timeout_per_read(patience);
    config.build().into()
}

fn cache() -> Result<PathBuf, ModelError> {
    let home = || {
        let caches =
            folder_variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
        folder_variable("HF_HOME").or(caches.map(|caches| caches.join("huggingface")))
    };
    folder_variable("HF_HUB_CACHE")
        .or_else(|| folder_variable("HUGGINGFACE_HUB_CACHE"))
        .or_else(|| Some(home()?.join("hub")))
        .ok_or(ModelError::NoCache)
}

/// Writes `path`, which is a blob of the repository in `folder`, whole or not at all.
fn save(content: &[u8], folder: &Path, path: &Path) -> io::Result<()> {
    // The hub's client calls a repository without this folder corrupt.
    fs::create_dir_all(folder.join("snapshots"))?;
    let folder = path.with_file_name("");
    fs::create_dir_all(&folder)?;
    // With ordinary permissions, since users may share a cache.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
