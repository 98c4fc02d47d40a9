//! The query for one condition, by the kind of value that its name holds.

use std::ops::Bound;

use tantivy::collector::Count;
use tantivy::json_utils::convert_to_fast_value_and_append_to_json_term;
use tantivy::query::{AllQuery, EmptyQuery, Query, QueryParserError, TermQuery};
use tantivy::query_grammar::{Delimiter, UserInputLeaf, UserInputLiteral};
use tantivy::schema::{FieldType, IndexRecordOption};
use tantivy::{IndexReader, ReloadPolicy};

use super::logic::{Clause, boosted, union};
use super::parser::FieldPath;
use super::range::{A_NUMBER, decimal};
use super::syntax::{Condition, Literal, Test};
use super::{ColumnKind, FilterError, FilterParser, Period, lookalike};
use crate::store::ImageField;

impl FilterParser {
    /// `group` names the field of the enclosing `name:( )`.
    pub(super) fn condition(
        &self,
        condition: &Condition,
        group: Option<&str>,
    ) -> Result<Clause, FilterError> {
        let clause = match (condition.name.as_deref().or(group), &condition.test) {
            (Some(name), test) => Some(self.named(&self.resolve(name)?, test)?),
            (None, Test::Exists) => Some(Box::new(AllQuery) as _),
            (None, Test::Equal(value)) => self.bare(value)?,
            (None, Test::OneOf(_) | Test::Range(..)) => return Err(FilterError::NoName),
        };
        Ok(boosted(clause, condition.boost))
    }

    fn named(&self, target: &FieldPath, test: &Test) -> Result<Box<dyn Query>, FilterError> {
        if let Ok(images) = ImageField::open(&self.schema, target.name) {
            return match test {
                Test::Exists => Ok(Box::new(images.exists())),
                _ => Err(FilterError::Images(target.name.to_owned())),
            };
        }
        let values = match test {
            Test::Exists => return Ok(target.exists()),
            Test::Range(lower, upper) => {
                let [lower, upper] = [lower, upper].map(|bound| bound.as_ref().map(String::as_str));
                return self.range(target, lower, upper);
            }
            Test::Equal(value) => std::slice::from_ref(value),
            Test::OneOf(values) => values,
        };
        let mut queries = Vec::new();
        for value in values {
            if !target.holds_numbers() && target.kind != Some(ColumnKind::Date) {
                lookalike::check_text(Some(target.name), value)?;
            }
            match self.equal(target, value)? {
                None if !has_letters(value) => return Err(FilterError::NoWord(value.text())),
                clause => queries.extend(clause),
            }
        }
        Ok(union(queries).unwrap_or_else(|| Box::new(EmptyQuery)))
    }

    /// A word or phrase in any default field that can hold it.
    fn bare(&self, value: &Literal) -> Result<Clause, FilterError> {
        lookalike::check_text(None, value)?;
        if self.defaults().next().is_none() {
            let (name, cause) = (value.text(), QueryParserError::NoDefaultFieldDeclared);
            return Err(FilterError::Refused { name, cause });
        }
        let (mut queries, mut refusal) = (Vec::new(), None);
        for target in self.defaults() {
            match self.equal(&target, value) {
                Ok(clause) => queries.extend(clause),
                Err(error) => refusal = Some(error),
            }
        }
        match (union(queries), refusal) {
            (None, Some(error)) => Err(error),
            (None, _) if !has_letters(value) => Err(FilterError::NoWord(value.text())),
            (clause, _) => Ok(clause),
        }
    }

