//! The library of folders, and its commands.

mod album;
mod captions;
mod changes;
mod commands;
mod damage;
mod descriptors;
mod drives;
mod interruptions;
mod repair;
mod rows;
mod tables;
mod walking;
