//! Getting a file from the Hugging Face hub, through the cache that the hub's own clients use.
//!
//! This is the only code in the crate that reaches the network.

mod cache;
mod proxy;
mod transfer;

use super::error::ModelError;
use super::file::{self, is_switched_on, variable};
use crate::describe::{BoxError, Download};

const ENDPOINT: &str = "https://huggingface.co";

/// A file on the hub whose content is known.
pub(super) struct HubFile {
    pub repository: &'static str,
    /// Not a branch, which may move on to another content.
    pub commit: &'static str,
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
        let Self {
            repository,
            commit,
            name,
            ..
        } = self;
        format!(
            "{}/{repository}/resolve/{commit}/{name}",
            endpoint.trim_end_matches('/')
        )
    }

    /// Its content, from the cache if a sound copy is there.
    pub fn get(&self, progress: &dyn Fn(Download)) -> Result<Vec<u8>, ModelError> {
        let folder = cache::folder(self.repository).ok_or(ModelError::NoCache)?;
        let path = folder.join("blobs").join(self.sha256);
        let copies = [path.clone()]
            .into_iter()
            .chain(cache::snapshots(&folder, self.name));
        let mut contents = copies.filter_map(|copy| file::read(&copy).ok());
        if let Some(content) = contents.find(|content| self.is(content)) {
            return Ok(content);
        }
        let content = self
            .download(progress)
            .map_err(|cause| ModelError::Download {
                url: self.url(),
                path: path.clone(),
                cause,
            })?;
        cache::save(&content, &folder, &path).map_err(|cause| ModelError::Save { path, cause })?;
        Ok(content)
    }

    fn is(&self, content: &[u8]) -> bool {
        file::sha256([content]) == self.sha256
    }

    /// Into memory, so that nothing reaches the disk before it is whole and checked.
    fn download(&self, progress: &dyn Fn(Download)) -> Result<Vec<u8>, BoxError> {
        let switches = ["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"];
        if let Some(switch) = switches.into_iter().find(|name| is_switched_on(name)) {
            return Err(format!("{switch} is set").into());
        }
        let url = self.url_at(variable("HF_ENDPOINT").as_deref().unwrap_or(ENDPOINT));
        let content = transfer::download(&url.parse()?, cache::token(), self.len, progress)?;
        match self.is(&content) {
            true => Ok(content),
            false => Err("what the server sent has the wrong checksum".into()),
        }
    }
}