    fn equal(&self, target: &FieldPath, value: &Literal) -> Result<Clause, FilterError> {
        let mut text = value.text();
        text.extend(value.is_prefix.then_some('*'));
        let as_range = || self.range(target, Bound::Included(&text), Bound::Included(&text));
        let is_indexed = target.field_type.is_indexed();
        let holds_text = matches!(
            target.field_type,
            FieldType::Str(_) | FieldType::JsonObject(_)
        );
        if target.kind == Some(ColumnKind::Date)
            || !(is_indexed || holds_text && value.has_wildcard())
        {
            return as_range().map(Some);
        }
        if !is_indexed {
            return Err(target.refused(QueryParserError::FieldNotIndexed(target.full_path.clone())));
        }
        if holds_text {
            return self.equal_to_text(target, value);
        }
        let literal = UserInputLiteral {
            field_name: Some(target.full_path.clone()),
            phrase: match target.field_type {
                FieldType::Bool(_) => text.to_lowercase(),
                _ => text.clone(),
            },
            delimiter: Delimiter::DoubleQuotes,
            slop: 0,
            prefix: false,
        };
        match self.delegate(target, literal.into(), &text) {
            // `5.0` is a fair value for a whole number, and `nan` is none for a fraction.
            Err(_) if target.holds_numbers() => as_range(),
            _ if target.holds_numbers() && decimal(&text).is_none() => as_range(),
            query => query,
        }
        .map(Some)
    }

    /// A place in a JSON field may hold the value as text, or as a number, a boolean or a date.
    fn equal_to_text(&self, target: &FieldPath, value: &Literal) -> Result<Clause, FilterError> {
        let words = match self.text_field(target)?.query(value)? {
            None if value.has_wildcard() => Some(target.exists()),
            words => words,
        };
        let Some(path) = target.json_term() else {
            return Ok(words);
        };
        let text = value.text();
        let is_plain = !value.has_wildcard() && !is_zero_padded(&text);
        // A code such as `12E3` is not the number 12000.
        let number = decimal(&text).filter(|_| is_plain);
        let must_exist = number.is_none() && !value.is_quoted() && !is_zero_padded(&text);
        if target.holds_numbers()
            && must_exist
            && !words.as_deref().is_some_and(|words| self.finds_any(words))
        {
            return Err(target.wrong_kind(&text, A_NUMBER));
        }
        let truth =
            Some(text.to_lowercase()).filter(|text| is_plain && text.parse::<bool>().is_ok());
        let is_date = is_plain && text.len() > 4 && Period::parse(&text).is_some();
        let typed = number.or(truth).or(is_date.then(|| text.clone()));
        let term = typed
            .and_then(|text| convert_to_fast_value_and_append_to_json_term(&path, &text, true));
        let mut queries = Vec::from_iter(words);
        queries
            .extend(term.map(|term| Box::new(TermQuery::new(term, IndexRecordOption::Basic)) as _));
        if is_date && target.kind.is_none() && target.field_type.is_fast() {
            queries.push(self.range(target, Bound::Included(&text), Bound::Included(&text))?);
        }
        Ok(union(queries))
    }

    /// A column of numbers may have some text too, such as the size `XL`. Other text is a slip.
    fn finds_any(&self, query: &dyn Query) -> bool {
        let reader = self
            .index
            .reader_builder()
            .reload_policy(ReloadPolicy::Manual);
        let count = |reader: IndexReader| reader.searcher().search(query, &Count);
        // The search itself will report an index that cannot be read.
        !matches!(reader.try_into().and_then(count), Ok(0))
    }

    /// Has tantivy build the query. `value` is what to name if it refuses.
    pub(super) fn delegate(
        &self,
        target: &FieldPath,
        leaf: UserInputLeaf,
        value: &str,
    ) -> Result<Box<dyn Query>, FilterError> {
        let query = self.tantivy.build_query_from_user_input_ast(leaf.into());
        query.map_err(|cause| {
            let expected = match cause {
                QueryParserError::ExpectedBool(_) => "`true` or `false`",
                QueryParserError::ExpectedBase64(_) => "bytes in base64",
                QueryParserError::FacetFormatError(_) => "a path such as /shoes/red",
                QueryParserError::IpFormatError(_) => "an IP address such as 192.0.2.1",
                QueryParserError::UnsupportedQuery(_) => "one word at each end of a range",
                cause => return target.refused(cause),
            };
            target.wrong_kind(value, expected)
        })
    }
}

/// A value that has letters and yet no terms is a stop word, which asks for nothing.
fn has_letters(value: &Literal) -> bool {
    value.text().contains(char::is_alphanumeric)
}

/// Whether this is a code such as `0012`, which is not the same thing as 12. A filter looks
/// for it as text, so it should be indexed as text.
pub fn is_zero_padded(text: &str) -> bool {
    text.len() > 1 && text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit())
}
