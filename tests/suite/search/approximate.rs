//! The approximate search, against the exact one.

use std::iter::zip;

use fastrand::Rng;
use tantivy::Searcher;
use tantivy::collector::{Count, DocSetCollector};
use tantivy::query::{AllQuery, Query, QueryParser};
use tantivy_likeness::search::TopImages;
use tantivy_likeness::{Descriptor, ImageQuery, Metric, Region, Signature};

use crate::shop::{Product, Shop};

const THEMES: usize = 8;

/// Vectors as a network gives them: far off centre, and near a space of a few themes.
struct World {
    rng: Rng,
    descriptor: Descriptor,
    themes: [Vec<f32>; THEMES],
}

impl World {
    fn new(metric: Metric) -> Self {
        let mut rng = Rng::with_seed(metric.dimensions() as u64);
        Self {
            themes: [(); _].map(|()| (0..metric.dimensions()).map(|_| rng.f32() - 0.5).collect()),
            descriptor: Descriptor::vectors("themes", metric),
            rng,
        }
    }

    fn subject(&mut self) -> [f32; THEMES] {
        [(); _].map(|()| self.rng.f32() - 0.5)
    }

    fn region(&mut self, subject: [f32; THEMES], centre: f32) -> Region {
        let value = |at: usize| {
            let themes = zip(subject, &self.themes).map(|(share, theme)| share * theme[at]);
            centre + themes.sum::<f32>() + 0.3 * (self.rng.f32() - 0.5)
        };
        Region::whole((0..self.themes[0].len()).map(value).collect())
    }

    /// Its regions take turns among `subjects`.
    fn image_of(&mut self, subjects: &[[f32; THEMES]]) -> Signature {
        let subjects = subjects
            .iter()
            .cycle()
            .take(self.descriptor.metric().max_regions());
        let regions = Vec::from_iter(subjects.map(|&subject| self.region(subject, 1.0)));
        self.descriptor.signature(&regions).unwrap()
    }

    fn image(&mut self) -> Signature {
        let subject = self.subject();
        self.image_of(&[subject])
    }

    fn collage(&mut self) -> Signature {
        let subjects = [(); 3].map(|()| self.subject());
        self.image_of(&subjects)
    }

    /// A query of one region, about `centre`.
    fn detail(&mut self, centre: f32) -> ImageQuery {
        let subject = self.subject();
        let region = self.region(subject, centre);
        ImageQuery::from_regions(&self.descriptor, &[region]).unwrap()
    }

    fn queries(&mut self, query: fn(&mut Self) -> ImageQuery) -> Vec<ImageQuery> {
        (0..30).map(|_| query(self)).collect()
    }
}

fn whole(world: &mut World) -> ImageQuery {
    ImageQuery::new(&world.image())
}

/// Checks the recall at three settings, and says whether any hit was missed at the lowest.
#[track_caller]
fn assert_recall(searcher: &Searcher, filter: &dyn Query, tops: &[TopImages], case: &str) -> bool {
    let exact = Vec::from_iter(tops.iter().map(|top| searcher.search(filter, top).unwrap()));
    let all: usize = exact.iter().map(Vec::len).sum();
    let recalls = [0.2, 0.8, 0.95, 0.99].map(|asked| {
        let mut found = 0;
        for (top, exact) in zip(tops, &exact) {
            let hits = searcher
                .search(filter, &top.clone().approximate(asked))
                .unwrap();
            assert!(
                hits.len() == exact.len() || top.request().min_score > 0.0,
                "{case}"
            );
            found += hits.iter().filter(|hit| exact.contains(hit)).count();
        }
        let recall = found as f32 / all as f32;
        assert!(recall >= asked - 0.02, "{case}: {recall} for {asked}");
        recall
    });
    recalls[0] < 1.0
}

fn tops(shop: &Shop, queries: &[ImageQuery], limit: usize) -> Vec<TopImages> {
    let top = |query| shop.photo.similar_to(query).top(limit);
    queries.iter().map(top).collect()
}

fn stocked(world: &mut World, count: usize, image: fn(&mut World) -> Signature) -> Shop {
    let mut shop = Shop::in_ram(&world.descriptor);
    shop.stock(&Vec::from_iter((0..count).map(|_| image(world))));
    shop.merge(usize::MAX).unwrap();
    shop
}

#[test]
fn it_finds_the_share_that_is_asked_for_among_embeddings() {
    for (metric, count) in [
        (Metric::cosine(32, 1.0), 12_000),
        (Metric::cosine(200, 1.0), 8000),
        (Metric::euclidean(48, 0.3), 12_000),
        (Metric::cosine(2048, 1.0), 4200),
    ] {
        let mut world = World::new(metric.unwrap());
        let (shop, case) = (stocked(&mut world, count, World::image), format!("{count}"));
        let (searcher, queries) = (shop.searcher(), world.queries(whole));
        let is_at_work = assert_recall(&searcher, &AllQuery, &tops(&shop, &queries, 20), &case);
        assert!(is_at_work || count < 5000, "{case}");
        // As the embeddings of texts are, these are far from every image.
        let foreign = world.queries(|world| world.detail(0.0));
        assert_recall(&searcher, &AllQuery, &tops(&shop, &foreign, 20), &case);
    }
}

