//! Logins, the admin, the daily limit, pins and reconnecting.

use super::*;
use crate::engine::server::Change;
use crate::services::net::Prompt;

#[test]
fn a_login_is_refused_with_its_reason_until_too_many_have_failed() {
    let rig = Rig::start(|_| {});
    let mut first = rig.member("ann");
    let refusals = [
        (login("ann", "wrong password"), Cause::WrongPassword),
        (login("bob", PASSWORD), Cause::NoAccount),
        (registration("Ann", "another password"), Cause::NameTaken),
        (registration("bob", "short"), Cause::Unfit),
        (registration("b\u{1b}[0m", PASSWORD), Cause::Unfit),
        (registration("guest-1", PASSWORD), Cause::Unfit),
    ];
    refusals.into_iter().for_each(|(credentials, cause)| assert_eq!(rig.refusal_of(credentials), cause));
    let second = rig.member("ann");
    assert_eq!((cause_of_end(&mut first), first.model().key), (Cause::Replaced, second.model().key));
    assert_eq!(rig.handle.status().accounts, 1);

    let mut guesses: Vec<_> =
        (0..30).map(|_| Client::start(rig.settings(login("bob", PASSWORD))).unwrap()).collect();
    let checked =
        guesses.iter_mut().map(cause_of_end).filter(|&cause| cause != Cause::TooManyFailures).count();
    assert!((7..15).contains(&checked), "{checked}");
    rig.guest();
    assert!(rig.handle.notices(0).iter().all(|notice| !notice.text.contains("horse")));
}

#[test]
fn the_token_makes_one_admin_for_good_who_alone_can_shut_down() {
    let folder = tempfile::tempdir().unwrap();
    let rig = Rig::of(saved_in(folder.path(), small_world(|_| {})), "127.0.0.1:0", |_| {});
    let (token, mut bob) = (rig.handle.status().admin_token.unwrap(), rig.member("bob"));
    bob.perform(Command::ClaimAdmin, &token[1..]);
    wait_for_line(&mut bob, "not the token");
    let admin_token = Some(Secret(token.clone()));
    let mut ann = playing(ClientSettings { admin_token, ..rig.settings(registration("ann", PASSWORD)) });
    wait_for(&mut ann, |model| model.is_admin);
    bob.perform(Command::ClaimAdmin, &token);
    bob.perform(Command::ShutDown, "yes");
    ["has its admin already", "Only the admin"].iter().for_each(|line| wait_for_line(&mut bob, line));
    drop((ann, bob));

    let rig = Rig::of(resumed(rig.stop()), "127.0.0.1:0", |_| {});
    let mut ann = rig.member("ann");
    assert!(ann.model().is_admin && rig.handle.status().admin_token.is_none());
    ann.perform(Command::ShutDown, "yes");
    wait_for_line(&mut ann, "the server is shutting down");
    assert!(rig.handle.shutdown_asked() && rig.stop().game().persons().iter().all(|person| person.is_away));
}

#[test]
fn the_daily_limit_ends_a_visit_and_outlasts_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let limit = |settings: &mut HostSettings| settings.daily_limit = Some(Duration::from_millis(500));
    let (rig, day) =
        (Rig::of(saved_in(folder.path(), small_world(|_| {})), "127.0.0.1:0", limit), text::now() / 86_400);
    let mut clients = [registration("ann", PASSWORD), Credentials::Guest]
        .map(|it| Client::start(rig.settings(it)).unwrap());
    assert_eq!(clients.each_mut().map(cause_of_end), [Cause::TimeUp; 2]);
    wait_for_line(&mut clients[0], "Your time is up in");
    let rig = Rig::of(resumed(rig.stop()), "127.0.0.1:0", limit);
    let mut again = Client::start(rig.settings(login("ann", PASSWORD))).unwrap();
    assert_eq!(cause_of_end(&mut again), Cause::TimeUp);
    assert!(again.model().key.is_none() || text::now() / 86_400 != day);
}

#[test]
fn a_client_comes_back_to_its_server_but_sends_nothing_to_another_key() {
    let [folder, home] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let trust = Trust { file: Some(home.path().join("new/pins.txt")), expected: None };
    let rig = Rig::of(saved_in(folder.path(), small_world(|_| {})), "127.0.0.1:0", |_| {});
    let (address, old_key) = (rig.address.clone(), rig.handle.status().fingerprint);
    let settings = ClientSettings { trust: trust.clone(), ..rig.settings(registration("ann", PASSWORD)) };
    let mut client = playing(settings.clone());
    wait_for_line(&mut client, &old_key.to_string());
    let server = rig.stop();
    wait_for(&mut client, |model| matches!(model.standing, Standing::Reconnecting(_)));
    let rig = Rig::of(resumed(server), &address, |_| {});
    wait_for_line(&mut client, "Connected again, ann");

    rig.stop();
    let rig = Rig::of(small_world(|_| {}), &address, |_| {});
    let expecting =
        |key| ClientSettings { trust: Trust { expected: Some(key), ..trust.clone() }, ..settings.clone() };
    for mut client in
        [client, Client::start(settings.clone()).unwrap(), Client::start(expecting(old_key)).unwrap()]
    {
        wait_for(&mut client, |model| matches!(model.standing, Standing::Ended(Failure::Untrusted(_))));
        wait_for_line(&mut client, &rig.handle.status().fingerprint.to_string());
    }
    assert_eq!(rig.handle.status().accounts, 0);
    drop(playing(expecting(rig.handle.status().fingerprint)));
    playing(settings);
}

