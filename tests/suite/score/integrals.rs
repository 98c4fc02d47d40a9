//! Fuzzy measures and their integrals.

use fastrand::Rng;
use tantivy_likeness::FuzzyMeasure;
use tantivy_likeness::Source::{self, Color, Energy, Homogram, Regions};

use super::assert_close;

#[test]
fn the_papers_densities_add_up() {
    // Homogram 0.9, colour 0.5 and energy 0.7. From the best down, the sources measure 0.4, then
    // 0.4 + 0.2, then 1.
    let (measure, scores) = (FuzzyMeasure::paper(), [0.0, 0.9, 0.5, 0.7]);
    let minima = [f32::min(0.9, 0.4), f32::min(0.7, 0.6), f32::min(0.5, 1.0)];
    assert_close(
        measure.sugeno(scores),
        minima.into_iter().fold(0.0, f32::max),
    );
    assert_close(measure.choquet(scores), 0.9 * 0.4 + 0.5 * 0.4 + 0.7 * 0.2);
}

#[test]
fn lambda_is_solved_from_the_densities() {
    // (1 + 0.2λ)² (1 + 0.3λ) = 1 + λ comes to 0.012λ² + 0.16λ − 0.3 = 0, so λ = 5/3.
    let densities = [(Regions, 0.2), (Homogram, 0.2), (Color, 0.3)];
    let measure = FuzzyMeasure::from_densities(&densities).unwrap();
    assert_close(
        measure.of(&[Regions, Color]),
        0.2 + 0.3 + 0.2 * 0.3 * 5.0 / 3.0,
    );

    // Colour alone measures 0.3, and with regions 0.6.
    let scores = [0.5, 0.1, 0.8, 1.0];
    assert_close(measure.sugeno(scores), 0.5);
    assert_close(
        measure.choquet(scores),
        0.1 + (0.5 - 0.1) * 0.6 + (0.8 - 0.5) * 0.3,
    );
}

#[test]
fn a_table_can_ask_for_both_sources_or_for_either() {
    let table = |alone| FuzzyMeasure::from_table(&[([Color], alone), ([Energy], alone)]).unwrap();
    for (measure, expected) in [(table(0.0), 0.2), (table(1.0), 0.7)] {
        assert_close(measure.sugeno([1.0, 0.0, 0.7, 0.2]), expected);
        assert_close(measure.choquet([1.0, 0.0, 0.7, 0.2]), expected);
    }
}

#[test]
fn both_integrals_are_bounded_monotone_and_idempotent() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..3000 {
        let mut density = |source| {
            (
                source,
                [0.0, 1.0, 1e-30, rng.f32(), rng.f32()][rng.usize(..5)],
            )
        };
        let Ok(measure) = FuzzyMeasure::from_densities(&Source::ALL.map(&mut density)) else {
            continue;
        };
        let scores = [(); 4].map(|()| rng.f32());
        let raised = scores.map(|score| score.max(rng.f32()));
        let used = measure.sources().map(|source| scores[source as usize]);
        let bounds = used.clone().fold(1.0, f32::min)..=used.fold(0.0, f32::max);
        for integral in [FuzzyMeasure::sugeno, FuzzyMeasure::choquet] {
            let value = integral(&measure, scores);
            assert!(bounds.contains(&value), "{measure:?} {scores:?}");
            assert!(integral(&measure, raised) >= value - 1e-6);
            assert_eq!(integral(&measure, [scores[0]; 4]), scores[0]);
        }
    }
}

#[test]
fn what_is_not_a_measure_is_refused() {
    let table: [(&[Source], f32); 6] = [
        (&[Regions], 0.5),
        (&[Color], 0.2),
        (&[Energy], 0.1),
        (&[Regions, Color], 0.4),
        (&[Regions, Energy], 0.6),
        (&[Color, Energy], 0.3),
    ];
    let densities = FuzzyMeasure::from_densities;
    for (refusal, cause) in [
        (
            FuzzyMeasure::from_table(&table),
            "`regions` has 0.5, but `regions+color`",
        ),
        (
            FuzzyMeasure::from_table(&table[..5]),
            "no measure for `color+energy`",
        ),
        (densities(&[(Color, 1.5)]), "between 0 and 1, not 1.5"),
        (densities(&[(Color, -0.1)]), "between 0 and 1"),
        (densities(&[(Color, f32::NAN)]), "between 0 and 1"),
        (
            densities(&[(Color, 0.1), (Color, 0.2)]),
            "`color` is given twice",
        ),
        (densities(&[(Color, 0.0)]), "above 0"),
    ] {
        let error = refusal.unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn the_default_gives_the_global_features_a_real_say() {
    let density = |source| FuzzyMeasure::default().of(&[source]);
    assert!(density(Homogram) + density(Color) + density(Energy) >= 0.3 - 1e-6);
}
