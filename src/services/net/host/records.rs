//! What lasts beside the world: accounts, time played, attacks and posts.
//!
//! An account is on the disk before anyone hears of it. The rest is marked dirty, for the backup writer.

use super::board::MessageBoard;
use super::journal::{self, FORMAT, Journal, Record};
use crate::engine::game::{Game, PersonKey};
use crate::engine::server::HostFiles;
use crate::error::Result;
use crate::limits;
use crate::runtime::primitives::lock;
use crate::services::net::protocol::{Attack, Bye, Cause, Channel, Post};
use crate::services::net::text;
use crate::services::net::text::{FIRST_GUEST, Text};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

const DAY_SECONDS: u64 = 86_400;
/// A hit joins an attack among the latest so many, if its victim has not seen that one yet.
const OPEN_ATTACKS: usize = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Account {
    pub key: u32,
    pub name: Text,
    /// Argon2id's, with its salt and costs.
    pub hash: String,
    pub is_admin: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Backups {
    pub accounts: usize,
    pub writes: u64,
    pub bytes: u64,
    pub last_write: Duration,
    pub problem: Option<String>,
}

pub struct Records {
    /// Held through a write, and taken before `table`, which never is.
    journal: Mutex<Option<Journal>>,
    table: Mutex<AccountTable>,
    backups: Mutex<Backups>,
}

#[derive(Default)]
struct AccountTable {
    members: BTreeMap<u32, Member>,
    /// By the name in lower case.
    keys: HashMap<String, u32>,
    last_key: u32,
    boards: [MessageBoard; 2],
    /// A key with an attack's number, or with none for its time.
    dirty: BTreeSet<(u32, Option<u64>)>,
    unwritten_posts: Vec<Record>,
}

struct Member {
    account: Account,
    day: u64,
    played: Duration,
    attacks: BTreeMap<u64, Attack>,
}

fn today() -> u64 {
    text::now() / DAY_SECONDS
}

impl Member {
    fn record(&self, number: Option<u64>) -> Option<Record> {
        let key = self.account.key;
        Some(match number {
            None => Record::Played { key, day: self.day, millis: self.played.as_millis() as u64 },
            Some(number) => Record::Attack { key, number, attack: self.attacks.get(&number)?.clone() },
        })
    }

    fn played_today(&self) -> Duration {
        if self.day == today() { self.played } else { Duration::ZERO }
    }

    fn keep(&mut self, number: u64, attack: Attack) {
        self.attacks.insert(number, attack);
        if self.attacks.len() > limits::ATTACKS {
            self.attacks.pop_first();
        }
    }
}

impl AccountTable {
    fn take(&mut self, record: Record) -> std::result::Result<(), String> {
        let unknown = |key| format!("no account before this line has the key {key}");
        match record {
            Record::Format(_) => {}
            Record::Account(account) => {
                let key = account.key;
                text::check_name(&account.name)?;
                if !(1..FIRST_GUEST).contains(&key)
                    || *self.keys.entry(account.name.to_lowercase()).or_insert(key) != key
                {
                    return Err("the account's key is out of range, or its name is another's".into());
                }
                self.last_key = self.last_key.max(key);
                let new = || Member {
                    account: account.clone(),
                    day: 0,
                    played: Duration::ZERO,
                    attacks: BTreeMap::new(),
                };
                self.members.entry(key).or_insert_with(new).account = account.clone();
            }
            Record::Played { key, day, millis } => {
                let member = self.members.get_mut(&key).ok_or_else(|| unknown(key))?;
                (member.day, member.played) = (day, Duration::from_millis(millis));
            }
            Record::Attack { key, number, attack } => {
                self.members.get_mut(&key).ok_or_else(|| unknown(key))?.keep(number, attack)
            }
            Record::Post { channel, post } => self.boards[channel as usize].add(post),
        }
        Ok(())
    }

    /// All the records, or those that are dirty. None is dirty afterwards.
    fn take_records(&mut self, all: bool) -> Vec<Record> {
        let (dirty, mut records) =
            (std::mem::take(&mut self.dirty), std::mem::take(&mut self.unwritten_posts));
        if all {
            return self.all_records();
        }
        records.extend(dirty.into_iter().filter_map(|(key, number)| self.members.get(&key)?.record(number)));
        records
    }

    fn all_records(&self) -> Vec<Record> {
        let mut records = vec![Record::Format(FORMAT)];
        for member in self.members.values() {
            records.push(Record::Account(member.account.clone()));
            let numbers = member.attacks.keys().copied().map(Some).chain([None]);
            records.extend(numbers.filter_map(|number| member.record(number)));
        }
        for (channel, board) in Channel::ALL.into_iter().zip(&self.boards) {
            records.extend(board.posts().map(|post| Record::Post { channel, post: post.clone() }));
        }
        records
    }
}

impl Records {
    /// No new account gets the key of anyone in `game`, even if the file has lost them.
    pub fn open(files: &HostFiles, game: &Game) -> Result<Self> {
        let keys =
            game.persons().iter().filter(|person| !text::is_guest(person.key)).map(|person| person.key.0);
        let mut table = AccountTable { last_key: keys.max().unwrap_or(0), ..AccountTable::default() };
        let text = files.accounts.as_deref().unwrap_or_default();
        journal::read(text, &files.folder.join(HostFiles::ACCOUNTS), |record| table.take(record))?;
        let backups = Backups { accounts: table.members.len(), ..Backups::default() }.into();
        Ok(Self { journal: None.into(), table: table.into(), backups })
    }

    /// Writes what is due to the present file, and then everything to this one, which takes its place.
    pub fn keep_in(&self, path: Option<PathBuf>) -> Result<()> {
        let flushed = self.flush();
        *lock(&self.journal) = path.map(Journal::new);
        self.flush().and(flushed)
    }

    /// As the file would be if it were written now.
    pub fn text(&self) -> String {
        journal::lines(&lock(&self.table).all_records())
    }

    pub fn flush(&self) -> Result<()> {
        self.write(None)
    }

    /// Writes what is dirty, and this account. It takes effect only if that succeeds.
    fn write(&self, account: Option<Account>) -> Result<()> {
        let (mut journal, began) = (lock(&self.journal), Instant::now());
        let mut records = lock(&self.table).take_records(journal.as_ref().is_some_and(Journal::wants_all));
        records.extend(account.clone().map(Record::Account));
        if let Some(journal) = journal.as_mut().filter(|_| !records.is_empty()) {
            let (written, mut backups) = (journal.write(&records), lock(&self.backups));
            backups.problem = written.as_ref().err().map(ToString::to_string);
            written?;
            (backups.writes, backups.bytes, backups.last_write) =
                (backups.writes + 1, journal.bytes, began.elapsed());
        }
        if let Some(account) = account {
            let mut table = lock(&self.table);
            table.take(Record::Account(account)).map_err(crate::error::Error::failed)?;
            lock(&self.backups).accounts = table.members.len();
        }
        Ok(())
    }

    /// Whoever calls has the turn to hash, and in it has found the name free.
    pub fn register(&self, name: &Text, hash: String) -> std::result::Result<PersonKey, Bye> {
        let mut table = lock(&self.table);
        if table.members.len() >= limits::ACCOUNTS || table.last_key + 1 >= FIRST_GUEST {
            return Err(Cause::Full.because("the server has no room for another account"));
        }
        let key = table.last_key + 1;
        table.last_key = key;
        drop(table);
        self.write(Some(Account { key, name: name.clone(), hash, is_admin: false }))
            .map_err(|_| Cause::Disk)?;
        Ok(PersonKey(key))
    }

    pub fn make_admin(&self, key: PersonKey) -> Result<()> {
        self.write(self.look_at(key, |member| Account { is_admin: true, ..member.account.clone() }))
    }

    pub fn set_password(&self, key: PersonKey, hash: String) -> Result<()> {
        self.write(self.look_at(key, |member| Account { hash, ..member.account.clone() }))
    }

    fn look_at<R>(&self, key: PersonKey, look: impl FnOnce(&Member) -> R) -> Option<R> {
        lock(&self.table).members.get(&key.0).map(look)
    }

    pub fn account_named(&self, name: &str) -> Option<Account> {
        let key = *lock(&self.table).keys.get(&name.to_ascii_lowercase())?;
        self.look_at(PersonKey(key), |member| member.account.clone())
    }

    pub fn names(&self) -> HashMap<PersonKey, Text> {
        lock(&self.table)
            .members
            .iter()
            .map(|(&key, member)| (PersonKey(key), member.account.name.clone()))
            .collect()
    }

    pub fn is_admin(&self, key: PersonKey) -> bool {
        self.look_at(key, |member| member.account.is_admin) == Some(true)
    }

    pub fn has_admin(&self) -> bool {
        lock(&self.table).members.values().any(|member| member.account.is_admin)
    }

    pub fn boards(&self) -> [MessageBoard; 2] {
        lock(&self.table).boards.clone()
    }

    pub fn backups(&self) -> Backups {
        lock(&self.backups).clone()
    }

    /// Of today's. `None` for the admin, a guest, or where there is no limit.
    pub fn time_left(&self, key: PersonKey, limit: Option<Duration>) -> Option<Duration> {
        let played =
            self.look_at(key, |member| (!member.account.is_admin).then(|| member.played_today()))??;
        Some(limit?.saturating_sub(played))
    }

    pub fn charge(&self, key: PersonKey, time: Duration) {
        let table = &mut *lock(&self.table);
        if let Some(member) = table.members.get_mut(&key.0) {
            (member.played, member.day) = (member.played_today() + time, today());
            table.dirty.insert((key.0, None));
        }
    }

    pub fn add_post(&self, channel: Channel, post: Post) {
        let mut table = lock(&self.table);
        table.boards[channel as usize].add(post.clone());
        table.unwritten_posts.push(Record::Post { channel, post });
    }

    pub fn add_attacks(&self, attacks: Vec<(PersonKey, Attack)>) {
        let table = &mut *lock(&self.table);
        for (PersonKey(key), mut attack) in attacks {
            let Some(member) = table.members.get_mut(&key) else { continue };
            let mut number = member.attacks.last_key_value().map_or(0, |(last, _)| last.saturating_add(1));
            let goes_on = |(_, open): &(&u64, &Attack)| {
                open.is_new
                    && !open.destroyed
                    && (&open.attacker, open.at, open.on_guard)
                        == (&attack.attacker, attack.at, attack.on_guard)
            };
            if let Some((&open_number, open)) = member.attacks.iter().rev().take(OPEN_ATTACKS).find(goes_on) {
                number = open_number;
                (attack.hits, attack.lost) =
                    (open.hits.saturating_add(attack.hits), open.lost.saturating_add(attack.lost));
            }
            member.keep(number, attack);
            table.dirty.insert((key, Some(number)));
        }
    }

    /// Oldest first. They are not new the next time.
    pub fn show_attacks(&self, PersonKey(key): PersonKey) -> Vec<Attack> {
        let table = &mut *lock(&self.table);
        let attacks = table.members.get_mut(&key).into_iter().flat_map(|member| &mut member.attacks);
        let show = |(&number, attack): (&u64, &mut Attack)| {
            let shown = attack.clone();
            table.dirty.extend(std::mem::take(&mut attack.is_new).then_some((key, Some(number))));
            shown
        };
        attacks.map(show).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::services::net::tests::small_world;

    #[test]
    fn no_account_is_made_while_the_disk_fails_and_nothing_is_lost_once_it_works() {
        let (folder, server) = (tempfile::tempdir().unwrap(), small_world(|_| {}));
        let (path, post) =
            (folder.path().join("accounts"), crate::services::net::host::status::news(&"x".repeat(300)));
        let records = Records::open(&HostFiles::default(), server.game()).unwrap();
        records.keep_in(Some(path.clone())).unwrap();
        records.register(&"ann".into(), "hash".into()).unwrap();
        // So much that the next write compacts the file, whose place a folder has taken.
        (0..4000).for_each(|_| records.add_post(Channel::News, post.clone()));
        records.flush().unwrap();
        std::fs::rename(&path, folder.path().join("aside"))
            .and_then(|()| std::fs::create_dir(&path))
            .unwrap();
        records.add_post(Channel::Radio, post);
        assert_eq!(records.register(&"bob".into(), "hash".into()), Err(Cause::Disk.into()));
        assert!(records.account_named("bob").is_none() && records.backups().problem.is_some());

        std::fs::remove_dir(&path).unwrap();
        records.flush().unwrap();
        assert!(records.backups().problem.is_none() && records.backups().bytes < 50_000);
        let files = HostFiles { accounts: std::fs::read_to_string(path).ok(), ..HostFiles::default() };
        let again = Records::open(&files, server.game()).unwrap();
        assert_eq!(
            (again.names().len(), again.boards().map(|it| it.posts().count())),
            (1, [1, limits::POSTS])
        );
    }
}
