//! The ranking of one segment's candidates. They gather in batches, each batch is pruned by upper
//! bounds, and what is left goes on the shortlist.

use tantivy::{DocId, Score, SegmentReader};

use super::examples::Examples;
use super::fast_fields::BoostFactors;
use super::request::Request;
use super::shortlist::{Bounded, Shortlist};
use crate::score::Rank;
use crate::score::pruner::{BATCH, Batch};
use crate::signature::record::peak;
use crate::store::SegmentImages;

pub(super) struct Scan<'a> {
    examples: &'a Examples,
    pub request: &'a Request,
    boosts: Option<BoostFactors>,
    /// The images that wait for a full batch.
    queue: Vec<u32>,
    /// For each of them, what its words add and what its boost multiplies by. Either is empty if the
    /// search has none.
    text_shares: Vec<Score>,
    factors: Vec<f32>,
    batch: &'a mut Batch,
    pub shortlist: Shortlist<'a>,
}

impl<'a> Scan<'a> {
    /// `depth` and `last` are as for [`Shortlist::new`], and `batch` is space to work in.
    pub fn new(
        (examples, request): (&'a Examples, &'a Request),
        segment: &SegmentReader,
        (depth, last): (usize, Option<Rank>),
        batch: &'a mut Batch,
    ) -> tantivy::Result<Self> {
        let boost = request.boost_by.as_ref();
        Ok(Self {
            examples,
            request,
            boosts: (boost.map(|boost| BoostFactors::open(segment, boost))).transpose()?,
            queue: Vec::with_capacity(2 * BATCH),
            text_shares: Vec::new(),
            factors: Vec::new(),
            batch,
            shortlist: Shortlist::new((examples, request), segment, depth, last)?,
        })
    }

    pub fn images(&self) -> &SegmentImages {
        &self.shortlist.scorer.images
    }

    /// Offers images to a search that has neither words nor a boost.
    #[inline]
    pub fn offer(&mut self, images: impl IntoIterator<Item = u32>) -> tantivy::Result<()> {
        self.queue.extend(images);
        self.prune_down_to(BATCH - 1)
    }

    /// Offers the images of some documents, which are in order. `bm25` has the score of each if words
    /// are blended in, and is otherwise empty.
    #[inline]
    pub fn offer_docs(&mut self, docs: &[DocId], bm25: &[Score]) -> tantivy::Result<()> {
        let images = &self.shortlist.scorer.images;
        let text_shares = bm25.iter().map(|&bm25| self.request.text_share(bm25));
        let factors = (self.boosts.as_mut()).map_or(&[][..], |boosts| boosts.of(docs));
        match *docs {
            _ if images.is_one_each() => {
                self.queue.extend(docs);
                self.text_shares.extend(text_shares);
                self.factors.extend(factors);
            }
            [first, .., last]
                if (last - first) as usize == docs.len() - 1 && bm25.len() + factors.len() == 0 =>
            {
                self.queue.extend(images.of_all(first..last + 1)?);
            }
            _ => {
                let (mut text_shares, mut factors) = (text_shares, factors.iter());
                for &doc in docs {
                    self.queue.extend(images.of(doc)?);
                    if let Some(share) = text_shares.next() {
                        self.text_shares.resize(self.queue.len(), share);
                    }
                    if let Some(&factor) = factors.next() {
                        self.factors.resize(self.queue.len(), factor);
                    }
                }
            }
        }
        self.prune_down_to(BATCH - 1)
    }

    /// Ranks all that has been offered.
    pub fn flush(&mut self) -> tantivy::Result<()> {
        self.prune_down_to(0)?;
        self.shortlist.rescore()
    }

    #[inline]
    fn prune_down_to(&mut self, len: usize) -> tantivy::Result<()> {
        while self.queue.len() > len {
            self.prune()?;
        }
        Ok(())
    }

    /// Prunes up to a batch of images from the end of the queue, and takes them off it.
    fn prune(&mut self) -> tantivy::Result<()> {
        let start = self.queue.len().saturating_sub(BATCH);
        let images = &self.queue[start..];
        let text_shares = self.text_shares.get(start..).unwrap_or_default();
        let factors = self.factors.get(start..).unwrap_or_default();
        let (most_text, most_factor) = (greatest(text_shares), greatest(factors));
        for (example, pruner) in (0..).zip(&*self.examples.pruners) {
            let threshold = self.shortlist.threshold();
            let needed = (self.request).needed(
                threshold,
                most_text.unwrap_or(0.0),
                most_factor.unwrap_or(1.0),
            );
            // No image scores more than 1.
            if needed.score > 1.0 {
                break;
            }
            pruner.prune(&self.shortlist.scorer.columns, images, needed, self.batch);
            for (slot, visual) in self.batch.survivors() {
                let text_share = text_shares.get(slot).copied().unwrap_or(0.0);
                let factor = factors.get(slot).copied().unwrap_or(1.0);
                self.shortlist.add(Bounded {
                    bound: self.request.combine(visual, text_share, factor),
                    image: images[slot],
                    example,
                    text_share,
                    factor,
                });
            }
            if self.shortlist.is_long() {
                self.shortlist.rescore()?;
            }
        }
        self.queue.truncate(start);
        self.text_shares.truncate(start);
        self.factors.truncate(start);
        Ok(())
    }
}

fn greatest(values: &[f32]) -> Option<f32> {
    (!values.is_empty()).then(|| peak(values))
}
