//! How text becomes terms, so that letter case, accents and script do not stand in the way.

use tantivy::tokenizer::{
    AsciiFoldingFilter, MAX_TOKEN_LEN, PreTokenizedStream, PreTokenizedString, TextAnalyzer, Token,
    Tokenizer, TokenizerManager,
};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// One term a word. Scripts that are written without spaces get one a character, and a phrase
/// query then finds any run of them.
pub(super) const WORDS: &str = "likeness_words";

/// One term for the whole text.
pub(super) const WHOLE: &str = "likeness_whole";

pub(super) fn register(tokenizers: &TokenizerManager) {
    for (name, splits) in [(WORDS, true), (WHOLE, false)] {
        let analyzer = TextAnalyzer::builder(Folding { splits }).filter(AsciiFoldingFilter);
        tokenizers.register(name, analyzer.build());
    }
}

/// Lower case, compatibility forms and no accents, in that one spelling.
pub(super) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let letters = text.nfkd().flat_map(char::to_lowercase);
    let plain = letters.filter(|&c| !is_optional_mark(c));
    plain
        .map(|c| if c == 'ς' { 'σ' } else { c })
        .nfc()
        .collect()
}

/// The marks that people leave out when they type: accents, the vowel points of Hebrew and Arabic,
/// and invisible selectors. The marks of kana and of Indic scripts make other letters, and stay.
fn is_optional_mark(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{591}'..='\u{670}' | '\u{fe00}'..='\u{fe0f}')
        && is_combining_mark(c)
}

fn stands_alone(c: char) -> bool {
    let is_unspaced = matches!(c,
        '\u{e00}'..='\u{eff}' // Thai, Lao
        | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' // Burmese, Khmer
        | '\u{3005}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}' // kana, Han
        | '\u{ac00}'..='\u{d7ff}' // Hangul, which joins particles to its words
    );
    let is_emoji = matches!(c, '\u{2600}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}');
    is_emoji || is_unspaced && is_letter(c)
}

pub(super) fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || !c.is_ascii() && is_combining_mark(c)
}

fn split(text: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    for c in text.chars() {
        match words.last_mut() {
            _ if stands_alone(c) => words.extend([c.to_string(), String::new()]),
            Some(word) if is_letter(c) => word.push(c),
            _ => words.push(String::new()),
        }
    }
    words
}

/// tantivy drops a longer term. Half leaves room for a column's name, and is still longer than a filter.
fn shortened(mut term: String) -> String {
    term.truncate(term.floor_char_boundary(MAX_TOKEN_LEN / 2));
    term
}

#[derive(Clone)]
struct Folding {
    splits: bool,
}

impl Tokenizer for Folding {
    type TokenStream<'a> = PreTokenizedStream;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> PreTokenizedStream {
        let folded = fold(text);
        let terms = match self.splits {
            true => split(&folded),
            false => vec![Vec::from_iter(folded.split_whitespace()).join(" ")],
        };
        let terms = terms.into_iter().filter(|term| !term.is_empty());
        let tokens = terms.enumerate().map(|(position, term)| Token {
            // Folding moves the offsets, and nothing here highlights.
            offset_from: 0,
            offset_to: text.len(),
            position,
            text: shortened(term),
            position_length: 1,
        });
        PreTokenizedStream::from(PreTokenizedString {
            text: String::new(),
            tokens: tokens.collect(),
        })
    }
}
