//! The contact sheet of a search.

use std::path::PathBuf;

use maud::{Html, html};
use tantivy_likeness::library::{Example, Found, Library, PhotoError, Search};
use tantivy_likeness::picture::{Picture, Window};

use super::Content;
use super::cards::{cards, name, place, thumbnail};
use crate::terminal::counted;

pub fn search(library: &Library, search: &Search, hits: &[Found]) -> Content {
    let label = |(index, hit): (usize, &Found)| {
        html! { span { (search.offset + index + 1) } (format!("{:.4}", hit.score)) }
    };
    let labels = hits.iter().enumerate().map(label);
    let photos = Vec::from_iter(hits.iter().map(|hit| &hit.photo).zip(labels));
    let example =
        (search.example.as_ref()).and_then(|example| source(library, example, search.crop));
    let source = |example| source(library, example, None);
    let like = example
        .as_ref()
        .map(|(path, _)| format!(" like {}", name(path)));
    let found = counted(hits.len() as u64, "photo");
    let body = html! {
        (conditions(search))
        div.cards.asked {
            @if let Some(example) = example { (asked("Example", example)) }
            @for (role, marked) in [("Liked", &search.liked), ("Unliked", &search.unliked)] {
                @for mark in marked.iter().filter_map(source) { (asked(role, mark)) }
            }
        }
        div.cards { @for card in cards(&photos) { (card) } }
    };
    let title = found + &like.unwrap_or_default();
    Content { title, body }
}

/// A picture that was searched by, and its file.
type Source = (PathBuf, Result<Picture, PhotoError>);

fn source(library: &Library, example: &Example, crop: Option<Window>) -> Option<Source> {
    match example {
        // A pipe cannot be read twice.
        Example::File(path) if path.is_file() => {
            let picture = crop.map_or_else(
                || Picture::open(path),
                |part| Picture::open_part(path, part),
            );
            Some((path.clone(), picture.map_err(Into::into)))
        }
        Example::Photo(id) => {
            let searcher = library.searcher();
            let address = library.find(&searcher, *id).ok()??;
            let photo = library.photo(&searcher, address).ok()?;
            let picture = crop.map_or_else(|| photo.picture(), |part| photo.part(part));
            Some((photo.path, picture))
        }
        _ => None,
    }
}

fn asked(role: &str, (path, picture): Source) -> Html {
    html! {
        figure {
            (thumbnail(picture, &path))
            figcaption { p.label { (role) } (place(&path)) }
        }
    }
}

fn conditions(search: &Search) -> Html {
    let crop = |Window {
                    x,
                    y,
                    width,
                    height,
                }| format!("{width} × {height} at {x}, {y}");
    let fusion = search.fusion.as_ref().map(|fusion| {
        let density = |source| format!("{source} {:.2}", fusion.measure.of(&[source]));
        let densities = Vec::from_iter(fusion.measure.sources().map(density));
        format!("{:?} integral of {}", fusion.integral, densities.join(", "))
    });
    let folder = search
        .folder
        .as_ref()
        .map(|path| path.display().to_string());
    let conditions = [
        ("Crop", search.crop.map(crop).unwrap_or_default()),
        ("Filter", search.filter.clone()),
        ("Words", search.text.clone()),
        ("Folder", folder.unwrap_or_default()),
        ("Fusion", fusion.unwrap_or_default()),
    ];
    html! {
        dl {
            @for (name, value) in conditions {
                @if !value.is_empty() { dt { (name) } dd { (value) } }
            }
        }
    }
}
