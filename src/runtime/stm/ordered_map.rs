//! An ordered map: a B+ tree, each of whose nodes and values is a variable.

use super::{Abort, Shared, Stm, Transaction, Value};
use std::borrow::Borrow;
use std::ops::{Bound, RangeBounds};

/// A node with more children or entries is split.
const WIDEST: usize = 16;

/// A map whose keys are in order. A clone is another handle to the same map.
///
/// Replacing a value conflicts only over that key. Adding or removing a key conflicts with those that lie near it, and so
/// with any range scan that it falls into.
#[derive(Clone)]
pub struct OrderedMap<K, V> {
    root: Shared<Node<K, V>>,
}

#[derive(Clone)]
enum Node<K, V> {
    Leaf(Vec<(K, Shared<V>)>),
    /// Each key is the least that the child after it may hold. There is at least one child.
    Inner(Vec<K>, Vec<Shared<Node<K, V>>>),
}

/// What a change has left for the parent to do.
enum Reshaping<K, V> {
    None,
    /// The node's upper half, and the least key that it may hold.
    Split(K, Shared<Node<K, V>>),
    Emptied,
}

fn child_for<K: Borrow<Q>, Q: Ord + ?Sized>(keys: &[K], key: &Q) -> usize {
    keys.partition_point(|least| least.borrow() <= key)
}

fn search<K: Borrow<Q>, V, Q: Ord + ?Sized>(entries: &[(K, V)], key: &Q) -> Result<usize, usize> {
    entries.binary_search_by(|entry| entry.0.borrow().cmp(key))
}

impl<K: Value + Ord, V: Value> OrderedMap<K, V> {
    /// An empty map for [`atomically`](super::atomically).
    pub fn new() -> Self {
        Self::new_in(Stm::usual())
    }

    /// The same for the transactions of `stm`.
    pub fn new_in(stm: &Stm) -> Self {
        Self { root: stm.shared(Node::Leaf(Vec::new())) }
    }

    /// A clone of the key's value.
    pub fn get<Q: Ord + ?Sized>(&self, t: &mut Transaction<'_, '_>, key: &Q) -> Result<Option<V>, Abort>
    where
        K: Borrow<Q>,
    {
        Self::get_under(&self.root, t, key)
    }

    fn get_under<Q: Ord + ?Sized>(
        node: &Shared<Node<K, V>>,
        t: &mut Transaction<'_, '_>,
        key: &Q,
    ) -> Result<Option<V>, Abort>
    where
        K: Borrow<Q>,
    {
        t.inspect(node, |t, node| match node {
            Node::Leaf(entries) => search(entries, key).ok().map(|at| t.read(&entries[at].1)).transpose(),
            Node::Inner(keys, children) => Self::get_under(&children[child_for(keys, key)], t, key),
        })
    }

    /// Gives the key a value, and returns the one that it had.
    pub fn insert(&self, t: &mut Transaction<'_, '_>, key: K, value: V) -> Result<Option<V>, Abort> {
        self.change(t, &key, |t, entries| match search(entries, &key) {
            Ok(at) => {
                let old = t.read(&entries[at].1)?;
                t.write(&entries[at].1, value).map(|()| (Some(old), None))
            }
            Err(at) => {
                Ok((None, Some([&entries[..at], &[(key.clone(), t.shared(value))], &entries[at..]].concat())))
            }
        })
    }

    /// Takes the key out, and returns its value.
    pub fn remove<Q: Ord + ?Sized>(&self, t: &mut Transaction<'_, '_>, key: &Q) -> Result<Option<V>, Abort>
    where
        K: Borrow<Q>,
    {
        self.change(t, key, |t, entries| match search(entries, key) {
            Ok(at) => {
                Ok((Some(t.read(&entries[at].1)?), Some([&entries[..at], &entries[at + 1..]].concat())))
            }
            Err(_) => Ok((None, None)),
        })
    }

    /// The keys in `range` with their values, in order.
    pub fn range(
        &self,
        t: &mut Transaction<'_, '_>,
        range: impl RangeBounds<K>,
    ) -> Result<Vec<(K, V)>, Abort> {
        self.first_in(t, range, usize::MAX)
    }

    /// The first `most` of them. What lies beyond those is not read, and so causes no conflict.
    pub fn first_in(
        &self,
        t: &mut Transaction<'_, '_>,
        range: impl RangeBounds<K>,
        most: usize,
    ) -> Result<Vec<(K, V)>, Abort> {
        let mut found = Vec::new();
        Self::scan(&self.root, t, &range, most, &mut found).map(|()| found)
    }

