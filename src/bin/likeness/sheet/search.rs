//! The contact sheet of a search.

use std::path::{Path, PathBuf};

use maud::{Markup, html};
use tantivy_likeness::Picture;
use tantivy_likeness::library::{Example, Found, Library, Search};

use super::Content;
use super::cards::{cards, name, place, thumbnail};
use crate::terminal::counted;
use crate::thumbnail::{Unavailable, is_missing};

pub fn search(library: &Library, search: &Search, hits: &[Found]) -> Content {
    let label = |(index, hit): (usize, &Found)| {
        html! { span { (search.offset + index + 1) } (format!("{:.4}", hit.score)) }
    };
    let labels = hits.iter().enumerate().map(label);
    let photos = Vec::from_iter(hits.iter().map(|hit| &hit.photo).zip(labels));
    let path = |example| path(library, example);
    let example = search.example.as_ref().and_then(path);
    let found = counted(hits.len() as u64, "photo");
    let body = html! {
        (conditions(search))
        div.cards.asked {
            @if let Some(path) = &example { (asked("Example", path, search.crop)) }
            @for (role, marked) in [("Liked", &search.liked), ("Unliked", &search.unliked)] {
                @for path in marked.iter().filter_map(path) { (asked(role, &path, None)) }
            }
        }
        div.cards { @for card in cards(&photos) { (card) } }
    };
    let title = match example {
        Some(path) => format!("{found} like {}", name(&path)),
        None => found,
    };
    Content { title, body }
}

fn path(library: &Library, example: &Example) -> Option<PathBuf> {
    match example {
        Example::File(path) => Some(path.clone()),
        Example::Photo(id) => {
            let searcher = library.searcher();
            let address = library.find(&searcher, *id).ok()??;
            Some(library.photo(&searcher, address).ok()?.path)
        }
        _ => None,
    }
}

fn asked(role: &str, path: &Path, crop: Option<[u32; 4]>) -> Markup {
    let picture = || match crop {
        _ if is_missing(path) => Err(Unavailable::Missing(path.to_owned())),
        Some([x, y, width, height]) => Ok(Picture::open(path)?.crop(x, y, width, height)?),
        None => Ok(Picture::open(path)?),
    };
    html! {
        figure {
            (thumbnail(picture(), path))
            figcaption { p.label { (role) } (place(path)) }
        }
    }
}

fn conditions(search: &Search) -> Markup {
    let crop = |[x, y, width, height]: [u32; 4]| format!("{width} × {height} at {x}, {y}");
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
