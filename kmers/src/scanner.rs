//! Letters into keys: two bits a base, or for a long k-mer the hash of its text.

use crate::Shape;
use std::hint::select_unpredictable as select;
use xxhash_rust::xxh3::xxh3_64;

/// The bases in the order of their codes, so that k-mers compare as their text does, and the
/// complement of code `c` is `3 - c`.
const BASES: [u8; 4] = *b"ACGT";
const NOT_A_BASE: u8 = 4;

/// The code of each byte.
const CODES: [u8; 256] = {
    let (mut codes, mut code) = ([NOT_A_BASE; 256], 0);
    while code < 5 {
        let (letter, value) = if code < 4 { (BASES[code], code as u8) } else { (b'U', 3) };
        codes[letter as usize] = value;
        codes[letter.to_ascii_lowercase() as usize] = value;
        code += 1;
    }
    codes
};

/// The four letters of each byte of a key.
const LETTERS: [[u8; 4]; 256] = {
    let (mut letters, mut i) = ([[0; 4]; 256], 0);
    while i < 1024 {
        letters[i / 4][i % 4] = BASES[(i / 4) >> (6 - 2 * (i % 4)) & 3];
        i += 1;
    }
    letters
};

pub fn is_base(letter: u8) -> bool {
    CODES[usize::from(letter)] != NOT_A_BASE
}

/// Appends the text of an exact key.
#[inline]
pub fn spell(k: u32, key: u64, text: &mut Vec<u8>) {
    let letters = (key << (64 - 2 * k)).to_be_bytes().map(|byte| LETTERS[usize::from(byte)]);
    // A copy of a fixed length needs no call.
    text.extend_from_slice(letters.as_flattened());
    text.truncate(text.len() - (32 - k as usize));
}

/// Finds the k-mers in chunks of letters.
pub struct Scanner {
    shape: Shape,
    keys: Vec<u64>,
    /// For long k-mers: the chunk in capitals and then its reverse complement, and where in that
    /// each k-mer starts.
    strands: Vec<u8>,
    starts: Vec<usize>,
}

impl Scanner {
    pub fn new(shape: Shape) -> Self {
        Scanner { shape, keys: Vec::new(), strands: Vec::new(), starts: Vec::new() }
    }

    /// The key of each `k` bases in a row. A canonical k-mer is the lesser of its two strands.
    pub fn scan(&mut self, letters: &[u8]) -> &[u64] {
        match (self.shape.is_exact(), self.shape.canonical) {
            (true, true) => self.roll::<true>(letters),
            (true, false) => self.roll::<false>(letters),
            (false, _) => self.hash(letters),
        }
        &self.keys
    }

    /// Appends the text of the latest scan's k-mer of this number.
    #[inline]
    pub fn spell(&self, number: usize, text: &mut Vec<u8>) {
        if self.shape.is_exact() {
            spell(self.shape.k, self.keys[number], text);
        } else {
            text.extend_from_slice(&self.strands[self.starts[number]..][..self.shape.k as usize]);
        }
    }

    /// Rolls both strands along the sequence, with no branch on the base.
    fn roll<const CANONICAL: bool>(&mut self, letters: &[u8]) {
        self.keys.resize(letters.len(), 0);
        let (k, keys) = (self.shape.k, &mut self.keys[..]);
        let mask = u64::MAX >> (64 - 2 * k);
        let complements = [3, 2, 1, 0].map(|code: u64| code << (2 * k - 2));
        let (mut forward, mut reverse, mut bases_in_a_row, mut len) = (0u64, 0, 0, 0);
        for &letter in letters {
            let code = CODES[usize::from(letter)];
            forward = forward << 2 | u64::from(code & 3);
            reverse = reverse >> 2 | complements[usize::from(code & 3)];
            bases_in_a_row = select(code == NOT_A_BASE, 0, bases_in_a_row + 1);
            // Always written, and kept only if it is whole.
            keys[len] = if CANONICAL { reverse.min(forward & mask) } else { forward & mask };
            len += usize::from(bases_in_a_row >= k);
        }
        self.keys.truncate(len);
    }

    fn hash(&mut self, letters: &[u8]) {
        let Scanner { shape, keys, strands, starts } = self;
        let codes = letters.iter().map(|&letter| usize::from(CODES[usize::from(letter)]));
        strands.clear();
        strands.extend(codes.clone().map(|code| b"ACGTN"[code]));
        strands.extend(codes.rev().map(|code| b"TGCAN"[code]));
        let (k, mut bases_in_a_row) = (shape.k as usize, 0);
        let kmer = |start: usize| &strands[start..start + k];
        starts.clear();
        for (last, &letter) in strands[..letters.len()].iter().enumerate() {
            bases_in_a_row = if letter == b'N' { 0 } else { bases_in_a_row + 1 };
            if bases_in_a_row >= k {
                let (forward, reverse) = (last + 1 - k, strands.len() - 1 - last);
                let flip = shape.canonical && kmer(reverse) < kmer(forward);
                starts.push(select(flip, reverse, forward));
            }
        }
        keys.clear();
        keys.extend(starts.iter().map(|&start| xxh3_64(kmer(start)) >> (64 - shape.key_bits)));
    }
}
