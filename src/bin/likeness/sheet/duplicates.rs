//! The contact sheet of groups of duplicates.

use maud::{Markup, html};
use tantivy_likeness::library::{Duplicate, DuplicateGroup};

use super::Content;
use super::cards::cards;
use crate::terminal::counted;

pub fn duplicates(groups: &[DuplicateGroup]) -> Content {
    let members = groups
        .iter()
        .flat_map(|group| group.photos.iter().enumerate());
    let photos = Vec::from_iter(members.map(|(index, copy)| (&copy.photo, label(index, copy))));
    let mut cards = cards(&photos).into_iter();
    let body = html! {
        p.hint { (counted(photos.len() as u64, "photo")) ". A copy's score is that of its best match in its group." }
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

fn label(index: usize, copy: &Duplicate) -> Markup {
    html! {
        span { (index + 1) }
        @match (index, copy.identical_to) {
            _ if copy.absent => mark { "Absent" },
            (0, _) => "Largest",
            (_, Some(earlier)) => mark { "Identical to " (earlier + 1) },
            (_, None) => (format!("{:.4}", copy.score)),
        }
    }
}
