//! The whole life of a print shop's index. It starts with text alone, gains an image field, is searched
//! and updated, and at last moves to another descriptor.

mod paint;

use tantivy::collector::{Count, DocSetCollector, FacetCollector, TopDocs};
use tantivy::directory::RamDirectory;
use tantivy::query::{Query, TermQuery};
use tantivy::schema::{
    FAST, Facet, FacetOptions, Field, IndexRecordOption, STORED, STRING, Schema, SchemaBuilder,
    TEXT, Value,
};
use tantivy::{DocAddress, Index, IndexWriter, Order, Searcher, TantivyDocument, Term, doc};
use tantivy_likeness::filter::FilterParser;
use tantivy_likeness::{Boost, Descriptor, Error, ImageField, Picture, SimilarityQuery, store};

/// A product with no sales keeps 70% of its score, and one with 50 keeps 85%.
pub(crate) const BY_SALES: Boost = Boost::Saturating {
    half: 50.0,
    weight: 0.3,
};

/// Two photos that score this much against each other are shown once.
pub(crate) const COPY: f32 = 0.9;

#[derive(Clone)]
pub(crate) struct Product {
    pub(crate) sku: String,
    pub(crate) brand: String,
    pub(crate) description: String,
    pub(crate) price: u64,
    pub(crate) sales: u64,
    pub(crate) photo_urls: Vec<String>,
}

/// Fetches the picture at a URL.
pub(crate) type Fetch = fn(&str) -> Picture;

/// The shop's own fields. Only two of them are stored, as is usual.
struct Fields {
    sku: Field,
    brand: Field,
    description: Field,
    price: Field,
    sales: Field,
    photo_url: Field,
}

impl Fields {
    fn add(schema: &mut SchemaBuilder) -> Self {
        Self {
            sku: schema.add_text_field("sku", STRING | FAST | STORED),
            brand: schema.add_facet_field("brand", FacetOptions::default()),
            description: schema.add_text_field("description", TEXT),
            price: schema.add_u64_field("price", FAST),
            sales: schema.add_u64_field("sales", FAST),
            photo_url: schema.add_text_field("photo_url", STORED),
        }
    }

    fn document(&self, product: &Product) -> TantivyDocument {
        let mut document = doc!(
            self.sku => product.sku.as_str(),
            self.brand => Facet::from_path([&product.brand]),
            self.description => product.description.as_str(),
            self.price => product.price,
            self.sales => product.sales,
        );
        for url in &product.photo_urls {
            document.add_text(self.photo_url, url);
        }
        document
    }
}

/// The index as it was before the shop had heard of this crate.
pub(crate) fn text_index(products: &[Product]) -> Result<Index, Error> {
    let mut schema = Schema::builder();
    let fields = Fields::add(&mut schema);
    let index = Index::create_in_ram(schema.build());
    let mut writer: IndexWriter = index.writer(15_000_000)?;
    for product in products {
        writer.add_document(fields.document(product))?;
    }
    writer.commit()?;
    writer.wait_merging_threads()?;
    Ok(index)
}

pub(crate) struct Shop {
    pub(crate) writer: IndexWriter,
    pub(crate) photo: ImageField,
    fields: Fields,
    fetch: Fetch,
    searcher: Searcher,
}

/// One line of a page of results.
#[derive(Debug, PartialEq)]
pub(crate) struct Offer {
    pub(crate) sku: String,
    pub(crate) score: f32,
    /// The product's photo that matched.
    pub(crate) url: String,
}

/// What the side bar says of all the similar products.
#[derive(Debug, PartialEq)]
pub(crate) struct Overview {
    pub(crate) count: usize,
    pub(crate) brands: Vec<(String, u64)>,
    /// The lowest price, and the photo of that product that matched.
    pub(crate) cheapest: Option<(u64, String)>,
}

