//! Each primitive of each back end, the portable one included, against one that goes bit by bit.
//!
//! Windows differ in length between back ends, so that is how they are shown to be twins.

use rsqf_arch::{
    AtomicLine, Cpu, Isa, LOOKUP_WINDOW, Line, MAX_STRIDE, Portable, Words, dispatch, low_bits,
};

/// Raw arguments, which each check brings into its primitive's stated range.
#[derive(arbitrary::Arbitrary, Clone, Debug)]
#[allow(missing_docs)]
pub struct Arguments {
    pub words: [u64; 2],
    pub rank: u8,
    pub byte: u8,
    pub from: u16,
    pub len: u16,
    pub width: u8,
    pub window: [u8; MAX_STRIDE],
}

fn mask(len: usize, test: impl Fn(usize) -> bool) -> u64 {
    (0..len).fold(0, |mask, i| mask | u64::from(test(i)) << i)
}

fn bit(bytes: &[u8], index: u32) -> bool {
    bytes[index as usize / 8] >> (index % 8) & 1 == 1
}

/// `window` with each of its bits in `from..to` replaced.
fn with_bits(window: &[u8], from: u32, to: u32, new: impl Fn(u32) -> bool) -> Vec<u8> {
    let at = |i| if (from..to).contains(&i) { new(i) } else { bit(window, i) };
    (0..window.len()).map(|byte| mask(8, |i| at((8 * byte + i) as u32)) as u8).collect()
}

impl Arguments {
    /// Checks every primitive on every back end that this CPU has.
    pub fn check(&self) {
        for token in Isa::ALL.into_iter().filter_map(Isa::detect) {
            dispatch!(token, |cpu| {
                self.select(cpu, token.isa());
                self.compare(cpu, token.isa());
                self.balance(cpu, token.isa());
                self.insert(cpu, token.isa());
                self.insert_byte(cpu, token.isa());
                self.arithmetic(cpu.words(), token.isa());
                self.remove(cpu, token.isa());
                self.line(cpu, token.isa());
            });
        }
    }

    /// On the heap and no longer than it must be, so that AddressSanitizer sees an overrun.
    fn window<C: Cpu>(&self, _: C) -> Vec<u8> {
        self.window[..C::STRIDE].to_vec()
    }

    fn width(&self) -> u32 {
        1 + u32::from(self.width) % 63
    }

    /// Mostly within the window, and now and then far past it.
    fn len(&self) -> u32 {
        u32::from(if self.len >> 12 == 15 { self.len % (1 << 14) } else { self.len % 600 })
    }

    fn select(&self, cpu: impl Cpu, isa: Isa) {
        let ([a, b], rank) = (self.words, u32::from(self.rank % 64));
        for word in [a, a & b, a | b] {
            let expected =
                (0..64).map(|i| word & 1 << i).filter(|&bit| bit != 0).nth(rank as usize);
            assert_eq!(cpu.select_bit(word, rank), expected.unwrap_or(0), "{isa:?}");
            let like = cpu.select_bit(word, (b & low_bits(rank)).count_ones()) * (b >> rank & 1);
            assert_eq!(cpu.select_like(word, b, 1 << rank), like, "{isa:?}");
        }
    }

    fn compare<C: Cpu>(&self, cpu: C, isa: Isa) {
        let window = self.window(cpu);
        let bytes = self.window[..=LOOKUP_WINDOW].to_vec();
        let rising = mask(LOOKUP_WINDOW, |i| bytes[i] < bytes[i + 1]);
        assert_eq!(cpu.rising_bytes(&bytes), rising, "{isa:?}");
        let [bytes, indices] = [self.words[0], self.words[1] & 0x0707_0707_0707_0707];
        let picked = indices.to_le_bytes().map(|index| (bytes >> (8 * index)) as u8);
        assert_eq!(cpu.pick_bytes(bytes, indices).to_le_bytes(), picked, "{isa:?}");
        for value in [self.byte, window[usize::from(self.rank) % C::STRIDE]] {
            let equal = mask(LOOKUP_WINDOW, |i| window[i] == value);
            assert_eq!(cpu.equal_bytes(&window[..LOOKUP_WINDOW], value), equal, "{isa:?}");
            let lesser = mask(C::STRIDE, |i| window[i] < value);
            assert_eq!(cpu.lesser_bytes(&window, value), lesser, "{isa:?}");
        }
    }

    fn balance<C: Cpu>(&self, cpu: C, isa: Isa) {
        let [opens, closes] = self.words;
        let below = |word: u64, j: usize| (word & low_bits(j as u32)).count_ones();
        for open in [self.rank % 4, self.rank % 128].map(u32::from) {
            let balanced = |len| mask(len, |j| open + below(opens, j) == below(closes, j));
            assert_eq!(cpu.balanced_stride(opens, closes, open), balanced(C::STRIDE), "{isa:?}");
            // No valid table closes a run that is not open.
            if open <= 64 && open + below(opens, 32) >= below(closes, 32) {
                assert_eq!(cpu.balanced(opens, closes, open), balanced(64), "{isa:?}");
            }
        }
    }

