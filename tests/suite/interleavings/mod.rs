//! The protocols of the shared filters under model checkers, which choose the order of the threads.
//! The product's own files are compiled here again, over a checker's locks and atomics.

mod lines;
mod shards;