fn answer(client: &mut Client, command: Command, answers: [&str; 3]) {
    let enter = |mut prompt: Prompt, answer: &str| {
        prompt.typed = answer.into();
        prompt.enter(client)
    };
    assert!(answers.into_iter().try_fold(Prompt::of(command).unwrap(), enter).is_none());
}

#[test]
fn a_person_changes_their_password_and_the_admin_resets_one() {
    const NEW: &str = "another good one";
    let folder = tempfile::tempdir().unwrap();
    let rig = Rig::of(saved_in(folder.path(), small_world(|_| {})), "127.0.0.1:0", |_| {});
    let admin_token = rig.handle.status().admin_token.map(Secret);
    let mut ann = playing(ClientSettings { admin_token, ..rig.settings(registration("ann", PASSWORD)) });
    let (mut bob, mut eve) = (rig.member("bob"), rig.member("eve"));
    for (command, answers, reply) in [
        (Command::ChangePassword, ["a wrong guess", NEW, NEW], "not your present password"),
        (Command::ChangePassword, [PASSWORD, NEW, "mistyped one"], "differ"),
        (Command::ChangePassword, [PASSWORD, "x", "x"], "stays as it was: "),
        (Command::ResetPassword, ["ann", NEW, NEW], "Only the admin"),
        (Command::ChangePassword, [PASSWORD, NEW, NEW], "has been changed"),
    ] {
        answer(&mut bob, command, answers);
        wait_for_line(&mut bob, reply);
    }
    wait_for(&mut ann, |model| model.is_admin);
    answer(&mut ann, Command::ResetPassword, ["Eve", NEW, NEW]);
    assert_eq!(cause_of_end(&mut eve), Cause::WrongPassword);

    let address = rig.address.clone();
    let rig = Rig::of(resumed(rig.stop()), &address, |_| {});
    wait_for_line(&mut bob, "Connected again, bob");
    assert_eq!(
        cause_of_end(&mut Client::start(rig.settings(login("eve", PASSWORD))).unwrap()),
        Cause::WrongPassword
    );
    drop(
        [("eve", NEW), ("ann", PASSWORD)]
            .map(|(name, password)| playing(rig.settings(login(name, password)))),
    );
}

/// Each route by which a served world comes to be in another folder.
#[test]
fn accounts_and_key_follow_their_world() {
    let home = tempfile::tempdir().unwrap();
    let at = |name: &str| home.path().join(name);
    let rig = Rig::start(|_| {});
    let (key, ann) = (rig.handle.status().fingerprint, rig.member("ann").model().key);
    let first = at("first");
    rig.with_server(move |server| crate::services::persist::save(server, &first).unwrap());
    let bob = rig.member("bob").model().key;
    rig.with_server(|server| server.apply(Change::Restart).unwrap());
    let mut server = rig.stop();
    server.stop_saving().unwrap();
    let mut copy = crate::services::persist::copy(&at("first"), &at("copy"), |_| Ok(())).unwrap().server;
    crate::services::persist::save(&mut copy, &at("copy of the copy")).unwrap();
    drop(copy);
    for folder in ["first", "first/replaced-1", "copy", "copy of the copy"] {
        let rig = Rig::of(
            crate::services::persist::resume(&at(folder), |_| Ok(())).unwrap().server,
            "127.0.0.1:0",
            |_| {},
        );
        let keys = ["ann", "bob"].map(|name| playing(rig.settings(login(name, PASSWORD))).model().key);
        assert_eq!((rig.handle.status().fingerprint, keys), (key.clone(), [ann, bob]), "{folder}");
    }
}

#[test]
fn a_host_that_is_handed_another_world_knows_only_its_accounts() {
    let served = |name: &str| {
        let rig = Rig::start(|_| {});
        drop(rig.member(name));
        (rig.handle.status().fingerprint, rig.stop())
    };
    let ((_, mut old), (key, mut new)) = (served("ann"), served("bob"));
    let mut host =
        Host::start(Port::open("127.0.0.1:0").unwrap(), &mut old, HostSettings::default()).unwrap();
    let address = host.handle().status().address;
    host.hand_over(&mut old, &mut new).unwrap();
    let (status, accounts) = (host.handle().status(), new.accounts().files().accounts.unwrap());
    assert_eq!((status.address, status.fingerprint, status.accounts), (address, key, 1));
    assert!(accounts.contains(r#""name":"bob""#) && !accounts.contains(r#""name":"ann""#));
}
