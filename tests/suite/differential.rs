//! Every back end against the references.

use crate::support::{decoded, for_all};
use arbitrary::Unstructured;
use proptest::collection::vec;
use proptest::prelude::*;
use rsqf_tests::classic::{Classic, Slot};
use rsqf_tests::damage::{Damage, Reach};
use rsqf_tests::filter::Kind;
use rsqf_tests::interpreter::run;
use rsqf_tests::keys::{Keys, Len, Random, Source, Spot};
use rsqf_tests::primitives::Arguments;
use rsqf_tests::program::{Amount, Op, Program, Shape, Via, WholeOp};
use std::{cell::RefCell, collections::BTreeSet};

fn programs() -> impl Strategy<Value = Program> {
    let steps = vec(decoded::<Op, 32>(), 0..24);
    (decoded::<Shape, 8>(), steps).prop_map(|(shape, ops)| Program { shape, ops })
}

#[test]
fn membership() {
    for_all(1, programs(), |program| run(Kind::Membership, &program));
}

#[test]
fn counting() {
    for_all(1, programs(), |program| run(Kind::Counting, &program));
}

#[test]
fn exact() {
    for_all(1, programs(), |program| run(Kind::Exact, &program));
}

/// Fills a table to 95%, then removes and adds again at that load, by each kind of call.
fn churn(source: Source, seed: u16) -> Vec<Op> {
    let keys = |source, len, n: u16| Keys { source, len, seed: seed.wrapping_add(n) };
    vec![
        Op::InsertBatch(keys(source, Len::HalfFill, 0), Via::Hashes),
        Op::Insert(keys(source, Len::Fill, 1)),
        Op::Look(keys(Source::Anywhere, Len::Many(80), 2), Via::Hashes),
        Op::Look(keys(Source::Neighbours, Len::Many(80), 3), Via::Keys),
        Op::Remove(keys(Source::Present, Len::Some(63), 4), Amount::One),
        Op::InsertBatch(keys(source, Len::Fill, 5), Via::Keys),
        Op::RemoveBatch(keys(Source::Present, Len::Many(60), 6), Via::Hashes),
        Op::Add(keys(Source::Present, Len::Some(40), 7), Amount::Few(seed as u8)),
        Op::InsertBatch(keys(Source::Present, Len::HalfFill, 8), Via::Hashes),
        Op::Whole(WholeOp::Resize(100, 0)),
    ]
}

#[test]
fn every_width_when_full() {
    for width in 2..=58 {
        let crowd = Source::Crowd([Spot::End, Spot::Start][width as usize % 2], 6, false);
        for (slots, source) in [(512, Source::Anywhere), (320, crowd)] {
            let program = Program {
                shape: Shape::new(slots, width, false),
                ops: churn(source, width as u16),
            };
            [Kind::Membership, Kind::Counting].into_iter().for_each(|kind| run(kind, &program));
        }
    }
}

#[test]
fn fast_widths_when_full() {
    let widths = prop::sample::select(&[7, 8, 9, 10, 13, 16][..]);
    let cases = (decoded::<Kind, 4>(), widths, 8..48usize, any::<u16>());
    for_all(1, cases, |(kind, width, blocks, seed)| {
        let shape = Shape::new(64 * blocks, width, false);
        run(kind, &Program { shape, ops: churn(Source::Anywhere, seed) });
    });
}

#[test]
fn primitives() {
    for_all(40, decoded::<Arguments, 96>(), |arguments| arguments.check());
}

#[test]
fn damaged_files() {
    let reached = RefCell::new(BTreeSet::new());
    let check = |damage: Damage| {
        reached.borrow_mut().insert((damage.kind as u8, damage.check()));
    };
    for_all(4, decoded::<Damage, 128>(), check);
    // A short run may miss an outcome, so more cases follow until it has had each.
    let mut more = (0..4096).map(|seed| Random(seed).words(16));
    for kind in [Kind::Membership, Kind::Counting, Kind::Exact] {
        for reach in [Reach::Refused, Reach::UnverifiedView, Reach::Loaded] {
            while !reached.borrow().contains(&(kind as u8, reach)) {
                let words = more.next().unwrap_or_else(|| panic!("no {kind:?} is {reach:?}"));
                let bytes: Vec<u8> = words.into_iter().flat_map(u64::to_le_bytes).collect();
                check(Unstructured::new(&bytes).arbitrary().unwrap());
            }
        }
    }
}

/// A textbook example, with 3-bit remainders: (2, 5), (2, 1) and (3, 4), in that order.
#[test]
fn the_classic_filter_follows_the_worked_trace() {
    let slot = |remainder, [occupied, continuation, shifted]: [u8; 3]| Slot {
        remainder,
        occupied: occupied == 1,
        continuation: continuation == 1,
        shifted: shifted == 1,
    };
    let empty = Slot::default();
    let trace = [
        ((2, 5), [slot(5, [1, 0, 0]), empty, empty]),
        ((2, 1), [slot(1, [1, 0, 0]), slot(5, [0, 1, 1]), empty]),
        ((3, 4), [slot(1, [1, 0, 0]), slot(5, [1, 1, 1]), slot(4, [0, 0, 1])]),
    ];
    let (mut classic, mut filter) = (Classic::default(), rsqf::Rsqf::with_slots(64, 3).unwrap());
    let hash = |quotient: usize, remainder: u64| (quotient as u64) << 58 | remainder << 55;
    let mut hashes = Vec::new();
    for ((quotient, remainder), [a, b, c]) in trace {
        classic.insert(quotient, remainder);
        let slots: [Slot; 8] = std::array::from_fn(|i| classic.slot(i));
        assert_eq!(slots, [empty, empty, a, b, c, empty, empty, empty]);

        hashes.push(hash(quotient, remainder));
        filter.insert_hash(hash(quotient, remainder)).unwrap();
        rsqf_tests::classic::assert_same_slots(&filter, hashes.iter().copied());
    }
    for (remainder, present) in [(1, true), (6, false)] {
        assert_eq!(classic.contains(2, remainder), present);
        assert_eq!(filter.contains_hash(hash(2, remainder)), present);
    }
}
