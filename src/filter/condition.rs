//! One condition: `sky`, `title:"old town"`, `sun*`, `price:<50`, `size:IN [8 9]` or `rating:*`.

use std::ops::Bound;

use tantivy::query::{
    AllQuery, EmptyQuery, ExistsQuery, InvertedIndexRangeQuery, PhrasePrefixQuery, Query,
    QueryParserError, TermQuery,
};
use tantivy::query_grammar::{self, Delimiter, UserInputAst, UserInputLeaf, UserInputLiteral};
use tantivy::schema::{FieldType, IndexRecordOption, Term};

use super::logic::{Part, boosted, union};
use super::parser::Target;
use super::period::Period;
use super::range::bound;
use super::{ColumnKind, FilterError, FilterParser, MAX_NESTING};

/// How many endings the last word of `"grey her"*` may take. tantivy reserves 2 kB for each.
const MAX_ENDINGS: u32 = 4096;

impl FilterParser {
    /// The query for one condition. `group` names the field of the enclosing `name:( )`.
    pub(super) fn condition(&self, text: &str, group: Option<&str>) -> Result<Part, FilterError> {
        let malformed = || FilterError::Syntax(text.to_owned());
        self.refuse_comparison_without_colon(text)?;
        // tantivy's grammar recurses on these without limit, should it take a quote differently.
        if text.matches('(').chain(text.matches("NOT")).count() > MAX_NESTING {
            return Err(FilterError::TooDeep);
        }
        let (tree, boost) = match query_grammar::parse_query(text).map_err(|_| malformed())? {
            UserInputAst::Boost(tree, boost) => (*tree, Some(boost.0 as f32)),
            tree => (tree, None),
        };
        let UserInputAst::Leaf(leaf) = tree else {
            return Err(malformed());
        };
        let own_name = match &*leaf {
            UserInputLeaf::Literal(literal) => literal.field_name.as_deref(),
            UserInputLeaf::Range { field, .. }
            | UserInputLeaf::Set { field, .. }
            | UserInputLeaf::Regex { field, .. } => field.as_deref(),
            UserInputLeaf::Exists { field } => Some(field.as_str()),
            UserInputLeaf::All => None,
        };
        let part = match (own_name.or(group), &*leaf) {
            (Some(name), leaf) => Some(self.named(&self.resolve(name)?, leaf)?),
            (None, UserInputLeaf::All) => Some(Box::new(AllQuery) as _),
            (None, UserInputLeaf::Literal(literal)) => self.bare(literal)?,
            (None, _) => return Err(malformed()),
        };
        Ok(match boost {
            Some(boost) => boosted(part, boost),
            None => part,
        })
    }

    /// `price<50` would be the words `price` and `50`, and match nothing in silence.
    fn refuse_comparison_without_colon(&self, text: &str) -> Result<(), FilterError> {
        let Some((name, rest)) = text.find(['<', '>', '=', '!']).map(|at| text.split_at(at)) else {
            return Ok(());
        };
        if name.is_empty() && rest.starts_with(['=', '!']) && rest.contains('=') {
            return Err(FilterError::Syntax(text.to_owned()));
        }
        if rest.trim_matches('!').is_empty() || self.resolve(name).is_err() {
            return Ok(());
        }
        Err(FilterError::NoColon {
            typed: text.to_owned(),
            meant: match rest.strip_prefix("!=") {
                Some(value) => format!("NOT {name}:{value}"),
                None => format!("{name}:{}", rest.trim_start_matches('=')),
            },
        })
    }

    fn named(&self, target: &Target, leaf: &UserInputLeaf) -> Result<Box<dyn Query>, FilterError> {
        let part = match leaf {
            UserInputLeaf::Literal(literal) => self.equal(target, literal)?,
            UserInputLeaf::Range { lower, upper, .. } => {
                Some(self.range(target, bound(lower), bound(upper))?)
            }
            UserInputLeaf::Set { elements, .. } => {
                let each = elements
                    .iter()
                    .map(|text| self.equal(target, &quoted(text)));
                union(
                    each.filter_map(Result::transpose)
                        .collect::<Result<_, _>>()?,
                )
            }
            UserInputLeaf::Exists { .. } | UserInputLeaf::All => Some(self.exists(target)?),
            UserInputLeaf::Regex { pattern, .. } => {
                let expected = "no regular expression, so put a value with slashes in quotes";
                return Err(target.wrong_kind(&format!("/{pattern}/"), expected));
            }
        };
        Ok(part.unwrap_or_else(|| Box::new(EmptyQuery)))
    }

