//! A hash map.

use super::{Abort, Shared, Stm, Transaction, Value};
use smallvec::SmallVec;
use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash, RandomState};

const FIRST_BUCKETS: usize = 64;
/// Adding to a bucket of this length makes the table grow, if half of its buckets are in use.
const LONGEST_BUCKET: usize = 2;

/// A hash map that grows. A clone is another handle to the same map.
///
/// Each value is a variable of its own, so reading or replacing a key's value conflicts with nothing that is done to another
/// key, even while the map grows. Adding a key, removing one and finding one absent also use its bucket, which on average it
/// shares with less than one other key.
#[derive(Clone)]
pub struct Map<K, V> {
    /// Its length is a power of two.
    table: Shared<Vec<Bucket<K, V>>>,
    hasher: RandomState,
}

/// The first entries lie in the bucket's own box, which saves a lookup one cache miss.
type Bucket<K, V> = Shared<SmallVec<[Entry<K, V>; 2]>>;

#[derive(Clone)]
struct Entry<K, V> {
    hash: u64,
    key: K,
    /// Adding the entry and removing it both count as writes of it.
    value: Shared<V>,
}

fn bucket_of<B>(table: &[B], hash: u64) -> &B {
    &table[hash as usize & (table.len() - 1)]
}

impl<K, V> Entry<K, V> {
    fn is<Q: Eq + ?Sized>(&self, hash: u64, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.hash == hash && self.key.borrow() == key
    }
}

impl<K: Value + Hash + Eq, V: Value> Map<K, V> {
    /// An empty map for [`atomically`](super::atomically).
    pub fn new() -> Self {
        Self::new_in(Stm::usual())
    }

    /// The same for the transactions of `stm`.
    pub fn new_in(stm: &Stm) -> Self {
        Self {
            table: stm.shared((0..FIRST_BUCKETS).map(|_| stm.shared(SmallVec::new())).collect()),
            hasher: RandomState::new(),
        }
    }

    /// A clone of the key's value.
    #[inline]
    pub fn get<Q: Hash + Eq + ?Sized>(&self, t: &mut Transaction<'_, '_>, key: &Q) -> Result<Option<V>, Abort>
    where
        K: Borrow<Q>,
    {
        self.with_value(t, self.hasher.hash_one(key), key, |t, value| t.read(value))
    }

    /// Whether the key has a value.
    pub fn contains_key<Q: Hash + Eq + ?Sized>(
        &self,
        t: &mut Transaction<'_, '_>,
        key: &Q,
    ) -> Result<bool, Abort>
    where
        K: Borrow<Q>,
    {
        Ok(self.with_value(t, self.hasher.hash_one(key), key, |_, _| Ok(()))?.is_some())
    }

    /// Gives the key a value, and returns the one that it had.
    #[inline]
    pub fn insert(&self, t: &mut Transaction<'_, '_>, key: K, value: V) -> Result<Option<V>, Abort> {
        let (hash, mut value) = (self.hasher.hash_one(&key), Some(value));
        let old = self.with_value(t, hash, &key, |t, variable| {
            let old = t.read(variable)?;
            value.take().map_or(Ok(()), |value| t.write(variable, value)).map(|()| old)
        })?;
        value.map_or(Ok(()), |value| self.add(t, Entry { hash, key, value: t.shared(value) })).map(|()| old)
    }

    /// Takes the key out, and returns its value.
    pub fn remove<Q: Hash + Eq + ?Sized>(
        &self,
        t: &mut Transaction<'_, '_>,
        key: &Q,
    ) -> Result<Option<V>, Abort>
    where
        K: Borrow<Q>,
    {
        let hash = self.hasher.hash_one(key);
        let old = self.with_value(t, hash, key, |t, value| t.touch(value).and_then(|()| t.read(value)))?;
        if old.is_some() {
            t.inspect(&self.table, |t, table| {
                t.update(bucket_of(table, hash), |entries| {
                    entries.into_iter().filter(|entry| !entry.is(hash, key)).collect()
                })
            })?;
        }
        Ok(old)
    }

    /// How many keys it has. No count is kept, since every insertion would conflict over it, so this reads every bucket.
    pub fn len(&self, t: &mut Transaction<'_, '_>) -> Result<usize, Abort> {
        t.inspect(&self.table, |t, table| {
            table.iter().map(|bucket| t.inspect(bucket, |_, entries| Ok(entries.len()))).sum()
        })
    }

