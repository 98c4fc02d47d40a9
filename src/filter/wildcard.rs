//! A query for a word or phrase with stars in it, however many terms they stand for.
//!
//! tantivy's phrase queries keep a reader open for each term, and so give up after some number of
//! them. This one reads a term at a time, and keeps only the places where the phrase has matched so far.

use std::ops::Bound;

use tantivy::postings::Postings;
use tantivy::query::{
    BitSetDocSet, ConstScorer, EnableScoring, Explanation, Query, Scorer, Weight,
};
use tantivy::schema::{IndexRecordOption, Term};
use tantivy::{
    BitSet, DocId, DocSet, InvertedIndexReader, Score, SegmentReader, TERMINATED, TantivyError,
};

#[derive(Clone, Debug)]
pub(super) struct WildcardQuery {
    /// The empty term of the field, or of the path in a JSON field.
    pub empty: Term,
    pub has_positions: bool,
    pub fragments: Vec<Fragment>,
}

/// Letters that must stand together in one term.
#[derive(Clone, Debug)]
pub(super) struct Fragment {
    pub text: String,
    pub start: Edge,
    pub end: Edge,
    pub link: Link,
}

/// Where in a term a fragment may start or end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Edge {
    Term,
    /// Also where letters meet digits.
    Number,
    Anywhere,
}

/// Where a fragment stands, seen from the one before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Link {
    /// Further on in the same term.
    SameTerm,
    /// This many positions later.
    After(u32),
    /// In any later term.
    LaterTerm,
    /// Further on in the same term, or in any later one.
    Later,
}

/// Where a fragment ends.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Occurrence {
    doc: DocId,
    /// The term's position. In a field without positions, its ordinal tells it from the others.
    position: u32,
    byte: usize,
}

impl WildcardQuery {
    fn matches(&self, segment: &SegmentReader) -> tantivy::Result<BitSet> {
        let index = segment.inverted_index(self.empty.field())?;
        let mut docs = BitSet::with_max_value(segment.max_doc());
        let mut before: Option<Vec<Occurrence>> = None;
        for (number, fragment) in (1..).zip(&self.fragments) {
            let mut places = Vec::new();
            self.each_place(&index, fragment, before.as_deref(), |place| {
                match number == self.fragments.len() {
                    true => drop(docs.insert(place.doc)),
                    false => places.push(place),
                }
            })?;
            if places.is_empty() {
                break;
            }
            places.sort_unstable();
            before = Some(places);
        }
        Ok(docs)
    }

    /// Finds the fragment wherever it follows one of the places `before`.
    fn each_place(
        &self,
        index: &InvertedIndexReader,
        fragment: &Fragment,
        before: Option<&[Occurrence]>,
        mut found: impl FnMut(Occurrence),
    ) -> tantivy::Result<()> {
        let path = self.empty.serialized_value_bytes();
        let mut first = path.to_vec();
        if fragment.start == Edge::Term {
            first.extend(fragment.text.bytes());
        }
        let needs_positions = self.has_positions && self.fragments.len() > 1;
        let option = match needs_positions {
            true => IndexRecordOption::WithFreqsAndPositions,
            false => IndexRecordOption::Basic,
        };
        let mut terms = index.terms().range().ge(&first).into_stream()?;
        while terms.advance() && terms.key().starts_with(&first) {
            let ends = fragment.ends_in(&terms.key()[path.len()..]);
            if ends.is_empty() {
                continue;
            }
            let mut postings = index.read_postings_from_terminfo(terms.value(), option)?;
            let mut positions = vec![terms.term_ord() as u32];
            while postings.doc() != TERMINATED {
                let doc = postings.doc();
                if needs_positions {
                    postings.positions(&mut positions);
                }
                for &position in &positions {
                    let earliest = before.map_or(Some(0), |before| {
                        fragment.link.earliest_start(before, doc, position)
                    });
                    let end = earliest.and_then(|earliest| {
                        ends.get(ends.partition_point(|&end| end < earliest + fragment.text.len()))
                    });
                    if let Some(&byte) = end {
                        found(Occurrence {
                            doc,
                            position,
                            byte,
                        });
                    }
                }
                postings.advance();
            }
        }
        Ok(())
    }
}

