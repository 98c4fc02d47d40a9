//! The report of an evaluation.

use maud::{Html, html};
use tantivy_likeness::eval::Report;

use super::Content;
use super::curves::chart;
use crate::terminal::counted;

pub fn eval(report: &Report) -> Content {
    let Report {
        overall, classes, ..
    } = report;
    let curves = classes
        .iter()
        .map(|class| (&*class.name, &*class.figures.curve));
    let edits = report.edits.iter();
    let edits = Vec::from_iter(edits.map(|row| (row.edit.to_string(), row.source_first)));
    let body = html! {
        p.hint {
            "Each query " (if report.with_self { "is among" } else { "is left out of" })
            " its own results. A hit is right if it is of the query's class."
        }
        div.report {
            section {
                h2 { "Precision and recall" }
                (chart((560.0, 360.0), &overall.curve, &Vec::from_iter(curves)))
                p.hint { "The mean over all queries, and each class behind it." }
            }
            section {
                (figures("All queries", &totals(report)))
                @if !edits.is_empty() { (figures("An edited copy finds its source first", &edits)) }
            }
        }
        h2 { "Each class, with the mean behind it" }
        div.cards.charts {
            @for class in classes {
                figure {
                    figcaption {
                        p.file { (class.name) }
                        p.hint {
                            (format!("P@{} {:.3}", report.cutoff, class.figures.precision))
                            (format!(", mAP {:.3}, ", class.figures.mean_average_precision))
                            (counted(class.pictures as u64, "picture"))
                        }
                    }
                    (chart((190.0, 120.0), &class.figures.curve, &[("Mean", &overall.curve)]))
                }
            }
        }
    };
    let pictures = counted(report.pictures as u64, "picture");
    let title = format!("{} on {pictures}", report.descriptor);
    Content { title, body }
}

fn figures(heading: &str, rows: &[(String, f64)]) -> Html {
    html! {
        h2 { (heading) }
        table {
            @for (name, figure) in rows { tr { th { (name) } td { (format!("{figure:.3}")) } } }
        }
    }
}

/// The figures over all queries, each with its name.
pub fn totals(report: &Report) -> Vec<(String, f64)> {
    let (cutoff, overall) = (report.cutoff, &report.overall);
    let mut totals = vec![
        (format!("P@{cutoff}"), overall.precision),
        ("mAP".to_owned(), overall.mean_average_precision),
        ("N-S".to_owned(), overall.ns_score),
        ("Its own first hit".to_owned(), report.self_first),
    ];
    if let Some(figure) = report.white_ground_precision {
        totals.push((format!("P@{cutoff} on a white ground"), figure));
    }
    if let Some(feedback) = report.feedback {
        totals.push((format!("Next {cutoff}, without feedback"), feedback.without));
        totals.push((format!("Next {cutoff}, with feedback"), feedback.with));
    }
    totals
}
