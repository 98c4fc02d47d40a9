//! How a library uses tantivy's writer, in a sync and in a rebuild alike.

use tantivy::merge_policy::LogMergePolicy;
use tantivy::{Index, IndexWriter, TantivyDocument};

use super::state::State;

/// Describing is far slower than indexing, so one indexing thread keeps up with many.
pub(super) fn writer(index: &Index) -> tantivy::Result<IndexWriter> {
    let writer = index.writer_with_num_threads(1, 48 << 20)?;
    let mut policy = LogMergePolicy::default();
    policy.set_del_docs_ratio_before_merge(0.25);
    writer.set_merge_policy(Box::new(policy));
    // A new writer's first operation gets the opstamp of the last commit, so a merge takes it as
    // committed. It could publish that delete early, or skip it in a segment that has deletes of that
    // opstamp, and leave the photo there twice. An empty batch uses the opstamp up.
    writer.run([])?;
    Ok(writer)
}

pub(super) fn add(writer: &mut IndexWriter, doc: TantivyDocument) -> tantivy::Result<()> {
    let added = writer.add_document(doc).map(drop);
    // That error only says that the indexing thread has died. Joining it tells why.
    added.map_err(|error| writer.prepare_commit().err().unwrap_or(error))
}

pub(super) fn commit(writer: &mut IndexWriter, state: &State) -> tantivy::Result<()> {
    let mut commit = writer.prepare_commit()?;
    commit.set_payload(&serde_json::to_string(state)?);
    commit.commit().map(drop)
}
