//! The inverted file of a large segment: which images lie near a query?
//!
//! Each image becomes one [point](point). k-means puts the points into cells, and each point keeps one
//! bit a dimension of its offset from its cell's centroid, as in RaBitQ (Gao and Long, 2024). A search
//! reads the nearest cells, and estimates distances from those bits by faiss's fast scan.
//!
//! Nothing here is a score. It only gives the order in which images are scored.

mod build;
mod centroids;
mod codes;
mod images;
mod kmeans;
mod point;
pub(crate) mod trial;

pub(crate) use self::build::{Partition, is_worthwhile};
pub(crate) use self::centroids::{Centroids, Probe};
pub(crate) use self::codes::{BLOCK, Table, block_len};
pub(crate) use self::images::Images;
pub(crate) use self::point::{dimensions, of_query};