impl Fragment {
    /// The byte after each occurrence in a term, in order.
    fn ends_in(&self, term: &[u8]) -> Vec<usize> {
        let text = self.text.as_bytes();
        let is_edge = |edge, at: usize| {
            let is_number = || term[at - 1].is_ascii_digit() != term[at].is_ascii_digit();
            edge == Edge::Anywhere
                || at == 0
                || at == term.len()
                || edge == Edge::Number && is_number()
        };
        // Cameras pad their numbers: shot 4822 is `DSC04822`.
        let may_be_padded = self.start == Edge::Number
            && self.end != Edge::Anywhere
            && matches!(text[0], b'1'..=b'9');
        let zeros = |at: usize| {
            term[..at]
                .iter()
                .rev()
                .take_while(|&&byte| byte == b'0')
                .count()
        };
        let fits = |&end: &usize| {
            let at = end - text.len();
            term[at] == text[0]
                && is_edge(self.end, end)
                && (is_edge(self.start, at) || may_be_padded && is_edge(self.start, at - zeros(at)))
                && &term[at..end] == text
        };
        (text.len()..=term.len()).filter(fits).collect()
    }
}

impl Link {
    /// The first byte of the term at `position` that is linked to any of the sorted places.
    fn earliest_start(self, places: &[Occurrence], doc: DocId, position: u32) -> Option<usize> {
        let sought = match self {
            Self::SameTerm => position,
            Self::After(steps) => position.checked_sub(steps)?,
            Self::LaterTerm | Self::Later => 0,
        };
        let at = places.partition_point(|place| (place.doc, place.position) < (doc, sought));
        let place = places.get(at).filter(|place| place.doc == doc)?;
        match self {
            Self::After(_) => (place.position == sought).then_some(0),
            Self::LaterTerm => (place.position < position).then_some(0),
            Self::Later if place.position < position => Some(0),
            Self::Later | Self::SameTerm => (place.position == position).then_some(place.byte),
        }
    }
}

impl Query for WildcardQuery {
    fn weight(&self, _: EnableScoring<'_>) -> tantivy::Result<Box<dyn Weight>> {
        Ok(Box::new(self.clone()))
    }
}

impl Weight for WildcardQuery {
    fn scorer(&self, segment: &SegmentReader, boost: Score) -> tantivy::Result<Box<dyn Scorer>> {
        let docs = BitSetDocSet::from(self.matches(segment)?);
        Ok(Box::new(ConstScorer::new(docs, boost)))
    }

    fn explain(&self, segment: &SegmentReader, doc: DocId) -> tantivy::Result<Explanation> {
        if doc < segment.max_doc() && self.matches(segment)?.contains(doc) {
            return Ok(Explanation::new("WildcardQuery", 1.0));
        }
        let cause = format!("document {doc} does not match");
        Err(TantivyError::InvalidArgument(cause))
    }
}

/// The range of the terms whose bytes start with those of `start`, for a
/// [`RangeQuery`](tantivy::query::RangeQuery) such as that of all paths in a folder.
pub fn prefix_bounds(start: &Term) -> (Bound<Term>, Bound<Term>) {
    let bytes = start.serialized_value_bytes();
    let upper = bytes.iter().rposition(|&byte| byte < u8::MAX).map(|last| {
        let mut end = start.clone();
        end.truncate_value_bytes(last);
        end.append_bytes(&[bytes[last] + 1]);
        Bound::Excluded(end)
    });
    let lower = Bound::Included(start.clone());
    (lower, upper.unwrap_or(Bound::Unbounded))
}
