//! Stored filters: damaged, foreign, streamed and read in place.

use crate::support::assert_says;
use cqf::{Cqf, ExactCqf};
use rsqf::{Error, Rsqf};
use rsqf_tests::damage::try_file;
use rsqf_tests::files::{body, reseal};
use rsqf_tests::filter::{Filter, Type};
use rsqf_tests::keys::Random;
use rsqf_tests::program::{Route, Shape};
use std::io::{self, ErrorKind, Read};

/// Three blocks with counters and a tail, and places that no fingerprint has.
fn small(of: Type) -> Box<dyn Filter> {
    let (mut filter, mut random) =
        (of.start(Shape::new(192, if of.is_scalable() { 8 } else { 7 }, false)), Random(7));
    (0..100).for_each(|i| _ = filter.add_one(random.word(), 1 + i % 7 / 5 * i).unwrap());
    (0..5).for_each(|i| _ = filter.add_one(!(i << 50), 1).unwrap());
    filter
}

#[track_caller]
fn assert_refused(of: Type, file: &[u8], words: &[&str]) {
    Route::ALL.into_iter().for_each(|route| assert_says(of.load(file, route), words));
    assert!(try_file(of, file).is_none());
}

#[test]
fn a_file_cut_at_any_length_is_refused() {
    for of in Type::ALL {
        let file = small(of).bytes();
        (0..file.len()).for_each(|len| assert_refused(of, &file[..len], &["truncated"]));
        let longer = [&file[..], &[0]].concat();
        assert_says(of.load(&longer, Route::Slice), &["trailing"]);
        assert_says(of.view(&longer, false), &["trailing"]);
    }
}

#[test]
fn a_flipped_bit_in_any_byte_is_refused() {
    flip_bits(7);
}

#[test]
#[ignore = "slow: opens each file thousands of times"]
fn every_flipped_bit_is_refused() {
    flip_bits(1);
}

fn flip_bits(step: usize) {
    for of in Type::ALL {
        let file = small(of).bytes();
        for bit in (0..8 * file.len()).step_by(step) {
            let mut flipped = file.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert!(try_file(of, &flipped).is_none(), "bit {bit}");
            // With the checksum made right, it is refused or else a sound filter.
            reseal(&mut flipped);
            try_file(of, &flipped).inspect(|sound| assert_eq!(sound.check(), Ok(())));
        }
    }
}

#[test]
fn a_body_of_one_byte_value_is_refused() {
    for of in Type::ALL {
        for byte in [0xff, 0x55, 0x01, 0] {
            let mut file = small(of).bytes();
            let table = body(&file);
            file[table].fill(byte);
            assert_says(of.load(&file, Route::Slice), &["checksum"]);
            assert_refused(of, &file, &["restore or rebuild"]);
            reseal(&mut file);
            assert_refused(of, &file, &["corrupt"]);
        }
    }
}

#[test]
fn a_header_that_claims_a_huge_table_is_refused_before_allocating() {
    for of in [Type::Rsqf, Type::Cqf, Type::ExactCqf] {
        // Consistent in itself: 2^29 slots of 8 bits, and a body to match.
        let mut file = small(of).bytes();
        file[8..16].copy_from_slice(&((1u64 << 23) * (17 + 64)).to_le_bytes());
        file[28] = 29 + 8;
        file[32..38].copy_from_slice(&(1u64 << 29).to_le_bytes()[..6]);
        reseal(&mut file);
        let used = allocation_counter::measure(|| assert_refused(of, &file, &["truncated"]));
        assert!(used.bytes_max < 200_000, "{used:?}");
    }
}

#[test]
fn what_this_release_does_not_know_is_named() {
    for of in Type::ALL {
        let edits = [
            (0, b'X', "not an rsqf filter"),
            (4, 3, "format version 3"),
            (6, 200, "header length 200"),
            (24, 99, "kind of filter 99"),
            (25, 99, "hash 99"),
            (26, 4, "flags 4"),
            (if of.is_scalable() { 56 + 29 } else { 29 }, 1, "reserved"),
        ];
        for (offset, byte, cause) in edits {
            let mut file = small(of).bytes();
            file[offset] = byte;
            reseal(&mut file);
            assert_refused(of, &file, &[cause]);
        }
    }
}

