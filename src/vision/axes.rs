//! The axes along which samples differ most: principal components, or discriminants.

use nalgebra::{DMatrix, SymmetricEigen};
use ndarray::{Array1, Array2, ArrayView2, Axis};

/// The mean and covariance of samples that arrive in batches, in memory that does not grow.
#[derive(Clone)]
pub(crate) struct Moments {
    count: usize,
    sum: Array1<f64>,
    products: Array2<f64>,
}

impl Moments {
    /// No samples yet.
    pub fn new(dims: usize) -> Self {
        Self {
            count: 0,
            sum: Array1::zeros(dims),
            products: Array2::zeros((dims, dims)),
        }
    }

    /// Adds each row as a sample.
    pub fn add(&mut self, samples: ArrayView2<f32>) {
        let samples = samples.mapv(f64::from);
        self.count += samples.nrows();
        self.sum += &samples.sum_axis(Axis(0));
        ndarray::linalg::general_mat_mul(1.0, &samples.t(), &samples, 1.0, &mut self.products);
    }

    /// The mean sample.
    pub fn mean(&self) -> Array1<f64> {
        &self.sum / self.count.max(1) as f64
    }

    /// The mean of `x·xᵀ`: the covariance of samples, such as differences, that centre on zero.
    pub fn mean_square(&self) -> Array2<f64> {
        &self.products / self.count.max(1) as f64
    }

    /// The covariance about the mean.
    pub fn covariance(&self) -> Array2<f64> {
        let mean = self.mean().insert_axis(Axis(1));
        self.mean_square() - mean.dot(&mean.t())
    }
}

/// The `count` axes, a row each, with the most `total` variance for each unit of `nuisance`
/// variance. Each is divided by that ratio to the power `whitening`, so 0.5 makes them all equal.
///
/// With the identity as `nuisance` these are the principal components. Returns `None` unless
/// `nuisance` is positive definite and the samples vary along `count` axes.
pub(crate) fn leading_axes(
    total: &Array2<f64>,
    nuisance: &Array2<f64>,
    count: usize,
    whitening: f64,
) -> Option<Array2<f64>> {
    let dims = total.nrows();
    let matrix =
        |array: &Array2<f64>| DMatrix::from_row_iterator(dims, dims, array.iter().copied());
    // With nuisance = L·Lᵀ, the axes are L⁻ᵀ times the eigenvectors of L⁻¹·total·L⁻ᵀ.
    let lower = matrix(nuisance).cholesky()?.unpack();
    let half = lower.solve_lower_triangular(&matrix(total))?;
    let eigen = SymmetricEigen::new(lower.solve_lower_triangular(&half.transpose())?);
    let mut order: Vec<usize> = (0..dims).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));

    let mut axes = Array2::zeros((count, dims));
    for (mut row, &index) in axes.rows_mut().into_iter().zip(order.get(..count)?) {
        let ratio = Some(eigen.eigenvalues[index]).filter(|&ratio| ratio > 1e-9)?;
        let axis = lower.tr_solve_lower_triangular(&eigen.eigenvectors.column(index))?;
        // An eigenvector's sign is arbitrary, so fix it for the fit to repeat.
        let scale = axis[axis.iamax()].signum() / ratio.powf(whitening);
        row.assign(&Array1::from_iter(axis.iter().map(|value| value * scale)));
    }
    Some(axes)
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn moments_of_two_batches() {
        let mut moments = Moments::new(2);
        moments.add(array![[1.0, 2.0]].view());
        moments.add(array![[3.0, 2.0], [2.0, 5.0], [2.0, -1.0]].view());
        assert_eq!(moments.mean(), array![2.0, 2.0]);
        assert_eq!(moments.covariance(), array![[0.5, 0.0], [0.0, 4.5]]);
    }

    #[test]
    fn principal_axes_of_a_worked_example() {
        // Eigenvalues 9 and 1, along (2, 1) and (−1, 2) over √5.
        let total = array![[7.4, 3.2], [3.2, 2.6]];
        let axes = leading_axes(&total, &Array2::eye(2), 2, 0.5).unwrap() * 5f64.sqrt();
        assert!(
            (axes - array![[2.0 / 3.0, 1.0 / 3.0], [-1.0, 2.0]])
                .abs()
                .sum()
                < 1e-9
        );
    }

    #[test]
    fn an_axis_that_is_mostly_nuisance_comes_last() {
        let (total, nuisance) = (
            array![[9.0, 0.0], [0.0, 4.0]],
            array![[9.0, 0.0], [0.0, 0.25]],
        );
        assert_eq!(
            leading_axes(&total, &nuisance, 1, 0.0).unwrap(),
            array![[0.0, 2.0]]
        );
        assert!(leading_axes(&Array2::zeros((2, 2)), &nuisance, 1, 0.0).is_none());
    }
}
