//! XMP, inside a picture or beside it.

use std::collections::HashSet;

use bstr::ByteSlice;
use roxmltree::{Document, Node};

use super::fields::Caption;
use super::text::{items, joined, local_time, tidy};
use super::xml;
use crate::library::text_file;

const RDF: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
const DC: &str = "http://purl.org/dc/elements/1.1/";
const XMP: &str = "http://ns.adobe.com/xap/1.0/";
const EXIF: &str = "http://ns.adobe.com/exif/1.0/";
const PHOTOSHOP: &str = "http://ns.adobe.com/photoshop/1.0/";
const CAMERA_RAW: &str = "http://ns.adobe.com/camera-raw-settings/1.0/";
const LIGHTROOM: &str = "http://ns.adobe.com/lightroom/1.0/";
const DIGIKAM: &str = "http://www.digikam.org/ns/1.0/";

/// The keywords under which programs keep their own notes, such as `darktable|format|jpg`.
const BOOKKEEPING: [&str; 2] = ["darktable", "_Digikam_Internal_Tags_"];

#[derive(Debug, thiserror::Error)]
pub(in crate::library) enum XmpError {
    #[error("cannot read it: {0}")]
    Io(std::io::Error),
    #[error("it is not well-formed XML: {0}")]
    Xml(#[from] roxmltree::Error),
    #[error("it has far more attributes or namespaces than XMP has")]
    TooDense,
    #[error("it has no rdf:RDF element, so it is not XMP")]
    NotXmp,
}

#[derive(Default)]
pub(super) struct Xmp {
    /// Its keywords are those of `dc:subject` alone.
    pub caption: Caption,
    /// Whether `dc:subject` is there, if only to say that there are no keywords.
    pub has_subject: bool,
    /// The levels of each keyword that has a place in a hierarchy.
    paths: Vec<Vec<String>>,
    /// The extension of the file that a sidecar says it is for.
    pub extension: Option<String>,
}

/// Each item of a list is decoded by itself, so that a bad byte elsewhere cannot garble a keyword.
fn decode(packet: &[u8]) -> String {
    Vec::from_iter(packet.split_str("rdf:li").map(text_file::decode)).join("rdf:li")
}

impl Xmp {
    pub fn read(packet: &[u8]) -> Result<Self, XmpError> {
        let text = decode(packet);
        let text = xml::trimmed(&text);
        Self::parse(text).or_else(|_| Self::parse(&xml::mended(text)))
    }

    /// As [`Self::read`], for a packet inside a photo, which nobody could open and mend. Of a broken
    /// document, the lists of keywords that are still whole are read, each on its own.
    pub fn salvage(packet: &[u8]) -> Self {
        Self::read(packet).unwrap_or_else(|_| {
            let text = xml::mended(&decode(packet));
            let lists = [
                ("dc", DC, "subject"),
                ("lr", LIGHTROOM, "hierarchicalSubject"),
                ("digiKam", DIGIKAM, "TagsList"),
            ];
            Self::merged(lists.into_iter().filter_map(|(prefix, namespace, name)| {
                let list = xml::element(&text, &format!("{prefix}:{name}"))?;
                let start = format!(r#"<rdf:RDF xmlns:rdf="{RDF}" xmlns:{prefix}="{namespace}">"#);
                Self::parse(&format!(
                    "{start}<rdf:Description>{list}</rdf:Description></rdf:RDF>"
                ))
                .ok()
            }))
        })
    }

    fn parse(text: &str) -> Result<Self, XmpError> {
        if xml::is_too_dense(text) {
            return Err(XmpError::TooDense);
        }
        let document = Document::parse(text)?;
        let rdf = document
            .descendants()
            .find(|node| node.has_tag_name((RDF, "RDF")));
        let rdf = rdf.ok_or(XmpError::NotXmp)?;
        let values = |namespace, name| values(rdf, (namespace, name)).into_iter();
        let date = |namespace, name| values(namespace, name).find_map(|date| local_time(&date));
        let paths = |namespace, name, separator| {
            values(namespace, name).map(move |path| items(&path, &[separator]).collect())
        };

        let original = date(EXIF, "DateTimeOriginal");
        // Some programs convert it to UTC, which is not what the camera's clock showed.
        let is_utc = values(EXIF, "DateTimeOriginal").any(|date| date.ends_with(['Z', 'z']));
        let mut ratings = values(XMP, "Rating").filter_map(|rating| rating.parse().ok());
        let caption = Caption {
            keywords: values(DC, "subject").collect(),
            title: values(DC, "title").next(),
            description: values(DC, "description").next(),
            creator: joined(values(DC, "creator")),
            rating: ratings.find(|rating: &f64| rating.is_finite()),
            taken: original.clone().filter(|_| !is_utc),
            created: date(PHOTOSHOP, "DateCreated").or(original),
            digitised: date(XMP, "CreateDate").or_else(|| date(EXIF, "DateTimeDigitized")),
        };
        let mut properties = rdf
            .children()
            .flat_map(|description| description.children());
        let raw_file = values(CAMERA_RAW, "RawFileName").next();
        Ok(Self {
            has_subject: !caption.keywords.is_empty()
                || properties.any(|node| node.has_tag_name((DC, "subject"))),
            caption,
            paths: paths(LIGHTROOM, "hierarchicalSubject", '|')
                .chain(paths(DIGIKAM, "TagsList", '/'))
                .collect(),
            extension: (values(PHOTOSHOP, "SidecarForExtension").next())
                .or_else(|| Some(raw_file?.rsplit_once('.')?.1.to_owned())),
        })
    }

    /// The packets of one file as one.
    pub fn merged(packets: impl Iterator<Item = Self>) -> Self {
        let (mut all, mut captions) = (Self::default(), Vec::new());
        for packet in packets {
            captions.push(packet.caption);
            all.has_subject |= packet.has_subject;
            all.paths.extend(packet.paths);
        }
        all.caption = Caption::merged(captions);
        all
    }

    /// The `flat` keywords that a person gave, and each level of the hierarchies.
    pub fn keywords(&self, flat: &[String]) -> Vec<String> {
        let mut keywords = self.without_bookkeeping(flat);
        keywords.extend(self.levels(false).cloned());
        keywords
    }

    /// A program copies its notes to the flat keywords too, whole or level by level.
    pub fn without_bookkeeping(&self, flat: &[String]) -> Vec<String> {
        let [notes, own] = [true, false].map(|notes| HashSet::<_>::from_iter(self.levels(notes)));
        let is_note = |keyword: &String| match keyword.split_once(['|', '/']) {
            Some((root, _)) if BOOKKEEPING.contains(&root) => true,
            _ => notes.contains(keyword) && !own.contains(keyword),
        };
        flat.iter()
            .filter(|keyword| !is_note(keyword))
            .cloned()
            .collect()
    }

    /// The levels of the hierarchies that are a program's notes, or of those that are not.
    fn levels(&self, of_notes: bool) -> impl Iterator<Item = &String> {
        let is_note =
            |path: &[String]| matches!(path, [root, _, ..] if BOOKKEEPING.contains(&&**root));
        self.paths
            .iter()
            .filter(move |path| is_note(path) == of_notes)
            .flatten()
    }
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
