//! Finding photos by their words, their folder or their id.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use tantivy::collector::DocSetCollector;
use tantivy::query::{BooleanQuery, EnableScoring, Query, RangeQuery, TermQuery};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocAddress, Searcher, Term};

use super::fields::KEYWORD;
use super::location::Location;
use super::{Library, LibraryError, record};
use crate::filter::{ColumnKind, FilterError, FilterParser, MAX_LENGTH, prefix_bounds};

impl Library {
    /// The query for a filter such as `keywords:sky AND NOT taken:2019`. A blank one matches all.
    pub fn filter(&self, filter: &str) -> Result<Box<dyn Query>, LibraryError> {
        let fields = self.fields();
        let mut parser = FilterParser::for_index(
            &self.index(),
            [&fields.text[..], &[fields.columns]].concat(),
        )
        .only_fields([&fields.text[..], &fields.filters].concat());
        let schema = self.index().schema();
        let file_names = ["folder", "name"]
            .into_iter()
            .flat_map(|name| schema.get_field(name));
        parser = parser.file_names(file_names.collect());
        for column in self.columns() {
            parser = parser.column(fields.columns, column.name, column.kind);
        }
        Ok(parser.parse(filter)?)
    }

    /// The photos that have any of these words in a text field or column, scored by BM25. Nothing in `words`
    /// is syntax.
    pub fn text(&self, words: &str) -> Result<Box<dyn Query>, LibraryError> {
        if words.len() > MAX_LENGTH {
            return Err(FilterError::TooLong(words.len()).into());
        }
        let fields = &self.fields().text;
        let mut analyzer = self
            .index()
            .tokenizer_for_field(fields[0])
            .map_err(self.failed())?;
        let mut columns = self.columns();
        columns.retain(|column| column.kind == ColumnKind::Text);
        let mut terms = BTreeSet::new();
        analyzer.token_stream(words).process(&mut |word| {
            terms.extend(columns.iter().map(|column| {
                let mut term =
                    Term::from_field_json_path(self.fields().columns, &column.name, false);
                term.append_type_and_str(&word.text);
                term
            }));
            terms.extend(
                fields
                    .iter()
                    .map(|&field| Term::from_field_text(field, &word.text)),
            );
        });
        Ok(Box::new(BooleanQuery::new_multiterms_query(
            Vec::from_iter(terms),
        )))
    }

    /// The photos in a folder, at any depth. The folder need not be present.
    pub fn under(&self, folder: impl AsRef<Path>) -> Result<Box<dyn Query>, LibraryError> {
        let folder = folder.as_ref();
        let spellings = Location::spellings(folder).map_err(LibraryError::io(folder))?;
        let inside = |folder: &Location| {
            let start = Term::from_field_bytes(self.fields().location, folder.bytes());
            let (lower, upper) = prefix_bounds(&start);
            Box::new(RangeQuery::new(lower, upper)) as Box<dyn Query>
        };
        Ok(Box::new(BooleanQuery::union(
            spellings.iter().map(inside).collect(),
        )))
    }

    /// Where the photo with this [`id`](super::Photo::id) is.
    pub fn find(&self, searcher: &Searcher, id: u64) -> Result<Option<DocAddress>, LibraryError> {
        let term = Term::from_field_u64(self.fields().id, id);
        let query = TermQuery::new(term, IndexRecordOption::Basic);
        let found = searcher
            .search(&query, &DocSetCollector)
            .map_err(self.failed())?;
        Ok(found.into_iter().next())
    }

    /// Where the photo with this path is. The file need not be present.
    pub fn find_path(
        &self,
        searcher: &Searcher,
        path: impl AsRef<Path>,
    ) -> Result<Option<DocAddress>, LibraryError> {
        let (path, state) = (path.as_ref(), self.state());
        for location in Location::spellings(path).map_err(LibraryError::io(path))? {
            let roots = state
                .roots
                .iter()
                .filter(|root| root.location.contains(&location));
            let mut roots = Vec::from_iter(roots);
            roots.sort_by_key(|root| (root.is_absent, Reverse(&root.location)));
            for volume in roots.iter().map(|root| root.volume).chain([0]) {
                if let Some(address) = self.find(searcher, record::id(&location, volume))? {
                    return Ok(Some(address));
                }
            }
        }
        Ok(None)
    }

    /// The `limit` commonest keywords among the photos that match, in lower case and with their
    /// counts. The filter `keyword:"blue sky"` finds the photos of one.
    pub fn keyword_counts(
        &self,
        searcher: &Searcher,
        query: &dyn Query,
        limit: usize,
    ) -> Result<Vec<(String, u64)>, LibraryError> {
        let mut counts = Vec::from_iter(count_keywords(searcher, query).map_err(self.failed())?);
        counts.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        counts.truncate(limit);
        Ok(counts)
    }
}

fn count_keywords(searcher: &Searcher, query: &dyn Query) -> tantivy::Result<HashMap<String, u64>> {
    let weight = query.weight(EnableScoring::disabled_from_searcher(searcher))?;
    let mut totals = HashMap::new();
    for segment in searcher.segment_readers() {
        let Some(column) = segment.fast_fields().str(KEYWORD)? else {
            continue;
        };
        let mut counts = vec![0; column.num_terms()];
        weight.for_each_no_score(segment, &mut |docs| {
            let alive = docs.iter().filter(|&&doc| !segment.is_deleted(doc));
            for ordinal in alive.flat_map(|&doc| column.term_ords(doc)) {
                counts[ordinal as usize] += 1;
            }
        })?;
        let mut keywords = column.dictionary().stream()?;
        for count in counts {
            if keywords.advance() && count > 0 {
                let keyword = String::from_utf8_lossy(keywords.key()).into_owned();
                *totals.entry(keyword).or_default() += count;
            }
        }
    }
    Ok(totals)
}
