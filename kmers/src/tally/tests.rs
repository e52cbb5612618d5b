//! With far fewer pages than `--memory` allows, so that a small input goes to disk many times.

use super::*;
use std::collections::BTreeMap;

#[test]
fn counts_are_the_same_however_often_they_spill() {
    let order = KeyOrder::new(62, 0).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    // They fall in two shards. Some are seen once, and some thousands of times.
    let mut key = || {
        let rank = random.u64(..1 << 20) >> random.u8(..20);
        let hash = rank.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (SHARD_BITS - 1) << 2 >> 2 << 2;
        order.key(cqf::KeyHash::assume_uniform(hash))
    };
    let keys = Vec::from_iter((0..1_500_000).map(|_| key()));
    let mut plain = BTreeMap::new();
    for &key in &keys {
        *plain.entry(order.hash(key).unwrap().to_bits()).or_insert(0) += 1;
    }
    let spill = Spill::in_folder(std::env::temp_dir());
    for (pages, large_counts, min_count) in
        [(20, 99, 1), (20, 99, 3), (5000, 999, 2), (1 << 20, 0, 1), (1 << 20, 999, 2)]
    {
        let tally = Tally::new(&Sizes { threads: 2, pages, large_counts }, &spill);
        let chunks = Mutex::new(keys.chunks(5000));
        threads::on_each(2, || {
            let mut feeder = tally.feeder(order);
            while let Some(keys) = { lock(&chunks).next() } {
                feeder.add(keys)?;
            }
            feeder.finish()
        })
        .unwrap();
        let has_spilled = tally.shards.iter().any(|shard| !lock(&shard.counts).spilled.is_empty());
        assert_eq!(has_spilled, pages < 1 << 20 || large_counts == 0);
        let settled = tally.settle(min_count, 2).unwrap();
        let expected = plain.iter().map(|(&hash, &n)| (hash, n)).filter(|it| it.1 >= min_count);
        assert!(settled.pieces().flatten().eq(expected), "{pages} pages");
        assert_eq!(settled.distinct, plain.len() as u64);
    }
}
