//! The second reference: the quotient filter of Bender et al. (2012), with three bits a slot.
//!
//! It shares no code with the kernel, and must agree with it on which slot holds what. Like the
//! kernel it does not wrap round, but runs on past the last home slot.

use rsqf::Rsqf;

/// One slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slot {
    /// What it holds.
    pub remainder: u64,
    /// Some fingerprint has its home here. This bit stays when the rest moves.
    pub occupied: bool,
    /// It is not the first of its run.
    pub continuation: bool,
    /// It is not in its home slot.
    pub shifted: bool,
}

impl Slot {
    fn is_empty(self) -> bool {
        !(self.occupied || self.continuation || self.shifted)
    }
}

/// The table, which is empty from the end of the vector on.
#[derive(Default)]
pub struct Classic(Vec<Slot>);

impl Classic {
    /// The slot at `index`.
    pub fn slot(&self, index: usize) -> Slot {
        self.0.get(index).copied().unwrap_or_default()
    }

    /// Goes back to the start of the cluster, then forward one run for each occupied bit.
    fn run_start(&self, quotient: usize) -> usize {
        let cluster = (0..=quotient).rfind(|&i| !self.slot(i).shifted).expect("slot 0 is at home");
        let mut start = cluster;
        for _ in (cluster..quotient).filter(|&home| self.slot(home).occupied) {
            start = self.run_end(start);
        }
        start
    }

    fn run_end(&self, start: usize) -> usize {
        (start + 1..).find(|&i| !self.slot(i).continuation).expect("the table ends")
    }

    fn run(&self, quotient: usize) -> std::ops::Range<usize> {
        let start = self.run_start(quotient);
        start..if self.slot(quotient).occupied { self.run_end(start) } else { start }
    }

    /// Whether the fingerprint is stored.
    pub fn contains(&self, quotient: usize, remainder: u64) -> bool {
        self.run(quotient).any(|i| self.slot(i).remainder == remainder)
    }

    /// Adds a copy of the fingerprint.
    pub fn insert(&mut self, quotient: usize, remainder: u64) {
        let run = self.run(quotient);
        let at = run.clone().find(|&i| self.slot(i).remainder >= remainder).unwrap_or(run.end);
        let empty = (at..).find(|&i| self.slot(i).is_empty()).expect("the table ends");
        self.0.resize(self.0.len().max(empty + 1), Slot::default());
        for i in (at..empty).rev() {
            self.0[i + 1] = Slot { occupied: self.0[i + 1].occupied, shifted: true, ..self.0[i] };
        }
        let (continuation, shifted) = (at != run.start, at != quotient);
        self.0[at] = Slot { remainder, continuation, shifted, ..self.0[at] };
        if at < run.end {
            self.0[at + 1].continuation = true;
        }
        self.0[quotient].occupied = true;
    }

    /// The same slots as the body of a file: all the metadata, then all the remainders.
    fn body(&self, home_slots: usize, remainder_bits: usize) -> Vec<u8> {
        let slots = self.0.len().max(home_slots).next_multiple_of(64);
        let ends_run = |i: usize| !self.slot(i).is_empty() && !self.slot(i + 1).continuation;
        let (mut bits, mut open) = (Vec::new(), 0);
        for block in (0..slots).step_by(64).map(|first| first..first + 64) {
            bits.extend(block.clone().map(ends_run));
            bits.extend(block.clone().map(|i| self.slot(i).occupied));
            bits.extend((0..8).map(|bit| open.min(255) >> bit & 1 == 1));
            for i in block {
                open = open + usize::from(self.slot(i).occupied) - usize::from(ends_run(i));
            }
        }
        for i in 0..slots {
            bits.extend((0..remainder_bits).map(|bit| self.slot(i).remainder >> bit & 1 == 1));
        }
        let byte = |bits: &[bool]| bits.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit));
        bits.chunks(8).map(byte).collect()
    }
}

/// Panics unless `filter` has every bit where a classic filter of `hashes` has it.
pub fn assert_same_slots(filter: &Rsqf, hashes: impl IntoIterator<Item = u64>) {
    let (dropped, width) = (64 - filter.fingerprint_bits(), filter.as_view().remainder_bits());
    let mut classic = Classic::default();
    for hash in hashes {
        let product = u128::from(hash >> dropped << dropped) * filter.as_view().slots() as u128;
        classic.insert((product >> 64) as usize, product as u64 >> (64 - width));
    }
    let (file, expected) =
        (filter.to_bytes(), classic.body(filter.as_view().slots(), width as usize));
    assert!(file[crate::files::body(&file)] == expected, "{filter:?} differs from the classic");
}
