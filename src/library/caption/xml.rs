//! The XML of an XMP packet, with the slips that Adobe's own reader forgives.

use std::collections::HashSet;

/// About a second's work. A packet with years of edits in it needs a thousandth of that.
const MAX_WORK: usize = 200_000_000;

/// The document without the padding or stray bytes around it.
pub(super) fn trimmed(packet: &str) -> &str {
    const END: &str = "</x:xmpmeta>";
    let end = packet.find(END).map(|at| at + END.len());
    let packet = &packet[..end.or(packet.rfind('>').map(|at| at + 1)).unwrap_or(0)];
    let start = packet.find("<x:xmpmeta").or(packet.find('<'));
    &packet[start.unwrap_or(0)..]
}

/// The first element of this name, with its tags.
pub(super) fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (rest, end) = (
        &text[text.find(&format!("<{name}"))?..],
        format!("</{name}>"),
    );
    Some(&rest[..rest.find(&end)? + end.len()])
}

/// Escapes each `&` and `<` that begins nothing, and makes a space of what XML forbids.
pub(super) fn mended(text: &str) -> String {
    let mut mended = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let rest = &text[at + c.len_utf8()..];
        match c {
            '&' if !is_escape(rest) => mended.push_str("&amp;"),
            '<' if !is_tag(rest) => mended.push_str("&lt;"),
            _ => mended.push(if is_allowed(c) { c } else { ' ' }),
        }
    }
    mended
}

fn is_allowed(c: char) -> bool {
    matches!(c, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
}

/// Whether the text after an `&` names a character that XML allows.
fn is_escape(rest: &str) -> bool {
    let end = rest.bytes().take(16).position(|byte| byte == b';');
    let name = &rest[..end.unwrap_or(0)];
    let code = match name.strip_prefix("#x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => name
            .strip_prefix('#')
            .and_then(|digits| digits.parse().ok()),
    };
    ["amp", "apos", "gt", "lt", "quot"].contains(&name)
        || code.and_then(char::from_u32).is_some_and(is_allowed)
}

/// Whether the text after a `<` is markup. Every element of XMP has a prefix, so `<br>` is none.
fn is_tag(rest: &str) -> bool {
    let name = rest.strip_prefix('/').unwrap_or(rest);
    let prefixed = name.trim_start_matches(|c: char| c.is_alphanumeric() || "-_.".contains(c));
    rest.starts_with(['?', '!'])
        || name.starts_with(char::is_alphabetic)
            && prefixed
                .strip_prefix(':')
                .is_some_and(|local| local.starts_with(char::is_alphabetic))
}

/// Whether the parser would take too long. It compares each attribute with all in its tag, and at
/// each declaration all the namespaces with each other.
pub(super) fn is_too_dense(text: &str) -> bool {
    let squared = |count: usize| count.saturating_mul(count);
    let attributes = text.split('<').map(|tag| squared(tag.matches('=').count()));
    let prefixes = || {
        text.split("xmlns")
            .skip(1)
            .map(|rest| rest.split('=').next())
    };
    let namespaces =
        squared(HashSet::<_>::from_iter(prefixes()).len()).saturating_mul(prefixes().count());
    attributes.fold(namespaces, usize::saturating_add) > MAX_WORK
}
