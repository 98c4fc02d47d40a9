//! An application's index on disk, with a keyword on 10% of its documents and another on 1%.

use std::ops::Bound::{Excluded, Unbounded};
use std::path::Path;

use anyhow::Result;
use fastrand::Rng;
use rayon::prelude::*;
use tantivy::directory::MmapDirectory;
use tantivy::indexer::NoMergePolicy;
use tantivy::query::{AllQuery, Query, RangeQuery, TermQuery};
use tantivy::schema::{FAST, Field, IndexRecordOption, STRING, Schema};
use tantivy::{Index, IndexWriter, Searcher, TantivyDocument, Term};
use tantivy_likeness::search::Hit;
use tantivy_likeness::{Descriptor, ImageField, ImageQuery, Signature, store};
use tempfile::TempDir;

use crate::TOP;
use crate::clock::Times;

/// Each keyword, and the percentage of documents that have it.
pub const FILTERS: [(&str, u8); 3] = [("all", 100), ("tenth", 10), ("hundredth", 1)];

/// A filter by a range, which passes the photos of the first 60 classes.
pub const SOME_CLASSES: &str = "classes";

/// The keyword of another 10%.
const STALE: &str = "stale";

/// A document has the keywords whose percentage is above this.
pub fn percentile(number: usize) -> u8 {
    Rng::with_seed(!(number as u64)).u8(..100)
}

pub struct Catalog {
    pub index: Index,
    pub photo: ImageField,
    pub searcher: Searcher,
    tag: Field,
    position: Field,
    folder: TempDir,
}

impl Catalog {
    /// Indexes `count` documents in order, and merges them into one segment.
    pub fn build(
        descriptor: &Descriptor,
        count: usize,
        signature: impl Fn(usize) -> Signature + Sync,
    ) -> Result<Self> {
        Self::in_segments(descriptor, count, 1, signature)
    }

    /// Indexes `count` documents in order, in segments of one size.
    pub fn in_segments(
        descriptor: &Descriptor,
        count: usize,
        segments: usize,
        signature: impl Fn(usize) -> Signature + Sync,
    ) -> Result<Self> {
        let mut schema = Schema::builder();
        let tag = schema.add_text_field("tag", STRING);
        let position = schema.add_u64_field("number", FAST);
        let photo = ImageField::add_unstored(&mut schema, "photo", descriptor.clone());
        let (folder, index) = create(schema.build())?;
        let mut writer: IndexWriter = index.writer_with_num_threads(1, 4_000_000_000)?;
        writer.set_merge_policy(Box::new(NoMergePolicy));
        for start in (0..count).step_by(10_000) {
            let numbers = start..count.min(start + 10_000);
            let signatures: Vec<_> = numbers.clone().into_par_iter().map(&signature).collect();
            for (number, signature) in numbers.zip(signatures) {
                let mut document = TantivyDocument::new();
                document.add_u64(position, number as u64);
                for (word, _) in FILTERS[1..]
                    .iter()
                    .filter(|(_, share)| percentile(number) < *share)
                {
                    document.add_text(tag, word);
                }
                if percentile(number) >= 90 {
                    document.add_text(tag, STALE);
                }
                photo.put(&mut document, &signature)?;
                writer.add_document(document)?;
                if (number + 1).is_multiple_of(count / segments) {
                    writer.commit()?;
                }
            }
        }
        if let (1, flushed @ [_, _, ..]) = (segments, &index.searchable_segment_ids()?[..]) {
            writer.merge(flushed).wait()?;
            writer.garbage_collect_files().wait()?;
        }
        let searcher = index.reader()?.searcher();
        Ok(Self {
            index,
            photo,
            searcher,
            tag,
            position,
            folder,
        })
    }

    pub fn delete_a_tenth(&mut self) -> Result<()> {
        let mut writer: IndexWriter = self.index.writer(50_000_000)?;
        writer.set_merge_policy(Box::new(NoMergePolicy));
        writer.delete_query(self.filter(STALE))?;
        writer.commit()?;
        self.searcher = self.index.reader()?.searcher();
        Ok(())
    }

    pub fn filter(&self, word: &str) -> Box<dyn Query> {
        let term = Term::from_field_text(self.tag, word);
        match word {
            "all" => Box::new(AllQuery),
            SOME_CLASSES => Box::new(RangeQuery::new(
                Unbounded,
                Excluded(Term::from_field_u64(self.position, 30_000)),
            )),
            _ => Box::new(TermQuery::new(term, IndexRecordOption::Basic)),
        }
    }

    /// A whole search, from the example to the hits. It is exact at a `recall` of 1.
    pub fn search(
        &self,
        word: &str,
        query: impl Into<ImageQuery>,
        recall: f32,
    ) -> Result<Vec<Hit>> {
        let mut top = self.photo.similar_to(query).top(TOP);
        if recall < 1.0 {
            top = top.approximate(recall);
        }
        Ok(self.searcher.search(&self.filter(word), &top)?)
    }

    pub fn time(&self, word: &str, queries: &[Signature], recall: f32) -> Result<Times> {
        Times::of(queries, |query| self.search(word, query, recall))
    }

    pub fn recalls<'a, Q, const N: usize>(
        &self,
        word: &str,
        queries: &'a [Q],
        asked: [f32; N],
    ) -> Result<[f64; N]>
    where
        &'a Q: Into<ImageQuery>,
    {
        recalls_of(queries, asked, |query, recall| {
            self.search(word, query, recall)
        })
    }

    /// The hits by the order in which their documents were added.
    pub fn numbers(&self, word: &str, query: &Signature, recall: f32) -> Result<Vec<u32>> {
        let number = |hit: Hit| {
            let segment = self.searcher.segment_reader(hit.address.segment_ord);
            Ok(segment
                .fast_fields()
                .u64("number")?
                .values
                .get_val(hit.address.doc_id) as u32)
        };
        self.search(word, query, recall)?
            .into_iter()
            .map(number)
            .collect()
    }

    pub fn bytes(&self) -> Result<u64> {
        let lens = std::fs::read_dir(&self.folder)?.map(|file| Ok(file?.metadata()?.len()));
        lens.sum()
    }
}

/// The share of the exact hits that `search` finds at each recall that it is `asked` for.
pub fn recalls_of<'a, Q, const N: usize>(
    queries: &'a [Q],
    asked: [f32; N],
    search: impl Fn(&'a Q, f32) -> Result<Vec<Hit>>,
) -> Result<[f64; N]> {
    let mut found = [0; N];
    for query in queries {
        let exact = search(query, 1.0)?;
        for (found, recall) in found.iter_mut().zip(asked) {
            *found += search(query, recall)?
                .iter()
                .filter(|hit| exact.contains(hit))
                .count();
        }
    }
    Ok(found.map(|found| found as f64 / (queries.len() * TOP) as f64))
}

/// A folder on the disk that the build is on.
pub fn scratch() -> Result<TempDir> {
    Ok(TempDir::new_in(Path::new(env!("CARGO_TARGET_TMPDIR")))?)
}

pub fn create(schema: Schema) -> Result<(TempDir, Index)> {
    let folder = scratch()?;
    let directory = MmapDirectory::open(&folder)?;
    Ok((
        folder,
        store::open_or_create(Index::builder().schema(schema), directory)?,
    ))
}