    fn insert<C: Cpu>(&self, cpu: C, isa: Isa) {
        let (width, value) = (self.width(), self.words[0] & low_bits(self.width()));
        let from = u32::from(self.from) % (8 * C::STRIDE as u32 - width + 1);
        for (from, to) in [(from, from + width + self.len()), (0, 1 + self.len() % 64)] {
            let (old, mut window) = (self.window(cpu), self.window(cpu));
            cpu.insert_bits(&mut window, from, to, width, value);
            let moved = |i| match i < from + width {
                true => value >> (i - from) & 1 == 1,
                false => bit(&old, i - width),
            };
            assert_eq!(window, with_bits(&old, from, to, moved), "{isa:?} {from} {to} {width}");
        }
    }

    fn insert_byte<C: Cpu>(&self, cpu: C, isa: Isa) {
        let len = 1 + usize::from(self.len) % C::STRIDE;
        let (at, mut window) = (usize::from(self.from) % len, self.window(cpu));
        let mut expected = window.clone();
        expected.remove(len - 1);
        expected.insert(at, self.byte);
        cpu.insert_byte(&mut window, at as u32, len as u32, self.byte);
        assert_eq!(window, expected, "{isa:?} {at} {len}");
    }

    fn line(&self, cpu: impl Cpu, isa: Isa) {
        let (old, shared) = (self.window, AtomicLine::default());
        shared.store(cpu, &old);
        cpu.prefetch_to_write(&shared);
        assert!(shared.load(cpu) == old && shared.load(Portable) == old, "{isa:?}");
        assert_eq!(shared.word(9).to_le_bytes(), old[8..16], "{isa:?}");
        for value in [self.byte, old[usize::from(self.rank) % 64]] {
            assert_eq!(cpu.equal_in_line(&old, value), mask(64, |i| old[i] == value), "{isa:?}");
            let any = cpu.any_equal([&old[3..], &old[30..]], value);
            assert_eq!(any, old[3..62].contains(&value), "{isa:?}");
            assert_eq!(cpu.lesser_in_line(&old, value), mask(64, |i| old[i] < value), "{isa:?}");
        }
        let after = |change: &dyn Fn(&mut Line)| {
            let mut line = Box::new(old);
            change(&mut line);
            line.to_vec()
        };
        let at = usize::from(self.from % 64);
        let opened = [&old[..at], &[self.byte], &old[at..63]].concat();
        assert_eq!(after(&|line| cpu.open_byte(line, at as u32, self.byte)), opened, "{isa:?}");
        let closed = [&old[..at], &old[at + 1..], &[0]].concat();
        assert_eq!(after(&|line| cpu.close_byte(line, at as u32)), closed, "{isa:?} {at}");

        let (width, value) = (self.width(), self.words[0] & low_bits(self.width()));
        let from = u32::from(self.from) % (513 - width);
        let opened = with_bits(&old, from, 512, |i| match i < from + width {
            true => value >> (i - from) & 1 == 1,
            false => bit(&old, i - width),
        });
        let name = format!("{isa:?} {from} {width}");
        assert_eq!(after(&|line| cpu.open_bits(line, from, width, value)), opened, "{name}");
        let to = (448 + self.len() % 65).max(from + width);
        let closed = with_bits(&old, from, 512, |i| i + width < to && bit(&old, i + width));
        assert_eq!(after(&|line| cpu.close_bits(line, from, to, width)), closed, "{name} {to}");
    }

    fn arithmetic<V: Words>(&self, zero: V, isa: Isa) {
        let left: Vec<u64> =
            self.window.as_chunks().0.iter().map(|&w| u64::from_le_bytes(w)).collect();
        let pairs: Vec<_> =
            left.iter().zip(0..).map(|(&a, i)| [a, self.words[i % 2] >> i]).collect();
        let [a, b] = zero.load_pairs(&pairs[..V::LEN]);
        let small = b & zero.splat(63);
        let check = |name: &str, words: V, expected: fn(u64, u64) -> u64| {
            let mut stored = vec![0; V::LEN];
            words.store(&mut stored);
            let expected: Vec<_> = pairs[..V::LEN].iter().map(|&[a, b]| expected(a, b)).collect();
            assert_eq!(stored, expected, "{isa:?} {name}");
        };
        check("load", zero.load(&left[..V::LEN]) + zero, |a, _| a);
        check("add", a + b, u64::wrapping_add);
        check("subtract", a - b, u64::wrapping_sub);
        check("multiply", a * b, u64::wrapping_mul);
        check("logic", a & !b | b & !a, |a, b| a ^ b);
        check("shift up", a << small, |a, b| a << (b % 64));
        check("shift down", a >> small, |a, b| a >> (b % 64));
        check("count", a.count_ones(), |a, _| a.count_ones().into());
        check("choose", a.if_below(b, a, !b), |a, b| if a < b { a } else { !b });
        let (index, top) = (a.select(small), zero.splat(63));
        check("select", index.if_below(top, index, top), |a, b| {
            (0..63).filter(|i| a >> i & 1 == 1).nth(b as usize % 64).unwrap_or(63)
        });
    }

    fn remove<C: Cpu>(&self, cpu: C, isa: Isa) {
        let (width, from) = (self.width(), u32::from(self.from % 64));
        let to = from + 1 + self.len();
        let above = self.words[1] & low_bits(to.saturating_sub(8 * C::STRIDE as u32));
        let (old, mut window) = (self.window(cpu), self.window(cpu));
        cpu.remove_bits(&mut window, from, to, width, above);
        let longer = [&old[..], &above.to_le_bytes()].concat();
        let moved = |i| i + width < to && bit(&longer, i + width);
        assert_eq!(window, with_bits(&old, from, to, moved), "{isa:?} {from} {to} {width}");
    }
}
