//! The figures of an evaluation.

use serde::{Deserialize, Serialize};

use super::Edit;

/// The points of a precision–recall curve, at equal steps of recall.
const CURVE_POINTS: usize = 10;

/// What an evaluation found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Report {
    /// The descriptor's name and version.
    pub descriptor: String,
    /// How many pictures were ranked.
    pub pictures: usize,
    /// How many of the first hits a precision counts.
    pub cutoff: usize,
    /// Whether a query stayed among its own results.
    pub with_self: bool,
    /// The means over all queries.
    #[serde(flatten)]
    pub overall: Figures,
    /// The share of the queries that are their own first hit.
    pub self_first: f64,
    /// Each class that has at least two pictures. The others only add wrong answers.
    pub classes: Vec<ClassReport>,
    /// A row for each edit, if edits were asked for.
    pub edits: Vec<EditReport>,
    /// The precision when every picture has a wide white border, if edits were asked for.
    pub white_ground_precision: Option<f64>,
    /// The gain from feedback, if it was asked for.
    pub feedback: Option<FeedbackReport>,
}

/// The quality of one ranking, or the mean over several.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Figures {
    /// The share of the first `cutoff` hits that are of the query's class.
    pub precision: f64,
    /// The mean of the precision at the rank of each picture of the class.
    pub mean_average_precision: f64,
    /// Nistér and Stewénius's score: how many of the first four are of the class, the query included.
    pub ns_score: f64,
    /// The precision at the rank where each tenth of the class has been found.
    pub curve: Vec<CurvePoint>,
}

/// A point of a precision–recall curve.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CurvePoint {
    /// The share of the class that has been found.
    pub recall: f64,
    /// The share of the hits so far that are of the class.
    pub precision: f64,
}

/// The figures of the queries of one class.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ClassReport {
    /// The name of its folder.
    pub name: String,
    /// How many pictures it has.
    pub pictures: usize,
    /// The means over its queries.
    #[serde(flatten)]
    pub figures: Figures,
    /// The precision of its ten best queries, as in Table 1 of Song et al.
    pub best_ten_precision: f64,
}

/// How well edited copies find their sources.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct EditReport {
    /// What was done to each picture.
    pub edit: Edit,
    /// The share of the copies whose first hit is their source.
    pub source_first: f64,
}

/// The precision among the next `cutoff` unseen hits, once the first `cutoff` have been marked.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FeedbackReport {
    /// When the marks are ignored.
    pub without: f64,
    /// When the query is refined by them.
    pub with: f64,
}

impl Figures {
    /// `right` says of each hit whether it is of the query's class, and at least one is.
    /// `right_with_self` is the same with the query among them.
    pub(super) fn of_ranking(right: &[bool], right_with_self: &[bool], cutoff: usize) -> Self {
        let ranks = (1..)
            .zip(right)
            .filter(|&(_, &right)| right)
            .map(|(rank, _)| rank);
        let precisions: Vec<f64> = (1..)
            .zip(ranks)
            .map(|(found, rank)| f64::from(found) / f64::from(rank))
            .collect();
        let point = |step: usize| CurvePoint {
            recall: step as f64 / CURVE_POINTS as f64,
            precision: precisions[(step * precisions.len()).div_ceil(CURVE_POINTS) - 1],
        };
        Self {
            precision: share(right.iter().copied().take(cutoff)),
            mean_average_precision: mean(precisions.iter().copied()),
            ns_score: right_with_self
                .iter()
                .take(4)
                .filter(|&&right| right)
                .count() as f64,
            curve: (1..=CURVE_POINTS).map(point).collect(),
        }
    }

    /// The means of at least one.
    pub(super) fn mean_of(all: &[&Self]) -> Self {
        let of = |figure: &dyn Fn(&Self) -> f64| mean(all.iter().map(|one| figure(one)));
        let point = |(index, point): (usize, &CurvePoint)| CurvePoint {
            precision: of(&|one| one.curve[index].precision),
            ..*point
        };
        Self {
            precision: of(&|one| one.precision),
            mean_average_precision: of(&|one| one.mean_average_precision),
            ns_score: of(&|one| one.ns_score),
            curve: all[0].curve.iter().enumerate().map(point).collect(),
        }
    }
}

/// The mean, or 0 of nothing.
pub(super) fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f64::max(count, 1.0)
}

/// The share that are true.
pub(super) fn share(answers: impl Iterator<Item = bool>) -> f64 {
    mean(answers.map(f64::from))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_of_a_worked_ranking() {
        let with_self = [true, true, false, false, true, true, false];
        let figures = Figures::of_ranking(&with_self[1..], &with_self, 4);
        // The right hits are at ranks 1, 4 and 5.
        assert_eq!(figures.precision, 2.0 / 4.0);
        assert_eq!(
            figures.mean_average_precision,
            (1.0 + 2.0 / 4.0 + 3.0 / 5.0) / 3.0
        );
        assert_eq!(figures.ns_score, 2.0);
        let curve: Vec<_> = figures.curve.iter().map(|point| point.precision).collect();
        assert_eq!(curve, [1.0, 1.0, 1.0, 0.5, 0.5, 0.5, 0.6, 0.6, 0.6, 0.6]);
    }
}
