//! Tests of the neural.
