use std::fmt;

use fearless_simd::Level;

/// A way to run the kernel that this CPU has.
#[derive(Clone, Copy)]
pub struct Backend {
    pub(super) instructions: Instructions,
    level: Level,
}

#[derive(Clone, Copy)]
pub(super) enum Instructions {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    Portable,
}

impl Backend {
    /// The back ends of this CPU, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let level = Level::new();
        let all = [
            #[cfg(target_arch = "x86_64")]
            level
                .as_avx512()
                .map(|simd| (Instructions::Avx512(simd), Level::Avx512(simd))),
            #[cfg(target_arch = "x86_64")]
            level
                .as_avx2()
                .map(|simd| (Instructions::Avx2(simd), Level::Avx2(simd))),
            #[cfg(target_arch = "aarch64")]
            level
                .as_neon()
                .map(|simd| (Instructions::Neon(simd), level)),
            Some((Instructions::Portable, Level::baseline())),
        ];
        all.into_iter().flatten().map(|(instructions, level)| Self {
            instructions,
            level,
        })
    }

    pub(crate) fn best() -> Self {
        Self::available()
            .next()
            .expect("the portable back end is always there")
    }

    pub(crate) fn level(self) -> Level {
        self.level
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self.instructions {
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512(_) => "AVX-512 VNNI",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(_) => "AVX2",
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon(_) => "NEON",
            Instructions::Portable => "portable",
        })
    }
}

/// Evaluates `$work` with `$dot` bound to a back end's [`Dot`](super::Dot), or if `$is_long` to the one
/// for a long row, at that back end's SIMD level.
macro_rules! with_dot {
    ($backend:expr, $is_long:expr, $dot:ident => $work:expr) => {{
        use $crate::score::kernel::backend::Instructions;
        match $backend.instructions {
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512($dot) => with_dot!($is_long, $dot => $work),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2($dot) => with_dot!($is_long, $dot => $work),
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon($dot) => with_dot!($is_long, $dot => $work),
            Instructions::Portable => fearless_simd::dispatch!($backend.level(), simd => {
                let $dot = $crate::score::kernel::portable::Portable(simd);
                with_dot!($is_long, $dot => $work)
            }),
        }
    }};
    ($is_long:expr, $dot:ident => $work:expr) => {
        if $is_long {
            let $dot = $crate::score::kernel::long::Long($dot);
            $work
        } else {
            $work
        }
    };
}
pub(super) use with_dot;