impl Shop {
    /// Copies `old` into an index whose photos are described by `descriptor`. The same call gives the
    /// shop its image field and, years later, a better descriptor.
    pub(crate) fn migrate(
        old: &Index,
        descriptor: Descriptor,
        fetch: Fetch,
    ) -> Result<Self, Error> {
        let mut schema = Schema::builder();
        let fields = Fields::add(&mut schema);
        let photo = ImageField::add(&mut schema, "photo", descriptor);
        let builder = Index::builder().schema(schema.build());

        // On disk this is a new `MmapDirectory`, which later runs give to `store::open_or_create`.
        let index = store::migrate(old, builder, RamDirectory::create(), |searcher, address| {
            let (product, mut images) = (searcher.doc::<TantivyDocument>(address)?, doc!());
            for url in product
                .get_all(fields.photo_url)
                .filter_map(|url| url.as_str())
            {
                photo.put_with_key(&mut images, &photo.describe(&fetch(url))?, url)?;
            }
            Ok::<_, Error>(images)
        })?;
        Ok(Self {
            writer: index.writer(15_000_000)?,
            searcher: index.reader()?.searcher(),
            photo,
            fields,
            fetch,
        })
    }

    /// Ends all writing, as a migration needs.
    pub(crate) fn close(self) -> Result<Index, Error> {
        let index = self.writer.index().clone();
        self.writer.wait_merging_threads()?;
        Ok(index)
    }

    /// Adds a product, or replaces the one with its SKU.
    pub(crate) fn put(&self, product: &Product) -> Result<(), Error> {
        let mut document = self.fields.document(product);
        for url in &product.photo_urls {
            let signature = self.photo.describe(&(self.fetch)(url))?;
            self.photo.put_with_key(&mut document, &signature, url)?;
        }
        self.remove(&product.sku);
        self.writer.add_document(document)?;
        Ok(())
    }

    pub(crate) fn remove(&self, sku: &str) {
        self.writer.delete_term(self.term(sku));
    }

    /// Changes the price of a committed product, and reads no picture. Its photos, brand and sales are
    /// read back from the index. Its description cannot be, so the shop has to give that again.
    pub(crate) fn reprice(&self, sku: &str, price: u64, description: &str) -> Result<(), Error> {
        let Some(address) = self.find(sku)? else {
            return Ok(());
        };
        let given = [self.fields.price, self.fields.description];
        let mut document = store::document(&self.searcher, address, &given)?;
        document.add_u64(self.fields.price, price);
        document.add_text(self.fields.description, description);
        self.remove(sku);
        self.writer.add_document(document)?;
        Ok(())
    }

    pub(crate) fn commit(&mut self) -> Result<(), Error> {
        self.writer.commit()?;
        self.searcher = self.writer.index().reader()?.searcher();
        Ok(())
    }

    /// Looks for a customer's picture.
    pub(crate) fn like(&self, upload: &Picture) -> Result<SimilarityQuery, Error> {
        Ok(self.photo.similar_to(&self.photo.describe(upload)?))
    }

    /// Looks for any photo of a product, and leaves that product out.
    pub(crate) fn like_product(&self, sku: &str) -> Result<Option<SimilarityQuery>, Error> {
        let similar = |address| self.photo.similar_to_any_of(&self.searcher, address);
        Ok(self.find(sku)?.map(similar).transpose()?)
    }

    /// A page of five offers. Products that sell rise, and no photo is shown twice.
    pub(crate) fn page(
        &self,
        like: SimilarityQuery,
        filter: &str,
        page: usize,
    ) -> Result<Vec<Offer>, Error> {
        let top = like.top(5).and_offset(5 * page).break_ties_by("sku");
        let top = top.boost_by("sales", BY_SALES).collapse(COPY).with_keys();
        let mut offers = Vec::new();
        for keyed in self.searcher.search(&self.filter(filter)?, &top)? {
            let product: TantivyDocument = self.searcher.doc(keyed.hit.address)?;
            let sku = product.get_first(self.fields.sku);
            offers.push(Offer {
                sku: sku.and_then(|sku| sku.as_str()).unwrap_or_default().into(),
                score: keyed.hit.score,
                url: keyed.key.unwrap_or_default(),
            });
        }
        Ok(offers)
    }