#[test]
fn another_kind_of_file_says_what_opens_it() {
    assert_refused(Type::Rsqf, &small(Type::Cqf).bytes(), &["open it with Cqf"]);
    assert_refused(Type::Cqf, &small(Type::ExactCqf).bytes(), &["open it with ExactCqf"]);
    assert_refused(Type::ExactCqf, &small(Type::Rsqf).bytes(), &["open it with Rsqf"]);
    assert_refused(
        Type::Cqf,
        &small(Type::BlockedRsqfSet).bytes(),
        &["open it with BlockedRsqfSet"],
    );
}

#[test]
fn a_view_works_at_any_address_and_allocates_nothing() {
    for of in Type::ALL {
        for filter in [small(of), of.start(Shape::new(64, 8, true))] {
            for offset in 0..64 {
                let shifted = [vec![0; offset], filter.bytes()].concat();
                let view = of.view(&shifted[offset..], true).unwrap();
                assert_eq!(view.entries(), filter.entries());
                let probes = filter.entries().into_iter().map(|entry| entry.0).chain([0, !0]);
                probes.for_each(|hash| assert_eq!(view.count_one(hash), filter.count_one(hash)));
            }
            let file = filter.bytes();
            // One allocation is the test's own box. A scalable filter lists its tables in another.
            let lists = u64::from(of.is_scalable() && filter.facts().keys > 0);
            assert_eq!(
                allocation_counter::measure(|| drop(of.view(&file, true))).count_total,
                1 + lists
            );
        }
    }
}

/// Gives three bytes at a time, and is interrupted before each.
struct Trickle<'a>(&'a [u8], bool);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1 = !self.1;
        if self.1 { Err(ErrorKind::Interrupted.into()) } else { (&mut self.0).take(3).read(buffer) }
    }
}

#[test]
fn filters_follow_each_other_in_one_stream() {
    let all = (small(Type::Rsqf), small(Type::Cqf), small(Type::ExactCqf));
    let bytes = [all.0.streamed(), all.1.streamed(), all.2.streamed(), b"rest".to_vec()].concat();
    let mut input = Trickle(&bytes, false);
    assert!(Rsqf::read_from(&mut input).unwrap().equals(&*all.0));
    assert!(Cqf::read_from(&mut input).unwrap().equals(&*all.1));
    assert!(ExactCqf::read_from(&mut input).unwrap().equals(&*all.2));
    assert_eq!(input.0, b"rest");
}

#[test]
fn a_stream_keeps_the_kind_of_its_error() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(ErrorKind::ConnectionReset.into())
        }
    }
    let filter = Rsqf::from_keys(0..100, 0.01).unwrap();
    let start = &filter.to_bytes()[..100];
    assert_eq!(
        Rsqf::read_from(start.chain(Broken)).unwrap_err().kind(),
        ErrorKind::ConnectionReset
    );
    let cut = Rsqf::read_from(start).unwrap_err();
    assert_eq!(cut.kind(), ErrorKind::UnexpectedEof);
    assert!(matches!(cut.downcast(), Ok(Error::WrongLength { found: 100, .. })));
    assert_eq!(filter.write_to(&mut [0; 100][..]).unwrap_err().kind(), ErrorKind::WriteZero);
}

#[test]
fn streaming_makes_no_second_copy() {
    let filter = Rsqf::from_keys(0..1_000_000, 0.01).unwrap();
    assert_eq!(allocation_counter::measure(|| filter.write_to(io::sink()).unwrap()).bytes_max, 0);
    let file = filter.to_bytes();
    let read =
        allocation_counter::measure(|| assert_eq!(Rsqf::read_from(&file[..]).unwrap(), filter));
    assert!(read.bytes_max as usize <= file.len() + file.len() / 10, "{read:?}");
}