    /// Whether it has no key.
    pub fn is_empty(&self, t: &mut Transaction<'_, '_>) -> Result<bool, Abort> {
        self.len(t).map(|len| len == 0)
    }

    /// Every key with its value, in no order.
    pub fn entries(&self, t: &mut Transaction<'_, '_>) -> Result<Vec<(K, V)>, Abort> {
        self.all(t)?.into_iter().map(|entry| Ok((entry.key, t.read(&entry.value)?))).collect()
    }

    fn all(&self, t: &mut Transaction<'_, '_>) -> Result<Vec<Entry<K, V>>, Abort> {
        let mut all = Vec::new();
        t.inspect(&self.table, |t, table| {
            table.iter().try_for_each(|bucket| t.read(bucket).map(|entries| all.extend(entries)))
        })?;
        Ok(all)
    }

    /// Calls `work` on the key's variable, if it has one.
    ///
    /// The way to it is first taken untracked. If that way still stands after a tracked read of the variable, the entry is
    /// in the map at this transaction's moment: whoever added it or removes it has to write the variable too. Our own
    /// removal may be missing from a table that another has grown since, so a key that we have touched is looked for tracked.
    #[inline(always)]
    fn with_value<Q: Eq + ?Sized, R>(
        &self,
        t: &mut Transaction<'_, '_>,
        hash: u64,
        key: &Q,
        work: impl FnOnce(&mut Transaction<'_, '_>, &Shared<V>) -> Result<R, Abort>,
    ) -> Result<Option<R>, Abort>
    where
        K: Borrow<Q>,
    {
        let mut work = Some(work);
        let untracked = t.peek(&self.table, |t, table| {
            let bucket = bucket_of(table, hash);
            t.peek(bucket, |t, entries| {
                let Some(entry) = entries.iter().find(|entry| entry.is(hash, key)) else { return Ok(None) };
                t.inspect(&entry.value, |_, _| Ok(()))?;
                let stands = t.peek(bucket, |_, now| std::ptr::eq(now, entries))
                    && t.peek(&self.table, |_, now| std::ptr::eq(now, table))
                    && !t.has_touched(&entry.value);
                work.take_if(|_| stands).map(|work| work(t, &entry.value)).transpose()
            })
        })?;
        let Some(work) = work else { return Ok(untracked) };
        t.inspect(&self.table, |t, table| {
            t.inspect(bucket_of(table, hash), |t, entries| {
                entries
                    .iter()
                    .find(|entry| entry.is(hash, key))
                    .map(|entry| work(t, &entry.value))
                    .transpose()
            })
        })
    }

    fn add(&self, t: &mut Transaction<'_, '_>, entry: Entry<K, V>) -> Result<(), Abort> {
        t.touch(&entry.value)?;
        let grows_from = t.inspect(&self.table, |t, table| {
            let bucket = bucket_of(table, entry.hash);
            let mut entries = t.read(bucket)?;
            let is_long = entries.len() >= LONGEST_BUCKET;
            entries.push(entry);
            t.write(bucket, entries).map(|()| is_long.then_some(table.len()))
        })?;
        grows_from.map_or(Ok(()), |buckets| self.grow(t, buckets))
    }

    #[cold]
    fn grow(&self, t: &mut Transaction<'_, '_>, buckets: usize) -> Result<(), Abort> {
        // In a large table some bucket is long by chance, so a sample of the others decides.
        if t.peek(&self.table, |t, table| {
            table[..FIRST_BUCKETS].iter().filter(|bucket| t.peek(bucket, |_, it| !it.is_empty())).count()
        }) < FIRST_BUCKETS / 2
        {
            return Ok(());
        }
        let all = self.all(t)?;
        let mut table = vec![SmallVec::new(); (2 * all.len()).next_power_of_two().max(2 * buckets)];
        let mask = table.len() - 1;
        all.into_iter().for_each(|entry| table[entry.hash as usize & mask].push(entry));
        let table = table.into_iter().map(|entries| t.shared(entries)).collect();
        t.write(&self.table, table)
    }
}

impl<K: Value + Hash + Eq, V: Value> Default for Map<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K, V> std::fmt::Debug for Map<K, V> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Map").finish_non_exhaustive()
    }
}
