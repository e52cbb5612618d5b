//! `ExactCqf`'s mixer, written again, so that tests can aim a key at any slot.

const FACTORS: [u64; 2] = [0xbf58_476d_1ce4_e5b9, 0x94d0_49bb_1331_11eb];
const INVERSES: [u64; 2] = [0x96de_1b17_3f11_9089, 0x3196_42b2_d24d_8ec3];

/// The mixer for keys of `bits` bits.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Mixer {
    pub bits: u32,
    pub seed: u64,
}

impl Mixer {
    fn cut(self, value: u64) -> u64 {
        value << (64 - self.bits) >> (64 - self.bits)
    }

    fn rounds(self, value: u64, [first, second]: [u64; 2]) -> u64 {
        let fold = |value| self.cut(value) ^ self.cut(value) >> self.bits.div_ceil(2);
        fold(fold(fold(value).wrapping_mul(first)).wrapping_mul(second))
    }

    /// The fingerprint of `key`, in the top bits of a hash.
    pub fn hash(self, key: u64) -> u64 {
        self.rounds(key ^ self.seed, FACTORS) << (64 - self.bits)
    }

    /// The key whose fingerprint `hash` starts with.
    pub fn key(self, hash: u64) -> u64 {
        self.cut(self.rounds(hash >> (64 - self.bits), [INVERSES[1], INVERSES[0]]) ^ self.seed)
    }
}
