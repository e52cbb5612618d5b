//! Opening a database, and what the tests ask of it.

use rsqf_slatedb::{PointPolicy, PrefixPolicy, RangePolicy};
use slatedb::config::{FlushOptions, FlushType};
use slatedb::object_store::local::LocalFileSystem;
use slatedb::{Db, DbBuilder, DbIterator, FilterPolicy, PrefixExtractor, PrefixTarget, Settings};
use slatedb_common::metrics::{DefaultMetricsRecorder, MetricValue};
use std::sync::Arc;
use tempfile::TempDir;

pub type Policy = Arc<dyn FilterPolicy>;

pub fn point() -> Policy {
    Arc::new(PointPolicy::new(0.01).unwrap())
}

pub fn prefix(len: usize) -> Policy {
    Arc::new(PrefixPolicy::new(Arc::new(FirstBytes(len, format!("first{len}"))), 0.01).unwrap())
}

pub fn range(bits_per_key: f64) -> Policy {
    Arc::new(RangePolicy::new(bits_per_key).unwrap())
}

/// An extractor of this many bytes, and its name.
pub struct FirstBytes(pub usize, pub String);

impl PrefixExtractor for FirstBytes {
    fn name(&self) -> &str {
        &self.1
    }

    fn prefix_len(&self, target: &PrefixTarget) -> Option<usize> {
        let (PrefixTarget::Point(text) | PrefixTarget::Prefix(text)) = target;
        (text.len() >= self.0).then_some(self.0)
    }
}

/// Every file gets a filter, and stays as it was flushed.
pub fn settings() -> Settings {
    Settings {
        min_filter_keys: 0,
        l0_max_ssts: 64,
        l0_max_ssts_per_key: 64,
        compactor_options: None,
        garbage_collector_options: None,
        ..Settings::default()
    }
}

/// A directory, and the metrics of the databases that are opened on it.
pub struct Site {
    directory: TempDir,
    metrics: Arc<DefaultMetricsRecorder>,
}

impl Site {
    pub fn new() -> Self {
        Site {
            directory: TempDir::new().unwrap(),
            metrics: Arc::new(DefaultMetricsRecorder::new()),
        }
    }

    pub fn builder(&mut self, settings: Settings) -> DbBuilder<&'static str> {
        self.metrics = Arc::new(DefaultMetricsRecorder::new());
        let store = LocalFileSystem::new_with_prefix(self.directory.path()).unwrap();
        Db::builder("db", Arc::new(store))
            .with_settings(settings)
            .with_metrics_recorder(self.metrics.clone())
    }

    /// The sum of the latest database's counters that have this name and label.
    pub fn count(&self, name: &str, (label, value): (&str, &str)) -> u64 {
        let snapshot = self.metrics.snapshot();
        let mut metrics = snapshot.by_name(name);
        metrics.retain(|metric| metric.labels.iter().any(|(l, v)| l == label && v == value));
        assert!(!metrics.is_empty(), "SlateDB has no {name} with {label} = {value}");
        let counts = metrics.iter().map(|metric| match metric.value {
            MetricValue::Counter(count) => count,
            _ => panic!("{name} is not a counter"),
        });
        counts.sum()
    }
}

/// Writes the memtable out as one file.
pub async fn flush(db: &Db) {
    db.flush_with_options(FlushOptions { flush_type: FlushType::MemTable }).await.unwrap();
}

pub async fn rows(scan: Result<DbIterator, slatedb::Error>) -> Vec<(Vec<u8>, Vec<u8>)> {
    let (mut scan, mut rows) = (scan.unwrap(), Vec::new());
    while let Some(row) = scan.next().await.unwrap() {
        rows.push((row.key.to_vec(), row.value.to_vec()));
    }
    rows
}
