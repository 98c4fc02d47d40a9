//! Photos as cards with their thumbnails embedded.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use indicatif::DecimalBytes;
use maud::{Html, html};
use rayon::prelude::*;
use tantivy_likeness::Picture;
use tantivy_likeness::library::{Photo, PhotoError};

use crate::advice::advised;
use crate::terminal;

/// Later cards have words alone, which keeps a sheet to about 50 MB.
const MAX_PICTURES: usize = 2000;

/// A thumbnail's longest side. A `Picture` of any aspect has that ready, so it is decoded once.
const SIDE: u32 = 312;
const QUALITY: u8 = 82;

/// A card for each photo, with its label.
pub fn cards(photos: &[(&Photo, Html)]) -> Vec<Html> {
    if photos.len() > MAX_PICTURES {
        terminal::remark(format_args!(
            "the sheet has pictures of the first {MAX_PICTURES} photos, and names the others"
        ));
    }
    let bar = terminal::progress("Thumbnails", photos.len().min(MAX_PICTURES) as u64);
    let cards = photos.par_iter().enumerate().map(|(index, (photo, label))| {
        let picture = (index < MAX_PICTURES).then(|| photo.picture());
        let card = html! {
            figure {
                @if let Some(picture) = picture { (thumbnail(picture, &photo.path)) }
                figcaption {
                    p.label { (label) }
                    (place(&photo.path))
                    p.hint { (photo.width) " × " (photo.height) ", " (DecimalBytes(photo.size)) }
                    p.hint { (photo.keywords.join(", ")) }
                }
            }
        };
        bar.inc(1);
        card
    });
    // Small jobs, or one thread would get all the cards that have pictures.
    cards.with_max_len(1).collect()
}

pub fn thumbnail(picture: Result<Picture, PhotoError>, path: &Path) -> Html {
    match picture.and_then(|picture| Ok(picture.to_jpeg(SIDE, QUALITY)?)) {
        Ok(jpeg) => {
            html! { img src={ "data:image/jpeg;base64," (BASE64_STANDARD.encode(jpeg)) } alt=(name(path)); }
        }
        Err(reason) => html! { p.absent { (advised(reason)) } },
    }
}

/// The file's name over its folder.
pub fn place(path: &Path) -> Html {
    html! {
        p.file title=(path.display()) { (name(path)) }
        p.hint { (path.parent().unwrap_or(path).display()) }
    }
}

pub fn name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}