    fn scan(
        node: &Shared<Node<K, V>>,
        t: &mut Transaction<'_, '_>,
        range: &impl RangeBounds<K>,
        most: usize,
        found: &mut Vec<(K, V)>,
    ) -> Result<(), Abort> {
        if found.len() == most {
            return Ok(());
        }
        t.inspect(node, |t, node| match node {
            Node::Leaf(entries) => {
                let mut wanted =
                    entries.iter().filter(|entry| range.contains(&entry.0)).take(most - found.len());
                wanted
                    .try_for_each(|(key, value)| t.read(value).map(|value| found.push((key.clone(), value))))
            }
            Node::Inner(keys, children) => {
                let child = |bound, unbounded| match bound {
                    Bound::Included(key) | Bound::Excluded(key) => child_for::<K, K>(keys, key),
                    Bound::Unbounded => unbounded,
                };
                (child(range.start_bound(), 0)..=child(range.end_bound(), keys.len()))
                    .try_for_each(|at| Self::scan(&children[at], t, range, most, found))
            }
        })
    }

    /// `edit` is given the leaf for `key`. It returns the old value, and the leaf's new entries if they are others.
    fn change<Q: Ord + ?Sized>(
        &self,
        t: &mut Transaction<'_, '_>,
        key: &Q,
        edit: impl FnOnce(&mut Transaction<'_, '_>, &[(K, Shared<V>)]) -> Edited<K, V>,
    ) -> Result<Option<V>, Abort>
    where
        K: Borrow<Q>,
    {
        let (old, reshaping) = Self::change_under(&self.root, t, key, edit)?;
        match reshaping {
            Reshaping::None => {}
            Reshaping::Emptied => t.write(&self.root, Node::Leaf(Vec::new()))?,
            Reshaping::Split(least, upper) => {
                let lower = t.read(&self.root).map(|lower| t.shared(lower))?;
                t.write(&self.root, Node::Inner(vec![least], vec![lower, upper]))?;
            }
        }
        Ok(old)
    }

    /// Nodes are never merged, only removed once they are empty. That keeps a removal's writes few.
    fn change_under<Q: Ord + ?Sized>(
        variable: &Shared<Node<K, V>>,
        t: &mut Transaction<'_, '_>,
        key: &Q,
        edit: impl FnOnce(&mut Transaction<'_, '_>, &[(K, Shared<V>)]) -> Edited<K, V>,
    ) -> Result<(Option<V>, Reshaping<K, V>), Abort>
    where
        K: Borrow<Q>,
    {
        let (old, changed) = t.inspect(variable, |t, node| match node {
            Node::Leaf(entries) => edit(t, entries).map(|(old, entries)| (old, entries.map(Node::Leaf))),
            Node::Inner(keys, children) => {
                let at = child_for(keys, key);
                let (old, reshaping) = Self::change_under(&children[at], t, key, edit)?;
                let changed = match reshaping {
                    Reshaping::None => None,
                    Reshaping::Split(least, upper) => Some(Node::Inner(
                        [&keys[..at], &[least], &keys[at..]].concat(),
                        [&children[..=at], &[upper], &children[at + 1..]].concat(),
                    )),
                    Reshaping::Emptied => Some(Node::Inner(
                        [&keys[..at.saturating_sub(1)], &keys[at.max(1).min(keys.len())..]].concat(),
                        [&children[..at], &children[at + 1..]].concat(),
                    )),
                };
                Ok((old, changed))
            }
        })?;
        let Some(mut node) = changed else { return Ok((old, Reshaping::None)) };
        let reshaping = match &mut node {
            Node::Leaf(entries) if entries.is_empty() => Reshaping::Emptied,
            Node::Inner(_, children) if children.is_empty() => Reshaping::Emptied,
            Node::Leaf(entries) if entries.len() > WIDEST => Reshaping::Split(
                entries[WIDEST / 2].0.clone(),
                t.shared(Node::Leaf(entries.split_off(WIDEST / 2))),
            ),
            Node::Inner(keys, children) if children.len() > WIDEST => {
                let upper = Node::Inner(keys.split_off(WIDEST / 2), children.split_off(WIDEST / 2));
                Reshaping::Split(keys.remove(WIDEST / 2 - 1), t.shared(upper))
            }
            _ => Reshaping::None,
        };
        t.write(variable, node).map(|()| (old, reshaping))
    }
}

type Edited<K, V> = Result<(Option<V>, Option<Vec<(K, Shared<V>)>>), Abort>;

impl<K: Value + Ord, V: Value> Default for OrderedMap<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K, V> std::fmt::Debug for OrderedMap<K, V> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("OrderedMap").finish_non_exhaustive()
    }
}
