//! The contact sheet of groups of duplicates.

use maud::{Html, html};
use tantivy_likeness::library::{Duplicate, DuplicateGroup};

use super::Content;
use super::cards::cards;
use crate::terminal::counted;

pub fn duplicates(groups: &[DuplicateGroup]) -> Content {
    let mut photos = Vec::new();
    for group in groups {
        let copies = group.photos.iter().enumerate();
        photos.extend(copies.map(|(index, copy)| (&copy.photo, label(index, &group.photos))));
    }
    let mut cards = cards(&photos).into_iter();
    let body = html! {
        p.hint { (counted(photos.len() as u64, "photo")) ". A copy's score is that of its best match." }
        div.groups {
            @for (number, group) in (1..).zip(groups) {
                section {
                    h2 { "Group " (number) }
                    div.cards { @for card in cards.by_ref().take(group.photos.len()) { (card) } }
                }
            }
        }
    };
    let title = format!("{} of duplicates", counted(groups.len() as u64, "group"));
    Content { title, body }
}

fn label(index: usize, copies: &[Duplicate]) -> Html {
    let copy = &copies[index];
    let size = |Duplicate { photo, .. }: &Duplicate| (photo.width, photo.height, photo.size);
    html! {
        span { (index + 1) }
        @match (index, copy.identical_to) {
            _ if copy.absent => mark { "Absent" },
            (0, _) if copies[1..].iter().all(|other| size(other) != size(copy)) => "Largest",
            (0, _) => "First of equals",
            (_, Some(earlier)) => mark { "Identical to " (earlier + 1) },
            (_, None) => (format!("{:.4}", copy.score)),
        }
    }
}
