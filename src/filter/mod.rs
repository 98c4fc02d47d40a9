//! Which documents does this text ask for?
