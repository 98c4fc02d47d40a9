//! Searching a library by example.
