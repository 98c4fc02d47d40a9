//! The collector and the query, against scoring every image one by one.

mod approximate;
#[cfg(feature = "cli")]
mod command;
mod kernel;
mod model;
mod options;
mod shards;

use fastrand::Rng;
use tantivy_likeness::{Fusion, FuzzyMeasure, ImageQuery, Signature, Source};

/// `query` on each back end of this CPU, the best first. Only `unstable` gives a choice.
fn on_each_backend(query: &ImageQuery) -> Vec<(String, ImageQuery)> {
    #[cfg(feature = "unstable")]
    return tantivy_likeness::score::Backend::available()
        .map(|backend| (format!("{backend:?}"), query.clone().on_backend(backend)))
        .collect();
    #[cfg(not(feature = "unstable"))]
    vec![("the best back end".to_owned(), query.clone())]
}

/// Any kind of query that can be made of `pool`.
fn any_query(rng: &mut Rng, pool: &[Signature]) -> ImageQuery {
    let mut some = |most| {
        let picks = (0..rng.usize(..=most)).map(|_| pool[rng.usize(..pool.len())].clone());
        Vec::from_iter(picks)
    };
    let (example, liked, unliked) = (some(5).pop(), some(3), some(2));
    let marked = ImageQuery::with_feedback(example.as_ref(), &liked, &unliked).ok();
    let mut query = (marked.filter(|_| rng.bool()))
        .unwrap_or_else(|| ImageQuery::new(&pool[rng.usize(..pool.len())]));
    if rng.u8(..5) == 0 {
        query = query.clone().only_regions(&[0]).unwrap_or(query);
    }
    if rng.u8(..5) == 0 {
        let weights = [rng.f32() * 3.0 + 0.01, rng.f32().round()];
        let reweighted = query.clone().with_weights(&weights);
        query = reweighted.or(query.with_weights(&weights[..1])).unwrap();
    }
    if pool[0].has_global_features() && rng.bool() {
        let densities = Source::ALL.map(|source| (source, (rng.f32() - 0.2).max(0.0)));
        let measure = match rng.u8(..3) {
            0 => FuzzyMeasure::paper(),
            1 => FuzzyMeasure::default(),
            _ => FuzzyMeasure::from_densities(&densities).unwrap_or_default(),
        };
        let fusion = [Fusion::sugeno, Fusion::choquet][rng.usize(..2)];
        query = query.fused(fusion(measure)).unwrap();
    }
    query
}
