//! Writes, deletes, compacts and reopens a database, and compares its reads with a `BTreeMap`'s.

use crate::engine::{Policy, Site, flush, point, prefix, range, rows, settings};
use fastrand::Rng;
use slatedb::config::{CompactionWorkerOptions, CompactorOptions};
use slatedb::db_stats::{FILTER_KIND_LABEL, SST_FILTER_NEGATIVE_COUNT};
use slatedb::{Db, Filter, FilterBuilder, FilterPolicy, Settings, WriteBatch};
use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::ops::RangeBounds;
use std::sync::Arc;
use std::time::Duration;

const PREFIX_LEN: usize = 4;

/// Few enough keys that they are often written again, or are each other's prefixes.
fn random_key(random: &mut Rng) -> Vec<u8> {
    const LETTERS: [u8; 8] = [0, 1, b'/', b'a', b'b', 0x80, 0xfe, 0xff];
    (0..random.usize(1..=8)).map(|_| LETTERS[random.usize(..8)]).collect()
}

struct Model {
    map: BTreeMap<Vec<u8>, Vec<u8>>,
    /// Every key that was ever put, the deleted ones too.
    written: Vec<Vec<u8>>,
    random: Rng,
}

impl Model {
    fn new() -> Self {
        Model { map: BTreeMap::new(), written: Vec::new(), random: Rng::with_seed(1) }
    }

    /// As often a key that was written as any other.
    fn some_key(&mut self) -> Vec<u8> {
        let written = self.random.choice(&self.written).filter(|_| self.random.bool());
        written.cloned().unwrap_or_else(|| random_key(&mut self.random))
    }

    async fn write_files(&mut self, db: &Db, files: usize) {
        for _ in 0..files {
            let mut batch = WriteBatch::new();
            for _ in 0..400 {
                let (key, value) = (self.some_key(), self.random.u64(..).to_string().into_bytes());
                if self.random.u8(..4) == 0 {
                    batch.delete(&key);
                    self.map.remove(&key);
                } else {
                    batch.put(&key, &value);
                    self.written.push(key.clone());
                    self.map.insert(key, value);
                }
            }
            db.write(batch).await.unwrap();
            flush(db).await;
        }
    }

