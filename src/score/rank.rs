/// A score, and a second one that orders equal scores.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Rank {
    pub score: f32,
    pub tie: f32,
}

impl Rank {
    #[inline(always)]
    pub const fn of(score: f32) -> Self {
        Self { score, tie: 0.0 }
    }

    /// Whether this is surely below `other`; never so for NaN.
    #[inline(always)]
    pub fn is_below(self, other: Self) -> bool {
        (self.score < other.score) | ((self.score == other.score) & (self.tie < other.tie))
    }

    /// A number that sorts as ranks do, with no branch to mispredict.
    #[inline(always)]
    pub fn key(self) -> u64 {
        let ordered =
            |value: f32| value.to_bits() ^ ((value.to_bits() as i32 >> 31) as u32 | 1 << 31);
        u64::from(ordered(self.score)) << 32 | u64::from(ordered(self.tie))
    }
}
