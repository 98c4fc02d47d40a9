//! A ready-made index of folders of photos.
