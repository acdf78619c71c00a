//! Short-lived records, of which strangers can cause any number.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use mcpassay_protocol::oauth::sha256;

/// A map of bounded size whose entries lapse. Keys are kept as digests, so their length does not count and a
/// look-up leaks nothing about a secret one.
#[derive(Debug)]
pub(super) struct Expiring<V> {
    capacity: usize,
    entries: Mutex<Entries<V>>,
}

#[derive(Debug)]
struct Entries<V> {
    by_key: HashMap<String, (Instant, V)>,
    by_deadline: BTreeSet<(Instant, String)>,
}

impl<V: Clone> Expiring<V> {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, entries: Mutex::new(Entries { by_key: HashMap::new(), by_deadline: BTreeSet::new() }) }
    }

    /// When the map is full, the entry nearest its end makes room.
    pub fn insert(&self, key: &str, value: V, lifetime: Duration) {
        let (key, mut entries) = (sha256(key), self.live());
        entries.remove(&key);
        if entries.by_key.len() >= self.capacity {
            entries.remove_first();
        }
        entries.add(key, value, lifetime);
    }

    /// Inserts only a new key, and only while there is room: a record of what was used must not forget.
    pub fn insert_new(&self, key: &str, value: V, lifetime: Duration) -> bool {
        let (key, mut entries) = (sha256(key), self.live());
        let fits = entries.by_key.len() < self.capacity && !entries.by_key.contains_key(&key);
        if fits {
            entries.add(key, value, lifetime);
        }
        fits
    }

    pub fn get(&self, key: &str) -> Option<V> {
        self.live().by_key.get(&sha256(key)).map(|(_, value)| value.clone())
    }

    pub fn take(&self, key: &str) -> Option<V> {
        self.live().remove(&sha256(key))
    }

    fn live(&self) -> MutexGuard<'_, Entries<V>> {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Instant::now();
        while entries.by_deadline.first().is_some_and(|(deadline, _)| *deadline <= now) {
            entries.remove_first();
        }
        entries
    }
}

impl<V> Entries<V> {
    fn add(&mut self, key: String, value: V, lifetime: Duration) {
        let deadline = Instant::now() + lifetime;
        self.by_deadline.insert((deadline, key.clone()));
        self.by_key.insert(key, (deadline, value));
    }

    fn remove(&mut self, key: &str) -> Option<V> {
        let (key, (deadline, value)) = self.by_key.remove_entry(key)?;
        self.by_deadline.remove(&(deadline, key));
        Some(value)
    }

    fn remove_first(&mut self) {
        if let Some((_, key)) = self.by_deadline.pop_first() {
            self.by_key.remove(&key);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    #[test]
    fn a_full_map_evicts_for_insert_but_not_for_insert_new() {
        let map = Expiring::new(2);
        map.insert("soon", 1, HOUR);
        map.insert("late", 2, 2 * HOUR);
        assert!(!map.insert_new("refused", 3, HOUR));
        map.insert("new", 4, HOUR);
        assert_eq!(["soon", "late", "refused", "new"].map(|key| map.get(key)), [None, Some(2), None, Some(4)]);
    }

    #[test]
    fn a_lapsed_entry_is_gone_and_frees_its_place() {
        let map = Expiring::new(1);
        map.insert("key", 1, Duration::ZERO);
        assert!(map.insert_new("key", 2, HOUR));
        assert_eq!((map.take("key"), map.take("key")), (Some(2), None));
    }
}
