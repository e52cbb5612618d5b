//! Adding many keys: by inserts, or to an empty filter by sorting them, which is faster.

use super::Table;
use crate::columns::PIECE;
use crate::errors::raise;
use crate::stored::{Either, Held, either};
use pyo3::prelude::*;
use rsqf::Rsqf;
use rsqf_core::sizing::share;

/// The most keys to sort at once. They take 16 bytes each, and Ctrl-C waits for the sort.
const MAX_SORTED: usize = 1 << 24;

pub fn insert(table: &mut Table, hashes: &[u64], keep_copies: bool) -> PyResult<()> {
    let added = changing!(table, filter => match keep_copies {
        true => filter.insert_hashes(hashes),
        false => filter.insert_hashes_if_absent(hashes).map(drop),
    });
    added?.map_err(raise)
}

/// Whether so many keys are sure to fit, and are worth writing the table afresh for.
pub fn suits_sorting(table: &Table, keys: usize) -> bool {
    let Either::Left(Held::Owned(filter)) = table else { return false };
    let (least, most) = (PIECE.max(filter.capacity() / 2), MAX_SORTED.min(filter.max_capacity()));
    filter.is_empty() && (least..=most).contains(&keys)
}

/// [`insert`] with no copies. It sorts if that still suits, since another thread may have added keys.
pub fn insert_by_sorting(table: &mut Table, mut hashes: Vec<u64>) -> PyResult<()> {
    if suits_sorting(table, hashes.len())
        && let Either::Left(Held::Owned(filter)) = table
    {
        let (bits, max) = (filter.fingerprint_bits(), filter.max_capacity());
        rsqf_kernel::sort_hashes(&mut hashes);
        hashes.dedup_by_key(|hash| *hash >> (64 - bits));
        let alike = Rsqf::builder(filter.capacity(), share(max, bits)).grow_to(max);
        // A file may have fingerprints shorter than any builder gives.
        if let Ok(built) = alike.seed(filter.seed()).build_from_sorted_hashes(&hashes)
            && built.fingerprint_bits() == bits
        {
            *filter = built;
            return Ok(());
        }
    }
    insert(table, &hashes, false)
}
