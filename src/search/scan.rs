//! The ranking of one segment's candidates. They gather in batches, each batch is pruned by upper
//! bounds, and what is left goes on the shortlist.

use std::ops::Range;

use tantivy::{DocId, Score, SegmentReader};

use super::examples::Examples;
use super::fast_fields::BoostFactors;
use super::request::Request;
use super::shortlist::{Bounded, Shortlist};
use crate::score::Rank;
use crate::score::pruner::{BATCH, Batch};
use crate::store::SegmentImages;

pub(super) struct Scan<'a> {
    examples: &'a Examples,
    request: &'a Request,
    /// The segment's boosts, and the greatest of them.
    factors: Option<BoostFactors>,
    most_factor: f32,
    /// The images that wait for a full batch and, if words are blended in, what those add to each.
    queue: Vec<u32>,
    text_shares: Vec<Score>,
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
        let factors = (boost.map(|boost| BoostFactors::open(segment, boost))).transpose()?;
        Ok(Self {
            examples,
            request,
            most_factor: factors.as_ref().map_or(1.0, BoostFactors::most),
            factors,
            queue: Vec::with_capacity(2 * BATCH),
            text_shares: Vec::new(),
            batch,
            shortlist: Shortlist::new((examples, request), segment, depth, last)?,
        })
    }

    pub fn images(&self) -> &SegmentImages {
        &self.shortlist.scorer.images
    }

    pub fn blends_text(&self) -> bool {
        self.request.text_weight.is_some()
    }

    /// Offers images. A deleted document's are passed over later.
    #[inline]
    pub fn offer(&mut self, images: impl IntoIterator<Item = u32>) -> tantivy::Result<()> {
        self.queue.extend(images);
        while self.queue.len() >= BATCH {
            self.prune()?;
        }
        Ok(())
    }

    /// Offers the images of some documents, which are in order.
    #[inline]
    pub fn offer_docs(&mut self, docs: &[DocId]) -> tantivy::Result<()> {
        match *docs {
            _ if self.images().is_one_each() => self.offer(docs.iter().copied()),
            [first, .., last] if (last - first) as usize == docs.len() - 1 => {
                self.offer(self.images().of_all(first..last + 1)?)
            }
            _ => (docs.iter()).try_for_each(|&doc| self.offer(self.images().of(doc)?)),
        }
    }

    /// Offers the images of a document whose words have the score `bm25`.
    #[inline]
    pub fn offer_with_text(&mut self, doc: DocId, bm25: Score) -> tantivy::Result<()> {
        let images: Range<u32> = self.images().of(doc)?;
        let len = self.queue.len() + images.len();
        self.text_shares.resize(len, self.request.text_share(bm25));
        self.offer(images)
    }

    /// Ranks all that has been offered.
    pub fn flush(&mut self) -> tantivy::Result<()> {
        while !self.queue.is_empty() {
            self.prune()?;
        }
        self.shortlist.rescore()
    }

    /// Prunes up to a batch of images from the end of the queue, and takes them off it.
    fn prune(&mut self) -> tantivy::Result<()> {
        let start = self.queue.len().saturating_sub(BATCH);
        let (images, text_shares) = (&self.queue[start..], self.text_shares.get(start..));
        let text_shares = text_shares.unwrap_or_default();
        let most_text = text_shares.iter().copied().fold(0.0, Score::max);
        for (example, pruner) in (0..).zip(&*self.examples.pruners) {
            let threshold = self.shortlist.threshold();
            let needed = self.request.needed(threshold, most_text, self.most_factor);
            pruner.prune(&self.shortlist.scorer.columns, images, needed, self.batch);
            // The last image whose document was looked up, and that document.
            let mut previous = (0, 0);
            for (slot, visual) in self.batch.survivors() {
                let (image, mut factor) = (images[slot], 1.0);
                if let Some(factors) = &self.factors {
                    let from = if previous.0 <= image { previous.1 } else { 0 };
                    previous = (image, self.shortlist.scorer.images.owner(image, from)?.0);
                    factor = factors.of(previous.1);
                }
                let text_share = text_shares.get(slot).copied().unwrap_or(0.0);
                self.shortlist.add(Bounded {
                    bound: self.request.combine(visual, text_share, factor),
                    image,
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
        Ok(())
    }
}
