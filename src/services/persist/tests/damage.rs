//! Files that are cut, changed, missing or from another release.

use super::bytes::Put;
use super::*;
use std::fs;

/// Two full checkpoints with deltas, and a log that goes on after the last of them.
fn folder_with_everything() -> (TempDir, Vec<u64>) {
    let (mut server, folder) = saved(options("stm", 2, CheckpointAlgorithm::PingPong, 2));
    let mut hashes = run_unhurried(&mut server, 30);
    server.apply(Change::Switch(Switch::CheckpointEvery(1000))).unwrap();
    hashes.extend(&run_unhurried(&mut server, 40)[1..]);
    leave_log_only(server);
    (folder, hashes)
}

fn rewrite(folder: &TempDir, name: Name, change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let whole = fs::read(name.within(folder.path())).unwrap();
    let mut changed = whole.clone();
    change(&mut changed);
    fs::write(name.within(folder.path()), changed).unwrap();
    whole
}

fn reseal(bytes: &mut Vec<u8>) {
    bytes.truncate(bytes.len() - 4);
    bytes.seal();
}

fn newest(folder: &TempDir, kind: Kind) -> Name {
    *names(folder).iter().rfind(|name| name.kind == kind).unwrap()
}

#[test]
fn damage_to_any_one_file_leaves_a_real_frame_and_damage_to_a_checkpoint_loses_nothing() {
    let ((folder, hashes), mut rng) = (folder_with_everything(), Rng::new(5));
    for (name, cuts) in
        names(&folder).into_iter().flat_map(|name| [true, false, true, false].map(|cuts| (name, cuts)))
    {
        let whole = rewrite(&folder, name, |bytes| match rng.below(bytes.len() as u32) as usize {
            place if cuts => bytes.truncate(place),
            place => bytes[place] ^= 1 << rng.below(8),
        });
        let Recovered { server, recovery, .. } = recovered(&folder);
        assert_eq!(server.world_hash(), hashes[server.frame() as usize], "{name}");
        if name.kind != Kind::Log {
            let says_so = recovery
                .warnings
                .iter()
                .any(|it| it.contains(&format!("{name} is damaged")) && it.contains("fell back"));
            assert_eq!((server.frame(), says_so), (70, name >= newest(&folder, Kind::Full)), "{name}");
        } else if !cuts && server.frame() < 70 {
            assert!(recovery.warnings[0].contains("is damaged"), "{recovery:?}");
        }
        fs::write(name.within(folder.path()), whole).unwrap();
    }
}

#[test]
fn a_torn_tail_is_dropped_without_a_warning() {
    let (folder, hashes) = folder_with_everything();
    let log = newest(&folder, Kind::Log);
    let tails: [fn(&mut Vec<u8>); 3] =
        [|bytes| bytes.extend([0; 5000]), |bytes| bytes.extend([7; 5]), |bytes| _ = bytes.pop()];
    for tail in tails {
        let whole = rewrite(&folder, log, tail);
        let Recovered { server, recovery, .. } = recovered(&folder);
        assert!(recovery.torn_bytes > 0 && recovery.warnings.is_empty(), "{recovery:?}");
        assert_eq!(server.world_hash(), hashes[server.frame() as usize]);
        fs::write(log.within(folder.path()), whole).unwrap();
    }
}

#[test]
fn what_was_logged_beyond_a_recovery_is_never_replayed_into_the_world_that_went_on() {
    let (folder, _) = folder_with_everything();
    let log = newest(&folder, Kind::Log);
    let whole = rewrite(&folder, log, Vec::clear);
    let mut server =
        resume(folder.path(), |server| server.apply(Change::Switch(Switch::Players(9)))).unwrap().server;
    let hash = hashes(&mut server, 2)[2];
    leave_log_only(server);
    fs::write(log.within(folder.path()), whole).unwrap();
    assert_eq!(recovered(&folder).server.world_hash(), hash);
}

