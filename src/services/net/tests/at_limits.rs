//! Clients that go as far as a limit, and then past it.

use super::super::protocol::Question;
use super::super::text::Text;
use super::super::walls::Pieces;
use super::*;
use std::net::TcpStream;

/// What a rate lets through of so many at once is its burst, and what has come free since `start`.
#[track_caller]
fn assert_burst(passed: usize, (burst, interval): (u32, Duration), start: Instant) {
    let since = start.elapsed().div_duration_f64(interval) as usize;
    assert!((burst as usize..=burst as usize + since).contains(&passed), "{passed}");
}

/// The notes that answer `messages`.
fn notes_for(puppet: &mut Puppet, messages: &[ToServer]) -> Vec<Text> {
    let mut notes = Vec::new();
    puppet.send(&[messages, &[ToServer::ShutDown]].concat());
    puppet.next(|message| {
        let ToClient::Note(note) = message else { return None };
        notes.push(note);
        notes.pop_if(|note| !note.contains("not sent"))
    });
    notes
}

/// Tries `NAME_CHARS`, `PASSWORD_CHARS`, `TEXT_CHARS` and `PACKED_WALLS_BYTES`.
#[test]
fn names_passwords_texts_and_walls_may_be_only_so_long() {
    let (least, most) = limits::PASSWORD_CHARS.into_inner();
    for (more, is_within) in [(0, true), (1, false)] {
        assert_eq!(check_name(&"a".repeat(limits::NAME_CHARS + more)).is_ok(), is_within);
        for length in [least - more, most + more] {
            assert_eq!(check_password(&Secret("é".repeat(length))).is_ok(), is_within);
        }
        assert_eq!(Text::from("é".repeat(limits::TEXT_CHARS + more)).chars().count(), limits::TEXT_CHARS);
        assert_eq!(
            Pieces::default().add(0, (limits::PACKED_WALLS_BYTES + more) as u32, &[0]).is_some(),
            is_within
        );
    }
}

/// Tries `QUESTIONS`, `RADIO` and `RADIO_CHARS`.
#[test]
fn a_burst_of_questions_or_posts_is_followed_up_to_its_limit() {
    let rig = Rig::start(|_| {});
    let (mut puppet, start, mut answers) = (Puppet::guest(&rig).0, Instant::now(), 0);
    puppet.send(&vec![ToServer::Ask(Question::Attacks); 10 * limits::QUESTIONS.0 as usize]);
    puppet.next(|message| {
        answers += usize::from(matches!(message, ToClient::Attacks(_)));
        matches!(message, ToClient::Note(_)).then_some(())
    });
    assert_burst(answers, limits::QUESTIONS, start);

    let (mut puppet, start) = (Puppet::guest(&rig).0, Instant::now());
    let posts =
        vec![ToServer::Radio("é".repeat(limits::RADIO_CHARS + 1).into()); 3 * limits::RADIO.0 as usize];
    assert_burst(posts.len() - notes_for(&mut puppet, &posts).len(), limits::RADIO, start);
    let post = Puppet::guest(&rig).0.next(|message| match message {
        ToClient::Post { post, .. } if post.text.contains('é') => Some(post),
        _ => None,
    });
    assert_eq!(post.text.chars().count(), limits::RADIO_CHARS);
}

/// Tries `CLIENT_MESSAGE_BYTES`, `SPARE_MESSAGES` and `BURST_SECONDS`.
#[test]
fn a_client_is_dropped_only_past_the_size_and_the_rate_of_its_messages() {
    let rig = Rig::start(|settings| settings.tick_rate = 10);
    // Its kind and its length take three bytes.
    let claim = |bytes: usize| [ToServer::ClaimAdmin(Secret("x".repeat(bytes - 3)))];
    let mut puppet = Puppet::guest(&rig).0;
    notes_for(&mut puppet, &claim(limits::CLIENT_MESSAGE_BYTES));
    puppet.send(&claim(limits::CLIENT_MESSAGE_BYTES + 1));
    assert_eq!(puppet.cause_of_end(), Cause::TooLarge);

    let each_second = 2 * 10 + limits::SPARE_MESSAGES;
    let landings = |count: u32| vec![ToServer::Fly(None); count as usize];
    // Two are left for a pong and for the question that shows that all were taken.
    notes_for(&mut Puppet::guest(&rig).0, &landings(each_second * limits::BURST_SECONDS - 2));
    // A busy machine may take a while to read them, and more are allowed by then.
    let mut puppet = Puppet::guest(&rig).0;
    puppet.send(&landings(each_second * (limits::BURST_SECONDS + 3)));
    assert_eq!(puppet.cause_of_end(), Cause::Flood);
}

/// Tries `EXPLAINED_REFUSALS`.
#[test]
fn a_full_server_tells_only_so_many_why() {
    let rig = Rig::start(|settings| settings.patience = DEADLINE);
    let _waiting: Vec<_> =
        (0..limits::LOGGING_IN).map(|_| TcpStream::connect(&rig.address).unwrap()).collect();
    let (start, callers) = (Instant::now(), 2 * limits::EXPLAINED_REFUSALS.0);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let dialler = Dialler::new(&rig.address, Trust::default(), Lag::default());
    let told = (0..callers).filter(|_| runtime.block_on(dialler.connect()).is_ok()).count();
    assert_burst(told, limits::EXPLAINED_REFUSALS, start);
    assert_eq!(rig.handle.status().drops, [(Cause::Full, callers.into())]);
}

/// Tries `LOGIN_TIME` and `SERVER_SILENCE`.
#[test]
#[ignore = "dear"]
fn each_side_waits_for_the_other_only_so_long() {
    let (rig, start, margin) = (Rig::start(|_| {}), Instant::now(), Duration::from_secs(2));
    let [mut late, mut silent, unanswered] = [(); 3].map(|()| Puppet::connect(&rig));
    // A server says nothing to a client that has not greeted it.
    let waiting = async { link::Link::new(unanswered.wire, Lag::default()).receive().await };
    assert!(matches!(unanswered.runtime.block_on(waiting), Err(Failure::Lost(_))));
    assert!(start.elapsed().abs_diff(2 * limits::SERVER_SILENCE) < margin);

    std::thread::sleep((limits::LOGIN_TIME - margin).saturating_sub(start.elapsed()));
    late.send(&[ToServer::Hello { version: VERSION }, ToServer::Enter(Credentials::Guest)]);
    assert!(matches!(late.receive(), ToClient::Welcome(_)));
    assert_eq!(silent.cause_of_end(), Cause::Silent);
    assert!(start.elapsed().abs_diff(limits::LOGIN_TIME) < margin);
}
