//! Letting every photo query the rest.

use std::num::NonZeroUsize;

use super::folder::{steps, with_picture};
use super::report::{mean, share};
use super::{
    ClassReport, Edit, EditReport, EvalError, FeedbackReport, Figures, LabelledPhotos, Observer,
    Report, Scorer,
};
use crate::signature::Signature;

/// What to measure. Start from the default.
///
/// Time grows with the square of the number of photos, and memory with the number.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Evaluation {
    /// How many of the first hits a precision counts. The default is 20.
    pub cutoff: NonZeroUsize,
    /// Leaves each query among its own results, as the papers do.
    pub with_self: bool,
    /// Also searches with a copy of each photo under each [`Edit`], and with every photo on a white ground.
    pub edits: bool,
    /// Also marks the first hits of each query as right or wrong, and searches again.
    pub feedback: bool,
}

impl Default for Evaluation {
    fn default() -> Self {
        Self {
            cutoff: const { NonZeroUsize::new(20).unwrap() },
            with_self: false,
            edits: false,
            feedback: false,
        }
    }
}

/// What came of one query.
struct Outcome {
    class: usize,
    figures: Figures,
    is_self_first: bool,
    feedback: Option<FeedbackReport>,
}

impl Evaluation {
    /// Measures `scorer` on `photos`. The result is the same on every run.
    pub fn run(
        &self,
        photos: &LabelledPhotos,
        scorer: &Scorer,
        observer: Observer,
    ) -> Result<Report, EvalError> {
        let outcomes = self.query_all(&photos.signatures, &photos.classes, scorer, observer)?;
        let class_report = |outcomes: &[Outcome]| {
            let mut figures: Vec<_> = outcomes.iter().map(|outcome| &outcome.figures).collect();
            figures.sort_by(|a, b| b.precision.total_cmp(&a.precision));
            ClassReport {
                name: photos.class_names[outcomes[0].class].clone(),
                pictures: outcomes.len(),
                figures: Figures::mean_of(&figures),
                best_ten_precision: mean(figures.iter().take(10).map(|figures| figures.precision)),
            }
        };
        let feedback = || outcomes.iter().filter_map(|outcome| outcome.feedback);
        let mut report = Report {
            descriptor: photos.descriptor.to_string(),
            pictures: photos.signatures.len(),
            cutoff: self.cutoff.get(),
            with_self: self.with_self,
            overall: Figures::mean_of(
                &outcomes
                    .iter()
                    .map(|outcome| &outcome.figures)
                    .collect::<Vec<_>>(),
            ),
            self_first: share(outcomes.iter().map(|outcome| outcome.is_self_first)),
            classes: outcomes
                .chunk_by(|a, b| a.class == b.class)
                .map(class_report)
                .collect(),
            edits: Vec::new(),
            white_ground_precision: None,
            feedback: self.feedback.then(|| FeedbackReport {
                without: mean(feedback().map(|one| one.without)),
                with: mean(feedback().map(|one| one.with)),
            }),
        };
        if self.edits {
            self.add_edits(&mut report, photos, scorer, observer)?;
        }
        Ok(report)
    }

    /// Queries with each photo that has a classmate.
    fn query_all(
        &self,
        signatures: &[Signature],
        classes: &[usize],
        scorer: &Scorer,
        observer: Observer,
    ) -> Result<Vec<Outcome>, EvalError> {
        let cutoff = self.cutoff.get();
        let outcomes = steps("Searching", signatures, observer, |query, example| {
            let is_right = |&hit: &usize| classes[hit] == classes[query];
            let mut hits = scorer.rank(example, None, signatures)?;
            let is_self_first = hits[0] == query;
            let right_with_self: Vec<_> = hits.iter().map(is_right).collect();
            hits.retain(|&hit| hit != query);
            let right: Vec<_> = hits.iter().map(is_right).collect();
            if !right.contains(&true) {
                return Ok(None);
            }

            let feedback = self.feedback.then(|| {
                let (seen, unseen) = hits.split_at(cutoff.min(hits.len()));
                let marked = |mark| {
                    let marked = seen.iter().filter(|hit| is_right(hit) == mark);
                    marked.map(|&hit| signatures[hit].clone()).collect()
                };
                let again =
                    scorer.rank(example, Some(&(marked(true), marked(false))), signatures)?;
                let again = again
                    .iter()
                    .filter(|&hit| *hit != query && !seen.contains(hit));
                Ok::<_, EvalError>(FeedbackReport {
                    without: share(unseen.iter().take(cutoff).map(is_right)),
                    with: share(again.take(cutoff).map(is_right)),
                })
            });
            let counted = if self.with_self {
                &right_with_self
            } else {
                &right
            };
            Ok(Some(Outcome {
                class: classes[query],
                figures: Figures::of_ranking(counted, &right_with_self, cutoff),
                is_self_first,
                feedback: feedback.transpose()?,
            }))
        })?;
        Ok(outcomes.into_iter().flatten().collect())
    }

    fn add_edits(
        &self,
        report: &mut Report,
        photos: &LabelledPhotos,
        scorer: &Scorer,
        observer: Observer,
    ) -> Result<(), EvalError> {
        let results = steps("Editing", &photos.paths, observer, |source, path| {
            let copies = with_picture(path, observer, |picture| {
                let copy = |edit: &Edit| {
                    photos
                        .descriptor
                        .describe(&edit.apply(picture, source as u64)?)
                };
                Edit::ALL.iter().map(copy).collect::<Result<Vec<_>, _>>()
            })?;
            let (mut found, mut on_white) = (Vec::new(), None);
            for (edit, copy) in Edit::ALL.iter().copied().zip(copies.into_iter().flatten()) {
                found.push(scorer.rank(&copy, None, &photos.signatures)?[0] == source);
                if edit == Edit::WhiteBorder {
                    on_white = Some((copy, photos.classes[source]));
                }
            }
            Ok((found, on_white))
        })?;
        let row = |(index, edit)| EditReport {
            edit,
            source_first: share(
                results
                    .iter()
                    .filter_map(|(found, _)| found.get(index).copied()),
            ),
        };
        report.edits = Edit::ALL.iter().copied().enumerate().map(row).collect();

        let (on_white, classes): (Vec<_>, Vec<_>) = results
            .into_iter()
            .filter_map(|(_, on_white)| on_white)
            .unzip();
        let plain = Self {
            feedback: false,
            ..*self
        };
        let outcomes = plain.query_all(&on_white, &classes, scorer, observer)?;
        report.white_ground_precision = Some(mean(
            outcomes.iter().map(|outcome| outcome.figures.precision),
        ));
        Ok(())
    }
}
