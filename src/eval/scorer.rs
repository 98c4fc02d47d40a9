//! What an evaluation ranks by.

use super::EvalError;
use crate::score::{ImageQuery, QueryError};
use crate::signature::Signature;

type Adjust<'a> = dyn Fn(ImageQuery) -> Result<ImageQuery, QueryError> + Sync + 'a;
type Function<'a> = dyn Fn(&Signature, &Signature) -> f32 + Sync + 'a;

/// A way to rank images by an example. The default is that of a plain search.
pub struct Scorer<'a>(Method<'a>);

enum Method<'a> {
    Query(Box<Adjust<'a>>),
    Function(Box<Function<'a>>),
}

impl<'a> Scorer<'a> {
    /// Ranks as a search does, after `adjust` has given each query its weights or fusion.
    pub fn query(
        adjust: impl Fn(ImageQuery) -> Result<ImageQuery, QueryError> + Sync + 'a,
    ) -> Self {
        Self(Method::Query(Box::new(adjust)))
    }

    /// Ranks by `score(example, image)`, the greatest first and NaN last.
    pub fn function(score: impl Fn(&Signature, &Signature) -> f32 + Sync + 'a) -> Self {
        Self(Method::Function(Box::new(score)))
    }

    /// The indexes of `images`, the most like `example` first. `marks` are the liked and unliked.
    pub(super) fn rank(
        &self,
        example: &Signature,
        marks: Option<&(Vec<Signature>, Vec<Signature>)>,
        images: &[Signature],
    ) -> Result<Vec<usize>, EvalError> {
        let keys: Vec<(f32, f32)> = match (&self.0, marks) {
            (Method::Function(_), Some(_)) => return Err(EvalError::FeedbackNeedsQuery),
            (Method::Function(score), None) => images
                .iter()
                .map(|image| (score(example, image).max(f32::NEG_INFINITY), 0.0))
                .collect(),
            (Method::Query(adjust), _) => {
                let query = adjust(match marks {
                    Some((liked, unliked)) => {
                        ImageQuery::with_feedback(Some(example), liked, unliked)?
                    }
                    None => ImageQuery::new(example),
                })?;
                let keys = images.iter().map(|image| query.sort_key(image));
                keys.collect::<Result<_, _>>().map_err(QueryError::from)?
            }
        };
        // Photos are listed class by class, so ties are shuffled: their order must favour no class.
        let shuffled = |index: usize| (index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut order: Vec<_> = keys.into_iter().enumerate().collect();
        order.sort_unstable_by(|(i, a), (j, b)| {
            (b.0.total_cmp(&a.0))
                .then_with(|| b.1.total_cmp(&a.1).then(shuffled(*i).cmp(&shuffled(*j))))
        });
        Ok(order.into_iter().map(|(index, _)| index).collect())
    }
}

impl Default for Scorer<'_> {
    fn default() -> Self {
        Self::query(Ok)
    }
}