#[test]
fn it_finds_that_share_among_regions_and_collages() {
    let few_collages = |world: &mut World| match world.rng.u8(..10) {
        0 => world.collage(),
        _ => world.image(),
    };
    for (at, image) in [World::image, few_collages, World::collage]
        .into_iter()
        .enumerate()
    {
        let mut world = World::new(
            Metric::cosine(32, 3.0)
                .unwrap()
                .with_max_regions(6)
                .unwrap(),
        );
        let shop = stocked(&mut world, 12_000, image);
        let marked = |world: &mut World| {
            let [example, liked, unliked] = [(); 3].map(|()| world.image());
            ImageQuery::with_feedback(Some(&example), &[liked], &[unliked]).unwrap()
        };
        let collage = |world: &mut World| ImageQuery::new(&world.collage());
        for (kind, query) in [
            whole,
            |world: &mut World| world.detail(1.0),
            collage,
            marked,
        ]
        .into_iter()
        .enumerate()
        {
            let (tops, case) = (
                tops(&shop, &world.queries(query), 20),
                format!("{at}, {kind}"),
            );
            let is_at_work = assert_recall(&shop.searcher(), &AllQuery, &tops, &case);
            assert!(is_at_work || (at, kind) != (0, 0));
        }
    }
}

/// Two large segments and a small one, with deletes, and products of none to three images.
#[test]
fn it_finds_that_share_under_any_filter_and_option() {
    let mut world = World::new(Metric::cosine(64, 3.0).unwrap());
    let mut shop = Shop::in_ram(&world.descriptor);
    for id in 0..40_000 {
        let subject = world.subject();
        let side = if subject[0] > 0.0 { "east" } else { "west" };
        let product = Product {
            tags: format!("{side} half{} tenth{} rare{}", id % 2, id % 10, id % 1000),
            images: Vec::from_iter((0..id / 2 % 4).map(|_| world.image_of(&[subject]))),
            model: Some(format!("m{}", id % 300)),
        };
        shop.put(id, product);
        if [32_000, 39_500].contains(&id) {
            shop.commit();
        }
        if id == 32_000 {
            shop.merge(usize::MAX).unwrap();
        }
    }
    (0..40_000).step_by(7).for_each(|id| shop.delete(id));
    shop.commit();
    shop.index.set_multithread_executor(2).unwrap();

    // `west` leaves out the whole neighbourhood of these.
    let queries = world.queries(|world| {
        let mut subject = world.subject();
        subject[0] = 0.5;
        ImageQuery::new(&world.image_of(&[subject]))
    });
    let (searcher, twenty) = (shop.searcher(), tops(&shop, &queries, 20));
    let parser = QueryParser::for_index(&shop.index, vec![shop.tags]);
    for text in [
        "*",
        "half1",
        "west",
        "tenth3",
        "rare2",
        "+half0 +id:[3000 TO 33000]",
        "id:[10 TO 40]",
    ] {
        let filter = parser.parse_query(text).unwrap();
        let is_at_work = assert_recall(&searcher, &filter, &twenty, text);
        assert!(is_at_work || !["*", "half1"].contains(&text), "{text}");

        let passing = searcher.search(&filter, &DocSetCollector).unwrap();
        let top = twenty[0].clone().approximate(0.5);
        let alone = searcher.search(&filter, &top).unwrap();
        assert_eq!(alone, searcher.search(&filter, &top).unwrap());
        let in_tuple = searcher.search(&filter, &(top, Count)).unwrap().0;
        assert_eq!(in_tuple.len(), alone.len());
        assert!(
            alone
                .iter()
                .chain(&in_tuple)
                .all(|hit| passing.contains(&hit.address))
        );
    }

    let with = |change: &dyn Fn(TopImages) -> TopImages| {
        Vec::from_iter(twenty.iter().cloned().map(change))
    };
    let tenth_best = |top: TopImages| {
        let score = searcher.search(&AllQuery, &top).unwrap()[9].score;
        top.min_score(score)
    };
    for (case, tops) in [
        ("the best", tops(&shop, &queries, 1)),
        ("many", tops(&shop, &queries[..10], 300)),
        ("groups", with(&|top| top.best_per("model"))),
        ("a least score", with(&tenth_best)),
        ("no copies", with(&|top| top.collapse(0.99))),
    ] {
        assert_recall(&searcher, &AllQuery, &tops, case);
    }
}

#[test]
fn copies_of_one_image_and_a_deleted_neighbourhood_leave_enough_hits() {
    let mut world = World::new(Metric::cosine(32, 1.0).unwrap());
    let (copy, mut shop) = (world.image(), Shop::in_ram(&world.descriptor));
    shop.stock(&vec![copy.clone(); 9000]);
    let top = shop.photo.similar_to(&copy).top(50).approximate(0.8);
    assert_eq!(shop.searcher().search(&AllQuery, &top).unwrap().len(), 50);

    shop.stock(&Vec::from_iter((0..60).map(|_| world.image())));
    shop.merge(usize::MAX).unwrap();
    (0..9000).for_each(|id| shop.delete(id));
    shop.commit();
    assert_recall(
        &shop.searcher(),
        &AllQuery,
        &[top.approximate(1.0)],
        "deleted",
    );
}
