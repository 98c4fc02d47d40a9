//! Words and phrases, with or without stars, as the field's own tokenizer cuts them.

use tantivy::query::{PhraseQuery, Query, QueryParserError, TermQuery};
use tantivy::schema::IndexRecordOption;
use tantivy::tokenizer::TextAnalyzer;

use super::logic::{Clause, union};
use super::parser::FieldPath;
use super::syntax::Literal;
use super::wildcard::{Edge, Fragment, Link, WildcardQuery};
use super::{FilterError, FilterParser};

/// A tokenizer that drops a word of more bytes than this does so for its length. No stop word is so long.
const LONGEST_STOP_WORD: usize = 30;

/// Builds the queries for one text field, or one place in a JSON field.
pub(super) struct TextField<'a> {
    target: &'a FieldPath<'a>,
    analyzer: TextAnalyzer,
    holds_file_names: bool,
}

impl FilterParser {
    pub(super) fn text_field<'a>(
        &self,
        target: &'a FieldPath,
    ) -> Result<TextField<'a>, FilterError> {
        let analyzer = self.index.tokenizer_for_field(target.field).map_err(|_| {
            let (field, tokenizer) = (target.full_path.clone(), target.tokenizer().to_owned());
            target.refused(QueryParserError::UnknownTokenizer { tokenizer, field })
        })?;
        Ok(TextField {
            target,
            analyzer,
            holds_file_names: self.file_name_fields.contains(&target.field),
        })
    }
}

impl TextField<'_> {
    pub fn query(&mut self, value: &Literal) -> Result<Clause, FilterError> {
        let text = value.text();
        self.refuse_dropped_words(&text)?;
        // In quotes a star is text. Where the tokenizer would drop it, it is a wildcard too.
        let mut readings = Vec::new();
        if value.is_quoted() {
            readings.push(vec![text]);
        }
        if !value.is_quoted() || value.pieces.len() > 1 && self.tokens("q*q").len() > 1 {
            readings.push(value.pieces.clone());
        }
        let mut queries = Vec::new();
        for mut pieces in readings {
            pieces.extend(value.is_prefix.then(String::new));
            queries.extend(match &pieces[..] {
                [text] if !self.holds_file_names || value.slop > 0 => {
                    self.phrase(text, value.slop)?
                }
                _ => self.wildcard(&pieces)?,
            });
        }
        Ok(union(queries))
    }

    fn phrase(&mut self, text: &str, slop: u32) -> Result<Clause, FilterError> {
        let tokens = self.tokens(text).into_iter();
        let mut terms = Vec::from_iter(tokens.map(|(at, text)| (at, self.target.text_term(&text))));
        if terms.len() > 1 {
            self.require_positions()?;
            return Ok(Some(Box::new(PhraseQuery::new_with_offset_and_slop(
                terms, slop,
            ))));
        }
        let query = |(_, term)| {
            Box::new(TermQuery::new(term, IndexRecordOption::WithFreqs)) as Box<dyn Query>
        };
        Ok(terms.pop().map(query))
    }

    /// The query for these pieces with a star between each two.
    fn wildcard(&mut self, pieces: &[String]) -> Result<Clause, FilterError> {
        let mut fragments: Vec<Fragment> = Vec::new();
        // Whether there are two stars with only spaces or punctuation between them.
        let mut is_parted = false;
        for (number, piece) in pieces.iter().enumerate() {
            let tokens = self.tokens(piece);
            let is_letter = char::is_alphanumeric;
            // A star is part of a word if a letter in its place would be.
            let follows_star = number > 0
                && (piece.starts_with(is_letter)
                    || self.tokens(&format!("q{piece}")).len() == tokens.len());
            let precedes_star = number + 1 < pieces.len()
                && (piece.ends_with(is_letter)
                    || self.tokens(&format!("{piece}q")).len() == tokens.len());
            let edge = |is_open| if is_open { Edge::Anywhere } else { Edge::Term };
            for (at, (position, text)) in tokens
                .iter()
                .enumerate()
                .filter(|(_, token)| !token.1.is_empty())
            {
                let start = edge(at == 0 && follows_star);
                let link = match (at, fragments.last()) {
                    (_, None) => Link::SameTerm,
                    (0, Some(before)) => self.across_star(before, start, text, is_parted),
                    _ => Link::After(position.saturating_sub(tokens[at - 1].0) as u32),
                };
                if link != Link::SameTerm {
                    self.require_positions()?;
                }
                fragments.push(Fragment {
                    text: text.clone(),
                    start,
                    end: edge(at + 1 == tokens.len() && precedes_star),
                    link,
                });
            }
            is_parted = tokens.is_empty() && (is_parted || !piece.is_empty());
        }
        let Some(last) = fragments.len().checked_sub(1) else {
            return Ok(None);
        };
        let loosen = |edge: &mut Edge| {
            if self.holds_file_names && *edge == Edge::Term {
                *edge = Edge::Number;
            }
        };
        loosen(&mut fragments[0].start);
        loosen(&mut fragments[last].end);
        Ok(Some(Box::new(WildcardQuery {
            empty: self.target.text_term(""),
            has_positions: self.has_positions(),
            fragments,
        })))
    }

    /// How the text after a star is linked to the fragment before it.
    fn across_star(&mut self, before: &Fragment, start: Edge, text: &str, is_parted: bool) -> Link {
        match (before.end, start) {
            _ if self.holds_file_names && is_parted => Link::LaterTerm,
            _ if self.holds_file_names && self.has_positions() => Link::Later,
            // Some scripts have a term for each character, so a star there stands for terms.
            (Edge::Anywhere, Edge::Anywhere) if !is_parted => {
                match self.tokens(&format!("{}{text}", before.text)).len() {
                    0 | 1 => Link::SameTerm,
                    _ => Link::Later,
                }
            }
            // A star by itself is a word.
            (Edge::Term, Edge::Term) => Link::After(2),
            _ => Link::After(1),
        }
    }

    /// Without a word that the index cannot hold, the filter would match more than it says.
    fn refuse_dropped_words(&mut self, text: &str) -> Result<(), FilterError> {
        for word in text.split(|c: char| !c.is_alphanumeric()) {
            if word.len() > LONGEST_STOP_WORD && self.tokens(word).is_empty() {
                let expected = "shorter words, as its tokenizer drops one of this length";
                return Err(self.target.wrong_kind(word, expected));
            }
        }
        Ok(())
    }

    fn has_positions(&self) -> bool {
        let option = self.target.field_type.index_record_option();
        option.is_some_and(IndexRecordOption::has_positions)
    }

    fn require_positions(&self) -> Result<(), FilterError> {
        let field = || self.target.full_path.clone();
        (self.has_positions().then_some(())).ok_or_else(|| {
            self.target
                .refused(QueryParserError::FieldDoesNotHavePositionsIndexed(field()))
        })
    }

    /// The terms of `text`, with their positions.
    fn tokens(&mut self, text: &str) -> Vec<(usize, String)> {
        let mut tokens = Vec::new();
        (self.analyzer.token_stream(text))
            .process(&mut |token| tokens.push((token.position, token.text.clone())));
        tokens
    }
}
