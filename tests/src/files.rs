//! Taking stored files apart, by docs/format.md alone.

use std::ops::Range;

const CHECKSUM_LEN: usize = 8;
/// The end of a header of version 2.
const ENDING_LEN: usize = 16;
const BLOCKED: u8 = 7;
const SCALABLE: u8 = 9;

/// Where the body lies in a file whose header has its true length.
pub fn body(file: &[u8]) -> Range<usize> {
    u16::from_le_bytes([file[6], file[7]]).into()..file.len() - CHECKSUM_LEN
}

/// Makes the checksum right again: first those of a scalable filter's tables, as far as they can be found.
pub fn reseal(file: &mut [u8]) {
    let mut at = file.get(6).map_or(0, |&len| usize::from(len).max(1));
    while file.get(24) == Some(&SCALABLE)
        && let Some(body_len) = file.get(at + 8..at + 16)
        && let Ok(body_len) = u32::try_from(u64::from_le_bytes(body_len.try_into().unwrap()))
        && let Some(table) = file[at..].get_mut(..(body_len as usize).saturating_add(64))
    {
        seal(table);
        at += table.len();
    }
    seal(file);
}

fn seal(file: &mut [u8]) {
    if let Some((covered, checksum)) = file.split_last_chunk_mut::<CHECKSUM_LEN>() {
        *checksum = xxhash_rust::xxh3::xxh3_64(covered).to_le_bytes();
    }
}

/// The file that version 1 has for the same filter: with no flags and no ending.
pub fn as_version_1(file: &[u8]) -> Vec<u8> {
    let (mut old, end) = (file.to_vec(), body(file).start);
    if file[4] == 2 {
        let kept = if file[24] == BLOCKED { ENDING_LEN } else { 0 };
        old.splice(end - ENDING_LEN..end, vec![0; kept]);
        (old[4], old[6], old[26]) = (1, (end - ENDING_LEN + kept) as u8, 0);
        seal(&mut old);
    }
    old
}
