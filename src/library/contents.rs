//! Reading what a library holds: its photos, folders, metadata files and skipped files.

use std::collections::BTreeMap;
use std::path::PathBuf;

use tantivy::schema::Value;
use tantivy::{DocAddress, Searcher, TantivyDocument};

use super::fields::NamedField;
use super::fields::Signatures;
use super::record::Record;
use super::skipped::Failures;
use super::state::{Origin, Root};
use super::{Column, Folder, Library, LibraryError, Photo, Skipped};
use crate::signature::Signature;

impl Library {
    /// The photo at `address`, which `searcher` gave.
    pub fn photo(&self, searcher: &Searcher, address: DocAddress) -> Result<Photo, LibraryError> {
        Ok(Photo::of(&self.record(searcher, address)?))
    }

    /// The signature that the first descriptor gave the photo at `address`.
    pub fn signature(
        &self,
        searcher: &Searcher,
        address: DocAddress,
    ) -> Result<Signature, LibraryError> {
        let field = &self.descriptor(searcher, None)?.field;
        field.signature(searcher, address, 0).map_err(self.failed())
    }

    pub(super) fn signatures(
        &self,
        searcher: &Searcher,
        address: DocAddress,
    ) -> Result<Signatures, LibraryError> {
        let signature = |image: &NamedField| Ok(image.field.signatures(searcher, address)?.pop());
        let all = self.fields_of(searcher).images.iter().map(signature);
        all.collect::<tantivy::Result<_>>().map_err(self.failed())
    }

    pub(super) fn record(
        &self,
        searcher: &Searcher,
        address: DocAddress,
    ) -> Result<Record, LibraryError> {
        let doc: TantivyDocument = searcher.doc(address).map_err(self.failed())?;
        let json = doc.get_first(self.fields_of(searcher).record);
        let json = json.and_then(|json| json.as_str());
        serde_json::from_str(json.unwrap_or_default()).map_err(|cause| {
            LibraryError::damaged(
                &self.path,
                format_args!("a photo's record is unreadable ({cause})"),
            )
        })
    }

    /// The folders that have been indexed.
    pub fn folders(&self) -> Vec<Folder> {
        let state = self.state();
        let folder = |root: &Root| Folder {
            path: root.location.to_path(),
            absent: root.is_absent,
            exclude: (state.excludes.iter())
                .filter(|(folder, _)| folder.contains(&root.location))
                .map(|(_, pattern)| pattern.clone())
                .collect(),
        };
        let is_listed = |root: &&Root| root.origin == Origin::Named || root.is_absent;
        state.roots.iter().filter(is_listed).map(folder).collect()
    }

    /// The metadata files that have been loaded.
    pub fn metadata_files(&self) -> Vec<PathBuf> {
        let state = self.state();
        Vec::from_iter(state.tables.iter().map(|table| table.location.to_path()))
    }

    /// The columns of the metadata files, other than those that fill a built-in field.
    pub fn columns(&self) -> Vec<Column> {
        let state = self.state();
        let kinds = BTreeMap::from_iter(state.tables.iter().flat_map(|table| &table.columns));
        let column = |(name, &kind): (&String, _)| Column {
            name: name.clone(),
            kind,
        };
        kinds.into_iter().map(column).collect()
    }

    /// The damaged and unsupported files that syncs have met.
    pub fn skipped(&self) -> Vec<Skipped> {
        Failures::load(&self.path).skipped().collect()
    }
}
