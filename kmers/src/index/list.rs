//! A stored list of byte strings: their number, where each ends, and then all their bytes.

use crate::memory::reserve;
use anyhow::Result;

/// Appends a list.
pub fn write<'a>(
    strings: impl ExactSizeIterator<Item = &'a [u8]> + Clone,
    out: &mut Vec<u8>,
) -> Result<()> {
    reserve(out, 8 + strings.clone().map(|string| 8 + string.len()).sum::<usize>())?;
    out.extend((strings.len() as u64).to_le_bytes());
    let mut end = 0;
    for string in strings.clone() {
        end += string.len() as u64;
        out.extend(end.to_le_bytes());
    }
    strings.for_each(|string| out.extend_from_slice(string));
    Ok(())
}

/// A list, read in place. Wherever it is damaged, the answer is `None`.
pub struct List<'a> {
    ends: &'a [[u8; 8]],
    bytes: &'a [u8],
}

fn size(bytes: &[u8; 8]) -> Option<usize> {
    u64::from_le_bytes(*bytes).try_into().ok()
}

impl<'a> List<'a> {
    /// Takes a list off the start of `bytes`.
    pub fn take(bytes: &mut &'a [u8]) -> Option<Self> {
        let len = size(bytes.split_off(..8)?.first_chunk()?)?;
        let ends = bytes.split_off(..len.checked_mul(8)?)?.as_chunks().0;
        Some(List { ends, bytes: bytes.split_off(..ends.last().map_or(Some(0), size)?)? })
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, number: usize) -> Option<&'a [u8]> {
        let end = size(self.ends.get(number)?)?;
        self.bytes.get(self.ends[..number].last().map_or(Some(0), size)?..end)
    }
}