#[test]
fn a_log_of_other_rules_or_with_another_outcome_gives_way_to_the_checkpoint() {
    let (folder, hashes) = folder_with_everything();
    let log = newest(&folder, Kind::Log);
    let last_step = 71;
    let other_rules = |bytes: &mut Vec<u8>| {
        let mut head = bytes[..20].to_vec();
        head[12] += 1;
        reseal(&mut head);
        bytes[..20].copy_from_slice(&head);
    };
    let append = |kind, hash, body: &'static [u8]| {
        move |bytes: &mut Vec<u8>| {
            let mut block = Vec::new();
            log_file::clear_block(&mut block);
            log_file::Entry { step: last_step + 1, kind, hash, body }.put(&mut block);
            log_file::seal_block(&mut block);
            bytes.extend(block);
        }
    };
    type Forgery<'a> = &'a dyn Fn(&mut Vec<u8>);
    let cases: [(Forgery, &str); 4] = [
        (&other_rules, "another version of the rules"),
        (&append(1, Some(0), br#"{"audit":true}"#), "does not come out"),
        (&append(0, None, &[]), "each player once"),
        (&append(99, None, &[]), "a later SynQuake"),
    ];
    for (forge, cause) in cases {
        let whole = rewrite(&folder, log, forge);
        let Recovered { server, recovery, .. } = recovered(&folder);
        assert!(recovery.warnings[0].contains(cause), "{recovery:?}");
        assert_eq!(server.world_hash(), hashes[recovery.checkpoint_frame as usize]);
        fs::write(log.within(folder.path()), whole).unwrap();
    }
}

#[test]
fn a_newer_format_or_no_sound_checkpoint_is_refused_and_left_alone() {
    let (folder, _) = folder_with_everything();
    let before = names(&folder);
    let refusal = || resume(folder.path(), |_| Ok(())).err().unwrap().to_string();
    rewrite(&folder, newest(&folder, Kind::Full), |bytes| {
        bytes[8] = bytes::FORMAT as u8 + 1;
        reseal(bytes);
    });
    assert!(refusal().contains(&format!("format {}", bytes::FORMAT + 1)), "{}", refusal());
    before
        .iter()
        .filter(|name| name.kind == Kind::Full)
        .for_each(|&name| drop(rewrite(&folder, name, Vec::clear)));
    assert!(refusal().contains("cannot be recovered"), "{}", refusal());
    assert_eq!(names(&folder), before);
}

fn copy_of_stored_world() -> TempDir {
    let folder = tempdir().unwrap();
    for name in folder::list(Path::new(stored::STORED_2)).unwrap() {
        fs::copy(name.within(Path::new(stored::STORED_2)), name.within(folder.path())).unwrap();
    }
    folder
}

#[test]
fn a_mutant_of_a_checkpoint_under_a_right_checksum_is_the_same_world_or_is_refused() {
    for folder in [copy_of_stored_world(), folder_with_everything().0] {
        let name = *names(&folder).iter().rfind(|name| name.kind != Kind::Log).unwrap();
        let load = || checkpoint_file::load(folder.path(), name).ok()?.server().ok();
        let (whole, hash) = (fs::read(name.within(folder.path())).unwrap(), load().map(|it| it.world_hash()));
        crate::fuzz::bytes(bytes::unseal(&whole).unwrap(), 500, |mutant| {
            let mut sealed = mutant.to_vec();
            sealed.seal();
            fs::write(name.within(folder.path()), sealed).unwrap();
            let Some(server) = load() else { return false };
            // A world of other rules has another hash.
            assert!(Some(server.world_hash()) == hash || mutant[..16] != whole[..16]);
            assert_eq!(server.game().validate(), Ok(()));
            true
        });
    }
}

#[test]
fn a_mutant_of_a_log_under_right_checksums_leaves_a_sound_world() {
    let folder = copy_of_stored_world();
    let log = newest(&folder, Kind::Log).within(folder.path());
    let entries = log_file::contents(&fs::read(&log).unwrap()).blocks.concat();
    crate::fuzz::bytes(&entries, 100, |mutant| {
        let mut block = Vec::new();
        log_file::clear_block(&mut block);
        block.extend(mutant);
        log_file::seal_block(&mut block);
        fs::write(&log, [log_file::file_head(), block].concat()).unwrap();
        let Recovered { server, recovery, .. } = recovered(&folder);
        assert_eq!(server.game().validate(), Ok(()));
        recovery.warnings.is_empty()
    });
}
