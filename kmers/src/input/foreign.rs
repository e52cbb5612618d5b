//! Telling users what they have given in place of DNA or RNA in FASTA or FASTQ.

use anyhow::{Result, bail, ensure};

/// Refuses other formats by their first bytes.
pub fn check_start(start: &[u8]) -> Result<()> {
    let line = start.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let format = match line {
        [b'K', b'M', b'R', b'S', ..] => bail!("a table or an index, and not FASTA or FASTQ"),
        [b'B', b'A', b'M', 1, ..] => "BAM",
        [b'C', b'R', b'A', b'M', ..] => "CRAM",
        [b'@', _, _, b'\t', ..]
            if [b"HD", b"SQ", b"RG", b"PG", b"CO"].iter().any(|tag| line[1..3] == **tag) =>
        {
            "SAM"
        }
        [b'>' | b'@', ..] => return Ok(()),
        // With no header, the first line has the eleven fields of an alignment.
        _ if line.iter().filter(|&&byte| byte == b'\t').count() >= 10 => "SAM",
        _ => return Ok(()),
    };
    bail!("this looks like {format}, and not FASTA or FASTQ; convert it with `samtools fastq`")
}

/// Whether it is a letter, or a mark for a gap or a stop.
pub fn is_in_sequence(byte: &u8) -> bool {
    byte.is_ascii_alphabetic() || b"-.*".contains(byte)
}

/// Takes the spaces out of a sequence, and refuses one that is damaged or is a protein.
pub fn clean(sequence: &mut Vec<u8>) -> Result<()> {
    // A fold, unlike a search, is compiled to vector instructions.
    let is_usual =
        |byte: u8| b"ACGTN".iter().fold(false, |any, &base| any | (byte & !0x20 == base));
    if sequence.iter().fold(true, |all, &byte| all & is_usual(byte)) {
        return Ok(());
    }
    sequence.retain(|byte| !byte.is_ascii_whitespace());
    // The parser takes any line for a sequence, so this is what catches damage, or a header glued to the
    // end of one.
    if let Some(byte) = sequence.iter().find(|byte| !is_in_sequence(byte)) {
        bail!("'{}' cannot be part of a sequence", byte.escape_ascii());
    }
    // These are no code for a base, and a third of a typical protein.
    let is_amino = |byte: &&u8| matches!(**byte & !0x20, b'E' | b'F' | b'I' | b'L' | b'P' | b'Q');
    let amino = sequence.iter().filter(is_amino).count();
    let letters = sequence.iter().filter(|byte| byte.is_ascii_alphabetic()).count();
    ensure!(amino < 2 || amino < letters / 10, "this looks like protein, and not DNA or RNA");
    Ok(())
}
