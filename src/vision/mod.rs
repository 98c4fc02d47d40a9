//! Colour spaces, wavelet, morphology and k-means, as pure functions on arrays.
