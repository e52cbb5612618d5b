//! The policies alone, and inside a real SlateDB on a local directory.

mod engine;
mod model;
mod policies;
mod reads;