    fn rows(&self, wanted: impl Fn(&Vec<u8>) -> bool) -> Vec<(Vec<u8>, Vec<u8>)> {
        let rows = self.map.iter().filter(|(key, _)| wanted(key));
        rows.map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    async fn compare(&mut self, db: &Db) {
        assert_eq!(rows(db.scan(..).await).await, self.rows(|_| true));
        for round in 0..100 {
            let key = self.some_key();
            let found = db.get(&key).await.unwrap();
            assert_eq!(found.as_deref(), self.map.get(&key).map(Vec::as_slice), "get {key:?}");

            // Two ends with a common start make a short range, often with a key just at one end.
            let stem = &key[..key.len().min(self.random.usize(2..=6))];
            let mut ends = [key[stem.len()..].to_vec(), random_key(&mut self.random)];
            ends.sort();
            let whole = ends.each_ref().map(|end| [stem, end].concat());
            let closed = ends[0] == ends[1];
            let bounds = |[low, high]: [Vec<u8>; 2]| match round % 4 {
                1 if !closed => (Included(low), Excluded(high)),
                2 if !closed => (Excluded(low), Included(high)),
                3 if !closed => (Excluded(low), Excluded(high)),
                _ => (Included(low), Included(high)),
            };
            let (within, range) = (bounds(ends), bounds(whole));
            let expected = self.rows(|key| range.contains(key));
            assert_eq!(rows(db.scan(range.clone()).await).await, expected, "scan {range:?}");
            assert_eq!(rows(db.scan_prefix(stem, within).await).await, expected, "in {range:?}");
            let expected = self.rows(|key| key.starts_with(stem));
            assert_eq!(rows(db.scan_prefix(stem, ..).await).await, expected, "prefix {stem:?}");

            if round % 25 == 0 {
                for range in [(Unbounded, range.1), (range.0, Unbounded)] {
                    let expected = self.rows(|key| range.contains(key));
                    assert_eq!(rows(db.scan(range.clone()).await).await, expected, "{range:?}");
                }
            }
        }
    }
}

fn compacting() -> Settings {
    let soon = Duration::from_millis(20);
    let worker = CompactionWorkerOptions {
        compactions_poll_interval: soon,
        min_filter_keys: 0,
        ..Default::default()
    };
    let compactor = CompactorOptions {
        poll_interval: soon,
        commit_compacted_interval: soon,
        worker: Some(worker),
        ..Default::default()
    };
    Settings { manifest_poll_interval: soon, compactor_options: Some(compactor), ..settings() }
}

async fn wait_for_compaction(db: &Db) {
    let compacted = async {
        while !db.manifest().l0().is_empty() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(120), compacted).await.expect("no compaction");
}

/// `skipping` are the kinds of query for which the policies must have skipped some file.
async fn agrees_with_a_map(policies: Vec<Policy>, skipping: &[&str]) {
    let (mut site, mut model) = (Site::new(), Model::new());
    let open = async |site: &mut Site, settings| {
        site.builder(settings).with_filter_policies(policies.clone()).build().await.unwrap()
    };
    let check = async |model: &mut Model, site: &Site, db: Db| {
        model.compare(&db).await;
        for kind in skipping {
            assert!(site.count(SST_FILTER_NEGATIVE_COUNT, (FILTER_KIND_LABEL, kind)) > 0, "{kind}");
        }
        db.close().await.unwrap();
    };

    let db = open(&mut site, settings()).await;
    model.write_files(&db, 5).await;
    check(&mut model, &site, db).await;

    // Only the compactor's filters are left to skip anything.
    let db = open(&mut site, compacting()).await;
    wait_for_compaction(&db).await;
    check(&mut model, &site, db).await;

    // The new files have tombstones for compacted keys.
    let db = open(&mut site, settings()).await;
    model.write_files(&db, 2).await;
    db.close().await.unwrap();
    let db = open(&mut site, settings()).await;
    assert_eq!((db.manifest().l0().len(), db.manifest().compacted().len()), (2, 1));
    check(&mut model, &site, db).await;
}

#[tokio::test]
async fn point_policy_agrees_with_a_map() {
    agrees_with_a_map(vec![point()], &["point"]).await;
}

#[tokio::test]
async fn prefix_policy_agrees_with_a_map() {
    agrees_with_a_map(vec![prefix(PREFIX_LEN)], &["point", "prefix"]).await;
}

#[tokio::test]
async fn range_policy_agrees_with_a_map() {
    agrees_with_a_map(vec![range(16.0)], &["point", "range"]).await;
}

#[tokio::test]
async fn all_policies_together_agree_with_a_map() {
    let policies = vec![point(), prefix(PREFIX_LEN), range(10.0)];
    agrees_with_a_map(policies, &["point", "prefix", "range"]).await;
}

/// A policy that flips a bit of each filter on its way in.
struct Damaging(Policy);

impl FilterPolicy for Damaging {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn builder(&self) -> Box<dyn FilterBuilder> {
        self.0.builder()
    }

    fn decode(&self, data: &[u8]) -> Arc<dyn Filter> {
        let mut data = data.to_vec();
        let middle = data.len() / 2;
        data[middle] ^= 1;
        self.0.decode(&data)
    }

    fn estimate_size(&self, keys: usize) -> usize {
        self.0.estimate_size(keys)
    }

    fn supports_range_queries(&self) -> bool {
        self.0.supports_range_queries()
    }
}

#[tokio::test]
async fn damaged_filters_and_those_of_other_policies_skip_nothing() {
    let (mut site, mut model) = (Site::new(), Model::new());
    let db = site.builder(settings()).build().await.unwrap();
    model.write_files(&db, 2).await;
    db.close().await.unwrap();

    let policies = [point(), prefix(PREFIX_LEN), range(16.0)];
    let damaging = policies.map(|policy| Arc::new(Damaging(policy)) as Policy).to_vec();
    let builder = site.builder(settings()).with_db_cache_disabled();
    let db = builder.with_filter_policies(damaging).build().await.unwrap();
    model.write_files(&db, 2).await;
    model.compare(&db).await;
    for kind in ["point", "prefix", "range"] {
        assert_eq!(site.count(SST_FILTER_NEGATIVE_COUNT, (FILTER_KIND_LABEL, kind)), 0, "{kind}");
    }
    db.close().await.unwrap();
}
