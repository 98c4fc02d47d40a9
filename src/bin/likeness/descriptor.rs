//! The `--descriptor` flag.
