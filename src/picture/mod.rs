//! Here are bytes: what upright sRGB pixels does a person see?
