//! XMP, inside a picture or beside it.

use std::collections::HashSet;

use roxmltree::{Document, Node};

use super::{Caption, items, joined, local_time, tidy};

/// The largest packet that is read.
pub(super) const MAX_MIB: u64 = 16;

/// About a second's work. A packet with years of edits in it needs a thousandth of that.
const MAX_WORK: usize = 200_000_000;

const RDF: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
const DC: &str = "http://purl.org/dc/elements/1.1/";
const XMP: &str = "http://ns.adobe.com/xap/1.0/";
const EXIF: &str = "http://ns.adobe.com/exif/1.0/";
const PHOTOSHOP: &str = "http://ns.adobe.com/photoshop/1.0/";
const LIGHTROOM: &str = "http://ns.adobe.com/lightroom/1.0/";
const DIGIKAM: &str = "http://www.digikam.org/ns/1.0/";

#[derive(Debug, thiserror::Error)]
pub(in crate::library) enum XmpError {
    #[error("cannot read it: {0}")]
    Io(std::io::Error),
    #[error("it is not UTF-8 text; save it as UTF-8")]
    NotUtf8,
    #[error("it is not well-formed XML: {0}")]
    Xml(#[from] roxmltree::Error),
    #[error("it has far more attributes or namespaces than XMP has")]
    TooDense,
    #[error("it has no rdf:RDF element, so it is not XMP")]
    NotXmp,
}

/// The caption, and a second one with only the date of digitising, which counts when no origin
/// says when the photo was taken.
pub(super) fn read(packet: &[u8]) -> Result<(Caption, Caption), XmpError> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(packet);
    if is_malformed {
        return Err(XmpError::NotUtf8);
    }
    if parsing_work(&text) > MAX_WORK {
        return Err(XmpError::TooDense);
    }
    let document = Document::parse(text.trim_matches(|c: char| c.is_whitespace() || c == '\0'))?;
    let rdf = document
        .descendants()
        .find(|node| node.has_tag_name((RDF, "RDF")));
    let rdf = rdf.ok_or(XmpError::NotXmp)?;
    let values = |namespace, name| values(rdf, (namespace, name)).into_iter();
    let date = |namespace, name| values(namespace, name).find_map(|date| local_time(&date));

    let mut keywords = Vec::from_iter(values(DC, "subject"));
    for path in values(LIGHTROOM, "hierarchicalSubject") {
        keywords.extend(items(&path, &['|']));
    }
    for path in values(DIGIKAM, "TagsList") {
        keywords.extend(items(&path, &['/']));
    }
    let mut ratings = values(XMP, "Rating").filter_map(|rating| rating.parse().ok());
    let caption = Caption {
        keywords,
        title: values(DC, "title").next(),
        description: values(DC, "description").next(),
        creator: joined(values(DC, "creator")),
        rating: ratings.find(|rating: &f64| rating.is_finite()),
        taken: date(EXIF, "DateTimeOriginal").or_else(|| date(PHOTOSHOP, "DateCreated")),
    };
    let digitised = Caption {
        taken: date(XMP, "CreateDate"),
        ..Caption::default()
    };
    Ok((caption, digitised))
}

/// An upper bound on the parser's comparisons, which are of each attribute with all in its tag, and
/// at each declaration of all the namespaces with each other.
fn parsing_work(text: &str) -> usize {
    let squared = |count: usize| count.saturating_mul(count);
    let attributes = text.split('<').map(|tag| squared(tag.matches('=').count()));
    let prefixes = || {
        text.split("xmlns")
            .skip(1)
            .map(|rest| rest.split('=').next())
    };
    let namespaces =
        squared(HashSet::<_>::from_iter(prefixes()).len()).saturating_mul(prefixes().count());
    attributes.fold(namespaces, usize::saturating_add)
}

/// The values of a property of the photo itself, whether it is written as an attribute, an element
/// or a list, with the default language first. Deeper descriptions are of other things, such as
/// the ingredients of a collage.
fn values(rdf: Node, property: (&str, &str)) -> Vec<String> {
    let mut values = Vec::new();
    for description in rdf.children().filter(Node::is_element) {
        values.extend(description.attribute(property).and_then(tidy));
        for element in description
            .children()
            .filter(|node| node.has_tag_name(property))
        {
            let items = element
                .descendants()
                .filter(|node| node.has_tag_name((RDF, "li")));
            let mut items = Vec::from_iter(items.chain([element]));
            let language = (roxmltree::NS_XML_URI, "lang");
            items.sort_by_key(|item| item.attribute(language) != Some("x-default"));
            values.extend(items.into_iter().filter_map(|item| {
                let pieces = item.children().filter(Node::is_text);
                tidy(&String::from_iter(pieces.filter_map(|piece| piece.text())))
            }));
        }
    }
    values
}