    /// Counts and sorts the products that score `min_score` or more, with tantivy's own collectors.
    pub(crate) fn overview(
        &self,
        like: SimilarityQuery,
        filter: &str,
        min_score: f32,
    ) -> Result<Overview, Error> {
        let similar = like.at_least(min_score).among(self.filter(filter)?);
        let mut brands = FacetCollector::for_field("brand");
        brands.add_facet("/");
        let by_price = TopDocs::with_limit(1).order_by_fast_field::<u64>("price", Order::Asc);
        let (count, brands, by_price) =
            self.searcher.search(&similar, &(Count, brands, by_price))?;

        let mut cheapest = None;
        if let Some(&(Some(price), address)) = by_price.first()
            && let Some(hit) = similar.hit(&self.searcher, address)?
        {
            let url = self
                .photo
                .keys(&self.searcher, address)?
                .swap_remove(hit.image);
            cheapest = url.map(|url| (price, url));
        }
        let brands = brands
            .get("/")
            .map(|(brand, count)| (brand.to_string(), count));
        Ok(Overview {
            count,
            brands: brands.collect(),
            cheapest,
        })
    }

    /// How many products still need a photo.
    pub(crate) fn without_photo(&self) -> Result<usize, Error> {
        Ok(self.searcher.search(&self.photo.missing(), &Count)?)
    }

    fn filter(&self, filter: &str) -> Result<Box<dyn Query>, Error> {
        let parser = FilterParser::for_index(self.writer.index(), vec![self.fields.description]);
        Ok(parser.parse(filter)?)
    }

    fn term(&self, sku: &str) -> Term {
        Term::from_field_text(self.fields.sku, sku)
    }

    fn find(&self, sku: &str) -> Result<Option<DocAddress>, Error> {
        let query = TermQuery::new(self.term(sku), IndexRecordOption::Basic);
        let found = self.searcher.search(&query, &DocSetCollector)?;
        Ok(found.into_iter().next())
    }
}

/// The shop's photos are painted here, and a URL ends in the number of its scene.
fn fetch(url: &str) -> Picture {
    let number = url.rsplit('/').next().and_then(|last| last.parse().ok());
    paint::scene(number.unwrap_or(0)).picture()
}

fn print(number: usize) -> Product {
    // Each design is sold in two sizes, with the same photo. One in ten has none yet.
    let design = number / 2;
    Product {
        sku: format!("{design}-A{}", 3 + number % 2),
        brand: ["Atelier", "Brushwork", "Canvas"][design % 3].to_owned(),
        description: paint::scene(design).keywords.join(" "),
        price: 25 + 2 * number as u64,
        sales: (number as u64 * 37) % 100,
        photo_urls: Vec::from_iter((number % 10 != 9).then(|| format!("/photos/{design}"))),
    }
}

fn main() -> Result<(), Error> {
    let old = text_index(&Vec::from_iter((0..48).map(print)))?;
    let mut shop = Shop::migrate(&old, Descriptor::classic(), fetch)?;
    println!("{} products need a photo", shop.without_photo()?);

    // A customer brings a sunset.
    let upload = paint::scene(80).picture();
    println!("{:#?}", shop.page(shop.like(&upload)?, "price:<100", 0)?);

    // A new design arrives, one is withdrawn, and one goes on sale.
    shop.put(&print(48))?;
    shop.remove("8-A3");
    shop.reprice("16-A4", 19, &print(33).description)?;
    shop.commit()?;

    // The shop moves to the better descriptor.
    let shop = Shop::migrate(&shop.close()?, Descriptor::standard(), fetch)?;
    println!("{:#?}", shop.overview(shop.like(&upload)?, "", 0.4)?);
    if let Some(like) = shop.like_product("16-A4")? {
        println!("{:#?}", shop.page(like, "NOT sea", 0)?);
    }
    Ok(())
}