    /// A word or phrase in any default field that can hold it.
    fn bare(&self, literal: &UserInputLiteral) -> Result<Part, FilterError> {
        let mut queries = Vec::new();
        let mut refusal = self
            .defaults()
            .next()
            .is_none()
            .then(|| FilterError::Refused {
                name: literal.phrase.clone(),
                cause: QueryParserError::NoDefaultFieldDeclared,
            });
        for target in self.defaults() {
            match self.equal(&target, literal) {
                Ok(part) => queries.extend(part),
                Err(error) => refusal = Some(error),
            }
        }
        match refusal {
            Some(error) if queries.is_empty() => Err(error),
            _ => Ok(union(queries)),
        }
    }

    fn equal(&self, target: &Target, literal: &UserInputLiteral) -> Result<Part, FilterError> {
        let text = literal.phrase.as_str();
        let is_date = match target.kind {
            Some(kind) => kind == ColumnKind::Date,
            None => target.field_type.is_json() && text.len() > 4 && Period::parse(text).is_some(),
        };
        let as_range = || self.range(target, Bound::Included(text), Bound::Included(text));
        if target.kind == Some(ColumnKind::Date) || !target.field_type.is_indexed() {
            return as_range().map(Some);
        }
        let mut literal = literal.clone();
        literal.field_name = Some(target.full_path.clone());
        if let Some(mut terms) = self.terms(target, text) {
            let is_prefix = literal.prefix
                || literal.delimiter == Delimiter::None && literal.phrase.ends_with('*');
            if is_prefix {
                terms = (self.terms(target, text.trim_end_matches('*'))).unwrap_or_default();
            }
            match &terms[..] {
                [] => return Ok(None),
                [(_, start)] if is_prefix => return Ok(Some(starting_with(start))),
                _ if is_prefix => {
                    let mut query = PhrasePrefixQuery::new_with_offset(terms);
                    query.set_max_expansions(MAX_ENDINGS);
                    return Ok(Some(Box::new(query)));
                }
                // tantivy would also look for the number 12 in a JSON field.
                [(_, term)] if is_zero_padded(text) => {
                    let query = TermQuery::new(term.clone(), IndexRecordOption::WithFreqs);
                    return Ok(Some(Box::new(query)));
                }
                _ => {}
            }
        }
        // tantivy knows a JSON boolean in lower case only.
        if target.kind.is_some() && ["true", "false"].contains(&&*text.to_lowercase()) {
            literal.phrase.make_ascii_lowercase();
        }
        let mut queries = vec![self.delegate(target, literal.into())?];
        // An undeclared JSON path may hold `2019-06` as text or as dates.
        if is_date && target.field_type.is_fast() {
            queries.push(as_range()?);
        }
        Ok(union(queries))
    }

    pub(super) fn exists(&self, target: &Target) -> Result<Box<dyn Query>, FilterError> {
        if target.field_type.is_fast() {
            return Ok(Box::new(ExistsQuery::new(target.full_path.clone(), true)));
        }
        // Every term of the field, or of the JSON path, starts with its empty term.
        let empty = target.json_term();
        Ok(starting_with(
            &empty.unwrap_or_else(|| target.text_term("")),
        ))
    }

    /// Has tantivy build the query.
    pub(super) fn delegate(
        &self,
        target: &Target,
        leaf: UserInputLeaf,
    ) -> Result<Box<dyn Query>, FilterError> {
        let query = self.tantivy.build_query_from_user_input_ast(leaf.into());
        query.map_err(|cause| FilterError::Refused {
            name: target.name.to_owned(),
            cause,
        })
    }

    /// The words of `text` with their positions, if the target holds words.
    fn terms(&self, target: &Target, text: &str) -> Option<Vec<(usize, Term)>> {
        if !matches!(
            target.field_type,
            FieldType::Str(_) | FieldType::JsonObject(_)
        ) {
            return None;
        }
        let mut analyzer = self.index.tokenizer_for_field(target.field).ok()?;
        let mut terms = Vec::new();
        analyzer.token_stream(text).process(&mut |token| {
            terms.push((token.position, target.text_term(&token.text)));
        });
        Some(terms)
    }
}

fn quoted(text: &str) -> UserInputLiteral {
    UserInputLiteral {
        field_name: None,
        phrase: text.to_owned(),
        delimiter: Delimiter::DoubleQuotes,
        slop: 0,
        prefix: false,
    }
}

fn starting_with(start: &Term) -> Box<dyn Query> {
    let (lower, upper) = prefix_bounds(start);
    Box::new(InvertedIndexRangeQuery::new(lower, upper))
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

/// Whether this is a code such as `0012`, which is not the same thing as 12. A filter looks
/// for it as text, so it should be indexed as text.
pub fn is_zero_padded(text: &str) -> bool {
    text.len() > 1 && text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit())
}
