//! Where each label of a map lies.

use ndarray::ArrayView2;

/// The cells that carry one label.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extent {
    /// Their share of the map.
    pub share: f32,
    /// The left, top, right and bottom edges of their box, as fractions of the map's sides.
    pub edges: [f32; 4],
}

/// The extent of each label below `count`, or `None` for a label that no cell has.
pub(crate) fn extents(labels: ArrayView2<u8>, count: usize) -> Vec<Option<Extent>> {
    let (height, width) = labels.dim();
    let mut found = vec![(0usize, [width, height, 0, 0]); count];
    for (y, row) in labels.rows().into_iter().enumerate() {
        for (x, &label) in row.iter().enumerate() {
            if let Some((cells, [left, top, right, bottom])) = found.get_mut(usize::from(label)) {
                *cells += 1;
                (*left, *top) = (x.min(*left), y.min(*top));
                (*right, *bottom) = ((x + 1).max(*right), y + 1);
            }
        }
    }
    let sides = [width, height, width, height];
    let extent = |(cells, edges): (usize, [usize; 4])| {
        (cells > 0).then(|| Extent {
            share: cells as f32 / labels.len() as f32,
            edges: std::array::from_fn(|i| edges[i] as f32 / sides[i] as f32),
        })
    };
    found.into_iter().map(extent).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boxes_and_shares_of_a_small_map() {
        let labels = ndarray::array![[0, 0, 2, 9], [0, 2, 2, 9]];
        let extent = |share, edges| Some(Extent { share, edges });
        assert_eq!(
            extents(labels.view(), 3),
            [
                extent(0.375, [0.0, 0.0, 0.5, 1.0]),
                None,
                extent(0.375, [0.25, 0.0, 0.75, 1.0])
            ]
        );
    }
}
