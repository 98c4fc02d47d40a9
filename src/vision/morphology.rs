//! Grey-level dilation and erosion by a 3×3 square.

use ndarray::{Array2, Axis, Slice};

/// The greatest value around each cell. Cells past the border do not count.
pub(crate) fn dilate(plane: &Array2<f32>) -> Array2<f32> {
    extreme(plane, f32::max)
}

/// The least value around each cell.
pub(crate) fn erode(plane: &Array2<f32>) -> Array2<f32> {
    extreme(plane, f32::min)
}

fn extreme(plane: &Array2<f32>, pick: impl Fn(f32, f32) -> f32) -> Array2<f32> {
    let along = |source: &Array2<f32>, axis| {
        let mut result = source.clone();
        let (head, tail) = (Slice::from(..-1), Slice::from(1..));
        for (to, from) in [(head, tail), (tail, head)] {
            result
                .slice_axis_mut(axis, to)
                .zip_mut_with(&source.slice_axis(axis, from), |a, &b| *a = pick(*a, b));
        }
        result
    };
    along(&along(plane, Axis(0)), Axis(1))
}

#[cfg(test)]
mod tests {
    use ndarray::s;

    use super::*;

    #[test]
    fn equals_a_search_of_each_neighbourhood() {
        let mut random = fastrand::Rng::with_seed(1);
        for (height, width) in [(1, 1), (1, 6), (6, 1), (5, 8)] {
            let plane = Array2::from_shape_simple_fn((height, width), || random.f32() - 0.5);
            let (dilated, eroded) = (dilate(&plane), erode(&plane));
            for ((y, x), _) in plane.indexed_iter() {
                let rows = y.saturating_sub(1)..height.min(y + 2);
                let around = plane.slice(s![rows, x.saturating_sub(1)..width.min(x + 2)]);
                assert_eq!(dilated[(y, x)], around.fold(-1.0, |a, &b| b.max(a)));
                assert_eq!(eroded[(y, x)], around.fold(1.0, |a, &b| b.min(a)));
            }
        }
    }
}
