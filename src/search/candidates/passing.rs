//! Which images of a segment pass a filter, for a search that comes to them in no order.
//!
//! A wide filter is asked about the candidates alone. Once that has cost as much as walking all its
//! matches would, they are walked, and kept as a bit for each image.

use tantivy::query::Weight;
use tantivy::{COLLECT_BLOCK_BUFFER_LEN, DocSet, SeekDangerResult};

use crate::search::matches::Matches;
use crate::store::SegmentImages;

/// What it costs to ask about one candidate, in matches that could be walked instead.
const ASKING: u64 = 8;
/// A scorer only goes forward, so each round of questions opens another, at most this many times.
const MOST_ROUNDS: u64 = 16;

pub(super) struct Passing<'a> {
    state: State<'a>,
    images: u32,
    /// How many pass. It is the filter's own guess until the matches have been walked.
    pub count: usize,
}

enum State<'a> {
    /// Deleted images are dropped later.
    All,
    Unwalked {
        matches: Box<Matches>,
        weight: &'a dyn Weight,
        /// What more may be spent on asking.
        budget: u64,
    },
    Walked(Vec<u64>),
}

impl<'a> Passing<'a> {
    /// `matches` are those of a whole segment. They are walked at once if there is no `weight` to ask.
    pub fn of(
        matches: Matches,
        weight: Option<&'a dyn Weight>,
        images: &SegmentImages,
    ) -> tantivy::Result<Self> {
        let share = f64::from(matches.filter.size_hint()) / f64::from(matches.segment.max_doc());
        let state = match weight {
            _ if matches.is_all() => State::All,
            Some(weight) => State::Unwalked {
                budget: matches.filter.cost(),
                matches: Box::new(matches),
                weight,
            },
            None => return Self::walked(matches, images),
        };
        Ok(Self {
            state,
            images: images.len(),
            count: (share * f64::from(images.len())) as usize,
        })
    }

    fn walked(mut matches: Matches, images: &SegmentImages) -> tantivy::Result<Self> {
        let (mut words, mut count) = (vec![0u64; images.len().div_ceil(64) as usize], 0);
        let mut add = |image: u32| {
            words[image as usize / 64] |= 1 << (image % 64);
            count += 1;
        };
        let mut block = [0; COLLECT_BLOCK_BUFFER_LEN];
        while matches.peek().is_some() {
            let docs = matches.next_block(&mut block);
            if images.is_one_each() {
                docs.iter().copied().for_each(&mut add);
                continue;
            }
            for &doc in docs {
                images.of(doc)?.for_each(&mut add);
            }
        }
        Ok(Self {
            state: State::Walked(words),
            images: images.len(),
            count,
        })
    }

    /// One image in this many passes.
    pub fn thinning(&self) -> f32 {
        self.images as f32 / self.count.max(1) as f32
    }

    /// Walks the matches, and says whether that was still to be done.
    pub fn walk(&mut self, images: &SegmentImages) -> tantivy::Result<bool> {
        let is_unwalked = |state: &State| matches!(state, State::Unwalked { .. });
        if is_unwalked(&self.state)
            && let State::Unwalked { matches, .. } = std::mem::replace(&mut self.state, State::All)
        {
            *self = Self::walked(*matches, images)?;
            return Ok(true);
        }
        Ok(false)
    }

    /// Keeps those of `candidates` that pass, in any order.
    pub fn retain<T>(
        &mut self,
        candidates: &mut Vec<T>,
        image_of: impl Fn(&T) -> u32,
        images: &SegmentImages,
    ) -> tantivy::Result<()> {
        candidates.retain(|candidate| self.may_contain(image_of(candidate)));
        let (
            State::Unwalked {
                matches,
                weight,
                budget,
            },
            false,
        ) = (&mut self.state, candidates.is_empty())
        else {
            return Ok(());
        };
        let cost = ASKING * candidates.len() as u64 + matches.filter.cost() / MOST_ROUNDS;
        // More rounds are likely, so this one may spend only a part.
        let Some(rest) = budget.checked_sub(cost).filter(|&rest| rest >= cost) else {
            self.walk(images)?;
            return self.retain(candidates, image_of, images);
        };
        *budget = rest;
        candidates.sort_unstable_by_key(&image_of);
        let mut filter = weight.scorer(&matches.segment, 1.0)?;
        // No document before `next` is left to ask about, and `found` is the last that matched.
        let (mut doc, mut next, mut found, mut kept) = (0, filter.doc(), None, 0);
        for at in 0..candidates.len() {
            (doc, _) = images.owner(image_of(&candidates[at]), doc)?;
            if doc >= next {
                (next, found) = match filter.seek_danger(doc) {
                    SeekDangerResult::Found => (doc + 1, Some(doc)),
                    SeekDangerResult::SeekLowerBound(bound) => (bound, None),
                };
            }
            candidates.swap(kept, at);
            kept += usize::from(found == Some(doc));
        }
        candidates.truncate(kept);
        Ok(())
    }

    /// Whether an image passes, as far as is known without asking. A number out of range does not.
    #[inline]
    pub fn may_contain(&self, image: u32) -> bool {
        match &self.state {
            State::Walked(words) => {
                (words.get(image as usize / 64)).is_some_and(|word| word >> (image % 64) & 1 == 1)
            }
            _ => image < self.images,
        }
    }

    /// All that pass once they have been walked, 64 images' worth at a time.
    pub fn runs(&self) -> impl Iterator<Item = impl Iterator<Item = u32>> {
        (0..self.images.div_ceil(64)).map(|at| {
            let mut word = match &self.state {
                State::Walked(words) => words[at as usize],
                _ => u64::MAX >> 64u32.saturating_sub(self.images - 64 * at),
            };
            std::iter::from_fn(move || {
                let image = (word != 0).then(|| 64 * at + word.trailing_zeros());
                word &= word.wrapping_sub(1);
                image
            })
        })
    }
}
