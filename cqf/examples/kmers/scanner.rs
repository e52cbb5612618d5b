//! Letters into canonical k-mers, at two bits a base.

/// The bases in the order of their codes, so that k-mers compare as their text does, and the
/// complement of code `c` is `3 - c`.
pub const BASES: [u8; 4] = *b"ACGT";

/// Finds k-mers by rolling both strands along the sequence, with no branch on the base.
pub struct Scanner {
    k: u32,
    /// For each byte: its code, its complement at the top of a k-mer, and all ones if it is a base.
    codes: [u8; 256],
    complements: [u64; 256],
    is_base: [u32; 256],
    kmers: Vec<u64>,
}

impl Scanner {
    /// A scanner for `k` from 1 to 32.
    pub fn new(k: u32) -> Self {
        let (mut codes, mut complements, mut is_base) = ([0; 256], [0; 256], [0; 256]);
        for (code, base) in (0..).zip(BASES) {
            for letter in [base, base.to_ascii_lowercase()].map(usize::from) {
                codes[letter] = code;
                complements[letter] = u64::from(3 - code) << (2 * k - 2);
                is_base[letter] = u32::MAX;
            }
        }
        Scanner { k, codes, complements, is_base, kmers: Vec::new() }
    }

    /// For each `k` bases in a row, the smaller of that k-mer and its reverse complement.
    pub fn kmers(&mut self, letters: &[u8]) -> &[u64] {
        self.kmers.resize(letters.len(), 0);
        let (k, kmers) = (self.k, &mut self.kmers[..]);
        let mask = u64::MAX >> (64 - 2 * k);
        let (mut forward, mut reverse, mut bases_in_a_row, mut len) = (0, 0, 0, 0);
        for letter in letters.iter().map(|&letter| usize::from(letter)) {
            forward = (forward << 2) + u64::from(self.codes[letter]);
            reverse = (reverse >> 2) | self.complements[letter];
            bases_in_a_row = (bases_in_a_row + 1) & self.is_base[letter];
            // Always written, and kept only if it is whole.
            kmers[len] = reverse.min(forward & mask);
            len += usize::from(bases_in_a_row >= k);
        }
        &kmers[..len]
    }
}
