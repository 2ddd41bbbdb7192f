//! Tellers move money between named accounts. A payment that fails takes nothing.
//!
//! `cargo run --no-default-features --example bank`

use synquake::stm::{Map, atomically, try_atomically};

fn pay(accounts: &Map<String, i64>, from: &str, to: &str, amount: i64) -> Result<(), String> {
    try_atomically(|t| {
        for (name, change) in [(to, amount), (from, -amount)] {
            match accounts.get(t, name)? {
                None => return t.fail(format!("there is no account `{name}`")),
                Some(balance) if balance + change < 0 => {
                    return t.fail(format!("`{name}` has only {balance}"));
                }
                Some(balance) => accounts.insert(t, name.into(), balance + change)?,
            };
        }
        t.after_commit(|| println!("{from} paid {to} {amount}"));
        Ok(())
    })
}

fn main() {
    let accounts = Map::new();
    atomically(|t| {
        ["north", "south"].iter().try_for_each(|name| accounts.insert(t, name.to_string(), 100).map(drop))
    });
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                pay(&accounts, "north", "south", 30).unwrap_or_else(|error| println!("refused: {error}"))
            });
        }
    });
    let balances = atomically(|t| Ok((accounts.get(t, "north")?, accounts.get(t, "south")?)));
    assert_eq!(balances, (Some(10), Some(190)));
}
