//! Floors under the figures of `docs/quality.md`.

use tantivy_likeness::describe::ClassicSettings;
use tantivy_likeness::eval::{Edit, Evaluation, LabelledPhotos, Report, Scorer};
use tantivy_likeness::{Descriptor, Fusion, FuzzyMeasure};

fn read(set: &str, descriptor: &Descriptor) -> LabelledPhotos {
    LabelledPhotos::read(crate::data().join(set), descriptor, &|_| ()).unwrap()
}

fn measuring(choose: impl FnOnce(&mut Evaluation)) -> Evaluation {
    let mut evaluation = Evaluation::default();
    choose(&mut evaluation);
    evaluation
}

fn run(evaluation: Evaluation, photos: &LabelledPhotos, scorer: &Scorer) -> Report {
    evaluation.run(photos, scorer, &|_| ()).unwrap()
}

fn fused(measure: FuzzyMeasure) -> Scorer<'static> {
    Scorer::query(move |query| query.fused(Fusion::sugeno(measure.clone())))
}

#[test]
#[ignore = "needs LIKENESS_DATA"]
fn standard_beats_lire_on_each_set_and_fusion_keeps_up() {
    check_sets(&Descriptor::standard(), &[0.835, 3.84, 0.34]);
}

#[test]
#[ignore = "needs LIKENESS_DATA"]
fn fusion_keeps_up_with_classic() {
    check_sets(&Descriptor::classic(), &[0.64, 2.95]);
}

#[cfg(feature = "neural")]
#[test]
#[ignore = "needs LIKENESS_DATA, and downloads the model"]
fn fusion_keeps_up_with_mobilenet() {
    check_sets(&Descriptor::mobilenet(), &[0.955, 3.84]);
}

/// The largest set comes last, and is left out if it has no floor.
fn check_sets(descriptor: &Descriptor, floors: &[f64]) {
    for (set, &floor) in ["corel-1000", "ukbench-300", "corel-5k"]
        .into_iter()
        .zip(floors)
    {
        let photos = read(set, descriptor);
        let figure = |scorer| {
            let figures = run(Evaluation::default(), &photos, &scorer).overall;
            if set == "ukbench-300" {
                figures.ns_score
            } else {
                figures.precision
            }
        };
        let [plain, cautious] = [Scorer::default(), fused(FuzzyMeasure::default())].map(figure);
        let leaning = FuzzyMeasure::parse_densities("regions=0.2,color=0.8").unwrap();
        let changed = figure(fused(leaning));
        assert!(
            (changed - plain).abs() > 0.005,
            "{set}: fusion changed nothing"
        );
        assert!(
            plain >= floor && cautious >= plain - 0.005,
            "{set}: {plain}, fused {cautious}"
        );
    }
}

#[test]
#[ignore = "needs LIKENESS_DATA"]
fn standard_finds_the_sources_of_edited_copies() {
    let photos = read("corel-1000", &Descriptor::standard());
    let report = run(
        measuring(|plan| plan.edits = true),
        &photos,
        &Scorer::default(),
    );
    for row in report.edits {
        let floor = match row.edit {
            Edit::QuarterCrop | Edit::Sepia => 0.88,
            Edit::Greyscale => 0.95,
            _ => 0.98,
        };
        assert!(row.source_first >= floor, "{row:?}");
    }
    assert!(report.white_ground_precision.unwrap() >= report.overall.precision - 0.02);
}

#[test]
#[ignore = "needs LIKENESS_DATA"]
fn feedback_helps_with_or_without_fusion_and_the_papers_fusion_works_alone() {
    let photos = read("corel-1000", &Descriptor::standard());
    for scorer in [Scorer::default(), fused(FuzzyMeasure::default())] {
        let report = run(measuring(|plan| plan.feedback = true), &photos, &scorer);
        let feedback = report.feedback.unwrap();
        assert!(feedback.with >= feedback.without + 0.15, "{feedback:?}");
    }
    let paper = run(
        Evaluation::default(),
        &photos,
        &fused(FuzzyMeasure::paper()),
    );
    assert!(paper.overall.precision >= 0.54, "{:?}", paper.overall);
}

#[test]
#[ignore = "needs LIKENESS_DATA"]
fn classic_repeats_the_three_experiments_of_the_thesis() {
    let with_self = || measuring(|plan| plan.with_self = true);
    let photos = read("corel-1000", &Descriptor::classic());
    let report = run(
        measuring(|plan| (plan.with_self, plan.edits) = (true, true)),
        &photos,
        &Scorer::default(),
    );
    assert!(
        report.overall.precision >= 0.66 && report.self_first == 1.0,
        "{:?}",
        report.overall
    );
    for row in report.edits {
        match row.edit {
            Edit::Noise => assert!(row.source_first >= 0.8, "{row:?}"),
            Edit::Shift | Edit::Mirror | Edit::HalfTurn => {
                assert!(row.source_first >= 0.9, "{row:?}")
            }
            _ => {}
        }
    }

    let fused = run(with_self(), &photos, &fused(FuzzyMeasure::default())).overall;
    assert!(
        fused.precision >= report.overall.precision - 0.005,
        "{fused:?}"
    );

    let texture = Scorer::query(|query| query.with_weights(&[0.0, 1.2]));
    let mut equal = ClassicSettings::default();
    equal.channel_weights = [1.0 / 3.0; 3];
    let equal = read("corel-1000", &equal.try_into().unwrap());
    let [emphasised, equal] =
        [photos, equal].map(|photos| run(with_self(), &photos, &texture).overall.precision);
    assert!(
        equal.min(emphasised) >= 0.5 && equal.max(emphasised) + 0.05 < report.overall.precision,
        "{equal} {emphasised}"
    );
}
