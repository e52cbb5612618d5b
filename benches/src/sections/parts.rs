//! Workers' parts, merged into a set that has no capacity, beside inserting their keys.

use crate::keys;
use crate::report::{Ratio, Report};
use crate::timing::{race, time};
use rsqf::ScalableRsqfSet;

const PARTS: usize = 1000;
const PART_LEN: usize = 60_000;
const LEN: usize = PARTS * PART_LEN;

pub(super) fn run(report: &mut Report) {
    let (empty, keys) = (ScalableRsqfSet::new(0.01).unwrap(), keys::hashes(0..LEN));
    let part = |keys: &[u64]| {
        let mut part = empty.empty_like().unwrap();
        part.insert_many(keys).unwrap();
        part
    };
    let parts: Vec<_> = keys.chunks(PART_LEN).map(part).collect();
    let (mut merged, mut inserted) = (empty.clone(), empty.clone());
    let [merge, insert] = race(
        2,
        [
            &mut || {
                merged.clear();
                time(LEN, || parts.iter().for_each(|part| merged.merge(part).unwrap()))
            },
            &mut || {
                inserted.clear();
                let insert = |keys| _ = inserted.insert_many(keys).unwrap();
                time(LEN, || keys.chunks(PART_LEN).for_each(insert))
            },
        ],
    );
    assert!(keys.iter().step_by(7).all(|key| merged.contains(key)), "keys were lost");
    report.duels("1,000 parts of 60,000 keys into a ScalableRsqfSet at 1%");
    report.versus("Merge one by one", merge, ("insert_many of their keys", insert), Ratio::Time);

    let absent = keys::absent(1 << 22, &mut fastrand::Rng::with_seed(12));
    let bits = |bytes: usize| 8.0 * bytes as f64 / LEN as f64;
    report.table("What that gives", &["Set", "Measured rate", "Bits a key"]);
    for (name, set) in [("Merged", &merged), ("Inserted", &inserted)] {
        let found = absent.iter().filter(|&key| set.contains(key)).count();
        let rate = format!("{:.3}%", 100.0 * found as f64 / absent.len() as f64);
        report.row(&[name, &rate, &format!("{:.1}", bits(set.memory_bytes()))]);
    }
    let in_parts = bits(parts.iter().map(ScalableRsqfSet::memory_bytes).sum());
    report.line(format_args!("\nA part takes {in_parts:.1} bits a key."));
}
