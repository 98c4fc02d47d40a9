//! The shop of `examples/shop.rs` after random histories, against a list of its products.

#[allow(dead_code, clippy::duplicate_mod, reason = "it is a whole program")]
#[path = "../../../examples/shop.rs"]
mod example;

use std::collections::BTreeMap;

use fastrand::Rng;
use tantivy_likeness::{Descriptor, ImageQuery, Picture, Signature};

use self::example::{COPY, Offer, Overview, Product, Shop};
use crate::random;

type Test = fn(&Product) -> bool;

const FILTERS: [(&str, Test); 4] = [
    ("", |_| true),
    ("red", |product| product.description.contains("red")),
    ("price:<5000 NOT big", |product| {
        product.price < 5000 && !product.description.contains("big")
    }),
    ("big OR sales:>50", |product| {
        product.sales > 50 || product.description.contains("big")
    }),
];

fn fetch(url: &str) -> Picture {
    // Several URLs have one picture.
    let mut rng = Rng::with_seed(url.parse::<u64>().unwrap() % 40);
    Picture::from_rgb(4, 3, (0..36).map(|_| rng.u8(..)).collect()).unwrap()
}

/// No two products have one price, so there is only one cheapest.
fn price(rng: &mut Rng, sku: &str) -> u64 {
    rng.u64(..100) * 100 + sku.parse::<u64>().unwrap()
}

fn product(rng: &mut Rng) -> Product {
    let sku = rng.u8(..70).to_string();
    Product {
        brand: format!("brand{}", rng.u8(..4)),
        description: ["red", "big red", "big", "plain"][rng.usize(..4)].to_owned(),
        price: price(rng, &sku),
        sales: rng.u64(..4) * rng.u64(..60),
        photo_urls: Vec::from_iter((0..rng.usize(..4)).map(|_| rng.u8(..60).to_string())),
        sku,
    }
}

struct Model {
    products: BTreeMap<String, Product>,
    signatures: BTreeMap<String, Signature>,
}

fn score(example: &Signature, image: &Signature) -> f32 {
    ImageQuery::new(example).score(image).unwrap()
}

impl Model {
    fn describe(&mut self, descriptor: &Descriptor) {
        let urls = (0..60).map(|number: u8| number.to_string());
        let described = urls.map(|url| (url.clone(), descriptor.describe(&fetch(&url)).unwrap()));
        self.signatures = described.collect();
    }

    /// Each product that passes and has a photo, with its best score and that photo.
    fn scored(
        &self,
        urls: &[String],
        passes: impl Fn(&Product) -> bool,
    ) -> Vec<(&Product, f32, &str)> {
        let mut all = Vec::new();
        for product in self.products.values().filter(|product| passes(product)) {
            let mut best: Option<(f32, &str)> = None;
            for url in &product.photo_urls {
                for example in urls {
                    let score = score(&self.signatures[example], &self.signatures[url]);
                    if best.is_none_or(|best| score > best.0) {
                        best = Some((score, url));
                    }
                }
            }
            all.extend(best.map(|(score, url)| (product, score, url)));
        }
        all
    }

    fn offers(&self, scored: &[(&Product, f32, &str)]) -> Vec<Offer> {
        let mut all = Vec::from_iter(scored.iter().map(|&(product, score, url)| Offer {
            sku: product.sku.clone(),
            score: score * (1.0 - 0.3 * (50.0 / (product.sales as f32 + 50.0))),
            url: url.to_owned(),
        }));
        all.sort_by(|one, other| other.score.total_cmp(&one.score));
        let mut shown: Vec<Offer> = Vec::new();
        for offer in all {
            let own = &self.signatures[&offer.url];
            let mut others = shown.iter().map(|other| &self.signatures[&other.url]);
            if !others.any(|other| score(own, other).min(score(other, own)) >= COPY) {
                shown.push(offer);
            }
        }
        shown
    }

    fn overview(scored: &[(&Product, f32, &str)], min_score: f32) -> Overview {
        let similar = || scored.iter().filter(|(_, score, _)| *score >= min_score);
        let mut brands = BTreeMap::new();
        for (product, ..) in similar() {
            *brands.entry(format!("/{}", product.brand)).or_default() += 1;
        }
        Overview {
            count: similar().count(),
            brands: brands.into_iter().collect(),
            cheapest: (similar().map(|(product, _, url)| (product.price, url.to_string()))).min(),
        }
    }

    fn check(&self, rng: &mut Rng, shop: &Shop) {
        let bare = self
            .products
            .values()
            .filter(|own| own.photo_urls.is_empty());
        assert_eq!(shop.without_photo().unwrap(), bare.count());

        let (filter, test) = FILTERS[rng.usize(..FILTERS.len())];
        let own = self.products.get(&rng.u8(..140).to_string());
        let (like, scored) = match own {
            Some(own) => (
                shop.like_product(&own.sku).unwrap().unwrap(),
                self.scored(&own.photo_urls, |other| test(other) && other.sku != own.sku),
            ),
            None => {
                let url = rng.u8(..60).to_string();
                (shop.like(&fetch(&url)).unwrap(), self.scored(&[url], test))
            }
        };
        let (page, min_score) = (rng.usize(..4), rng.f32() * 0.6);
        let offers = self.offers(&scored).into_iter().skip(5 * page).take(5);
        assert_eq!(
            shop.page(like.clone(), filter, page).unwrap(),
            Vec::from_iter(offers)
        );
        assert_eq!(
            shop.overview(like, filter, min_score).unwrap(),
            Self::overview(&scored, min_score)
        );
    }
}

#[test]
fn the_shop_equals_a_list_of_its_products_after_any_history() {
    for seed in 0..4 {
        let mut rng = Rng::with_seed(seed);
        let first = (0..40).map(|_| product(&mut rng));
        let mut model = Model {
            products: first.map(|own| (own.sku.clone(), own)).collect(),
            signatures: BTreeMap::new(),
        };
        let products = Vec::from_iter(model.products.values().cloned());
        let mut index = example::text_index(&products).unwrap();
        for metric in random::metrics().into_iter().skip(seed as usize).take(3) {
            let descriptor = random::descriptor(metric).without_global_features();
            model.describe(&descriptor);
            let mut shop = Shop::migrate(&index, descriptor, fetch).unwrap();
            for _ in 0..5 {
                (0..6).for_each(|_| model.check(&mut rng, &shop));
                change(&mut rng, &mut shop, &mut model.products);
            }
            index = shop.close().unwrap();
        }
    }
}

/// Changes each of some products once, and commits.
fn change(rng: &mut Rng, shop: &mut Shop, products: &mut BTreeMap<String, Product>) {
    let changed = (0..rng.usize(..25)).map(|_| product(rng));
    for (sku, new) in BTreeMap::from_iter(changed.map(|new| (new.sku.clone(), new))) {
        match (rng.u8(..3), products.get_mut(&sku)) {
            (0, Some(old)) => {
                old.price = new.price;
                shop.reprice(&sku, old.price, &old.description).unwrap();
            }
            (1, Some(_)) => {
                shop.remove(&sku);
                products.remove(&sku);
            }
            _ => {
                shop.put(&new).unwrap();
                products.insert(sku, new);
            }
        }
    }
    shop.commit().unwrap();
    if rng.u8(..3) == 0 {
        let segments = shop.writer.index().searchable_segment_ids().unwrap();
        // The writer's own policy may be merging some of them already.
        let _ = shop.writer.merge(&segments).wait();
        shop.commit().unwrap();
    }
}
