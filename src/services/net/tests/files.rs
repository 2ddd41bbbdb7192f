//! The key, the accounts and the pins on the disk: stored, torn, damaged, and as editors save them.

use super::*;
use std::fs;
use std::path::Path;

const ACCOUNTS: &str = include_str!("../../../../tests/data/accounts-1.jsonl");
const PINS: &str = include_str!("../../../../tests/data/known-servers-1.txt");

fn open(folder: &Path) -> crate::error::Result<Host> {
    let mut server = small_world(|options| options.threads = 1);
    let started = crate::services::persist::save(&mut server, folder)
        .and_then(|()| Host::start(Port::open("127.0.0.1:0")?, &mut server, HostSettings::default()));
    // Only the host's files stay, so that the next world can be saved there.
    drop(server);
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    files
        .filter(|path| path.extension().is_some_and(|it| it == "full" || it == "log"))
        .for_each(|path| fs::remove_file(path).unwrap());
    started
}

fn as_editors_save(text: &str) -> [Vec<u8>; 4] {
    let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    [text.into(), text.trim_end().into(), format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")).into(), wide]
}

#[test]
fn the_stored_accounts_of_format_1_log_in_with_their_history_in_a_new_day() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("accounts.jsonl"), ACCOUNTS).unwrap();
    let rig = Rig::of(saved_in(folder.path(), small_world(|_| {})), "127.0.0.1:0", |_| {});
    let mut bob = playing(rig.settings(login("bob", PASSWORD)));
    wait_for(&mut bob, |model| {
        model.attacks.is_some() && !model.posts[0].is_empty() && model.time_left.is_some()
    });
    assert!(bob.model().lines_of(Page::Attacks).concat().contains("ann hit your guard at 16 32; 7 blows"));
    assert_eq!(&*bob.model().posts[0][0].text, "héllo");
    assert!(
        bob.model().time_left > Some(Duration::from_secs(3 * 3600))
            && rig.handle.status().admin_token.is_none()
    );
    #[cfg(unix)]
    for name in ["accounts.jsonl", "server-key.pem"] {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(fs::metadata(folder.path().join(name)).unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn accounts_survive_any_editor_and_a_tear_at_any_byte_of_the_last_line() {
    let folder = tempfile::tempdir().unwrap();
    let (path, last_line) = (folder.path().join("accounts.jsonl"), ACCOUNTS.trim_end().rfind('\n').unwrap());
    let torn =
        (last_line..ACCOUNTS.len()).map(|end| [&ACCOUNTS.as_bytes()[..end], &[0; 9][..end % 3 * 4]].concat());
    for bytes in torn.chain(as_editors_save(ACCOUNTS)) {
        fs::write(&path, &bytes).unwrap();
        assert_eq!(
            open(folder.path()).unwrap().handle().status().accounts,
            2,
            "{}",
            String::from_utf8_lossy(&bytes)
        );
        assert!(fs::read_to_string(&path).unwrap().contains("héllo"));
    }
}

#[test]
fn a_damaged_file_is_refused_by_its_line_and_left_as_it_is() {
    let cases = [
        ("accounts.jsonl", ACCOUNTS.replace(":1}", ":2}"), "line 1: format 2 is of a newer"),
        ("accounts.jsonl", ACCOUNTS.replace("\"bob\"", "bob"), "line 3: the record is damaged"),
        ("accounts.jsonl", ACCOUNTS.replace("\"bob\"", "\"ANN\""), "line 3: the account's key"),
        (
            "accounts.jsonl",
            ACCOUNTS.replace("played\":{\"key\":2", "played\":{\"key\":9"),
            "line 4: no account",
        ),
        ("server-key.pem", "no key".into(), "not a private key"),
    ];
    for (name, text, cause) in cases {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(name), &text).unwrap();
        let message = open(folder.path()).err().unwrap().to_string();
        assert!(message.contains(name) && message.contains(cause), "{message}");
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), text);
    }
}

#[test]
fn the_stored_pins_hold_however_they_were_saved() {
    let folder = tempfile::tempdir().unwrap();
    let (path, [pinned, other]) =
        (folder.path().join("pins"), ["ab", "cd"].map(|it| it.repeat(32).parse().unwrap()));
    let trust = Trust { file: Some(path.clone()), expected: None };
    for bytes in as_editors_save(PINS) {
        fs::write(&path, bytes).unwrap();
        assert_eq!(trust.check("localhost:1", &other), Ok(true));
        assert_eq!(trust.check("127.0.0.1:7460", &pinned), Ok(false));
        assert!(
            trust.check("127.0.0.1:7460", &other).is_err() && trust.check("LOCALHOST:1", &pinned).is_err()
        );
    }
    fs::write(&path, PINS.replacen("abab", "", 1)).unwrap();
    assert!(trust.check("a:1", &pinned).unwrap_err().to_string().contains("line 2: a fingerprint is"));
}

#[test]
fn a_mutant_of_the_accounts_the_key_or_the_pins_is_read_or_refused() {
    let folder = tempfile::tempdir().unwrap();
    drop(open(folder.path()).unwrap());
    let (key, pins) = (folder.path().join("server-key.pem"), folder.path().join("pins"));
    crate::fuzz::file(&folder.path().join("accounts.jsonl"), ACCOUNTS.as_bytes(), 150, |_| {
        // What it has then written must be read again.
        open(folder.path()).map(drop).map(|()| open(folder.path()).unwrap())
    });
    crate::fuzz::file(&key, &fs::read(&key).unwrap(), 200, |path| tls::acceptor(&tls::kept_key(path)?));
    crate::fuzz::file(&pins, PINS.as_bytes(), 200, |path| {
        Trust { file: Some(path.into()), expected: None }
            .check("new.test:1", &"ab".repeat(32).parse().unwrap())
    });
}

#[test]
fn a_password_is_its_files_first_line_however_that_was_saved_and_no_refusal_quotes_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for bytes in as_editors_save(" clé de voûte \nfor the lab's server\n") {
        fs::write(&file, bytes).unwrap();
        assert_eq!(read_password(file.path()).unwrap().0, " clé de voûte ");
    }
    crate::fuzz::file(file.path(), b"correct horse\nfor the lab's server\n", 300, |path| {
        read_password(path)
            .inspect(|password| {
                assert!(check_password(password).is_ok() && !password.0.contains(['\r', '\n']))
            })
            .inspect_err(|error| assert!(!error.to_string().contains("horse"), "{error}"))
    });
}
