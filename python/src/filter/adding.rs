//! Adding many keys: by inserts, or to an empty filter by sorting them, which is faster.

use super::Table;
use crate::columns::PIECE;
use crate::errors::raise;
use crate::stored::{Either, Held, either};
use pyo3::prelude::*;
use rsqf::{KeyHash, RsqfSet};

/// The most keys to sort at once. They take 16 bytes each, and Ctrl-C waits for the sort.
const MAX_SORTED: usize = 1 << 24;

pub fn insert(table: &mut Table, hashes: &[KeyHash]) -> PyResult<()> {
    let added = match table {
        Either::Left(set) => changing!(set, filter => filter.insert_many(hashes).map(drop)),
        Either::Right(copies) => changing!(copies, filter => filter.insert_many(hashes)),
    };
    added?.map_err(raise)
}

/// Whether so many keys are sure to fit, and are worth writing the table afresh for.
pub fn suits_sorting(table: &Table, keys: usize) -> bool {
    let Either::Left(Either::Left(Held::Owned(filter))) = table else { return false };
    let (least, most) = (PIECE.max(filter.capacity() / 2), MAX_SORTED.min(filter.max_capacity()));
    filter.is_empty() && (least..=most).contains(&keys)
}

/// [`insert`] into a set. It sorts if that still suits, since another thread may have added keys.
pub fn insert_by_sorting(table: &mut Table, mut hashes: Vec<u64>) -> PyResult<()> {
    if suits_sorting(table, hashes.len())
        && let Either::Left(Either::Left(Held::Owned(filter))) = table
    {
        let (bits, max) = (filter.fingerprint_bits(), filter.max_capacity());
        rsqf_kernel::sort_hashes(&mut hashes);
        let alike = RsqfSet::builder(filter.capacity(), filter.promised_rate()).grow_to(max);
        let sorted = KeyHash::assume_uniform_slice(&hashes);
        // A filter from a file or a merge may have other fingerprints than a builder gives.
        if let Ok(built) = alike.seed(filter.seed()).build_from_sorted_hashes(sorted)
            && (built.fingerprint_bits(), built.promised_rate()) == (bits, filter.promised_rate())
        {
            *filter = built;
            return Ok(());
        }
    }
    insert(table, KeyHash::assume_uniform_slice(&hashes))
}
