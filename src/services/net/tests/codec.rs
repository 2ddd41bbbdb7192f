//! The bytes of version 1, and the decoders under fuzzing.

use super::super::protocol::*;
use super::super::text::Text;
use super::super::wire::{decode, encode};
use super::super::{delta, tls, walls};
use super::*;
use crate::engine::game::{Intent, Order};
use crate::engine::world::{Direction, Rng};
use serde::Serialize;
use serde::de::DeserializeOwned;

fn to_server() -> Vec<ToServer> {
    let orders = Intent::ALL.into_iter().zip(Direction::ALL.into_iter().cycle());
    let orders = orders.map(|(intent, heading)| ToServer::Order(300, Order { heading, stride: 200, intent }));
    let flights = [
        None,
        Some(Destination::Place(Place(5, 900))),
        Some(Destination::Apple),
        Some(Destination::Quest),
        Some(Destination::Guard),
    ];
    let mut all = vec![ToServer::Hello { version: 1 }, ToServer::Pong(77), ToServer::Radio("héllo".into())];
    all.extend(
        [Credentials::Guest, login("ann", PASSWORD), registration("ann", PASSWORD)].map(ToServer::Enter),
    );
    all.extend([Question::Rankings, Question::Attacks, Question::Diagnostics].map(ToServer::Ask));
    all.extend(orders.chain(flights.map(ToServer::Fly)));
    all.extend([ToServer::ClaimAdmin(Secret("0f".into())), ToServer::ShutDown]);
    all
}

fn attack(attacker: Text) -> Attack {
    Attack {
        time: 1 << 31,
        attacker,
        at: Place(16, 320),
        on_guard: true,
        hits: 3,
        lost: -2,
        destroyed: false,
        is_new: true,
    }
}

fn to_client() -> Vec<ToClient> {
    let thing = |identity, owner| EntityOnWire { identity, at: Place(130, 7), amount: 50, owner };
    let new = vec![thing(3, None), thing(1 << 30 | 1, None), thing(2 << 30, None), thing(3 << 30, Some(1))];
    let first =
        Update { frame: 900, order: 0, speed: 8, guards: 50, is_flying: false, new, ..Update::default() };
    let changed = vec![Displacement { index: 1, by: (-8, 0), amount: 49 }];
    let second = Update {
        frame: 901,
        order: 300,
        changed,
        gone: vec![0, 2],
        new: vec![thing(9, None)],
        ..first.clone()
    };
    // Ten cells by two, in a stored block, which no version of the compressor changes.
    let bytes = [&[1, b'm', 4, 10, 2, 1, 16, 0, !16, !0][..], &0x201_u64.to_le_bytes(), &6_u64.to_le_bytes()]
        .concat();
    let rank = Rank { place: 1, name: "ann".into(), life: 49, guards: 500, is_away: false };
    let post = Post { time: 1 << 31, from: "ann".into(), text: "hello".into() };
    vec![
        ToClient::Welcome(Welcome {
            key: 1,
            name: "ann".into(),
            is_admin: false,
            tick_us: 50_000,
            time: 1 << 31,
        }),
        ToClient::Ping(Ping {
            nonce: 77,
            tick_us: 50_000,
            is_paused: false,
            latency_us: Some(400),
            seconds_left: None,
        }),
        ToClient::Walls { offset: 0, total: bytes.len() as u32, bytes },
        ToClient::Quests(vec![QuestSite { centre: Place(512, 512), radius: 32 }]),
        ToClient::Name(1, "ann".into()),
        ToClient::Update(first),
        ToClient::Update(second),
        ToClient::Post { channel: Channel::Radio, post: post.clone(), is_live: true },
        ToClient::Post { channel: Channel::News, post, is_live: false },
        ToClient::Rankings(Rankings { age_ms: 1200, people: 1, rows: vec![rank] }),
        ToClient::Attacks(vec![attack("a bot".into())]),
        ToClient::Diagnostics(vec![("Ticks".into(), "20".into())]),
        ToClient::Note("Not so fast.".into()),
        ToClient::MadeAdmin,
        ToClient::Bye(Cause::Version.because("no")),
        ToClient::Bye(Cause::Disk.because("no")),
    ]
}

fn frame_of(message: &impl Serialize) -> Vec<u8> {
    let mut frame = Vec::new();
    encode(message, &mut frame);
    frame
}

#[test]
fn every_message_has_the_stored_bytes_of_version_1_and_comes_back_from_them() {
    fn lines<M: Serialize + DeserializeOwned + PartialEq + std::fmt::Debug>(
        side: char,
        messages: Vec<M>,
    ) -> String {
        let line = |message: M| {
            let frame = frame_of(&message);
            assert!((0..frame.len()).all(|end| decode::<M>(&frame[..end], 999) == Ok(None)));
            assert_eq!(decode(&frame, 999), Ok(Some((message, frame.len()))));
            format!("{side} {}\n", tls::hex(&frame))
        };
        messages.into_iter().map(line).collect()
    }
    let text = [lines('>', to_server()), lines('<', to_client())].concat();
    assert!(text.lines().eq(include_str!("../../../../tests/data/protocol-1.txt").lines()), "\n{text}");
}

/// Gives `take` every mutant of these messages that can be decoded.
fn fuzz<M: Serialize + DeserializeOwned>(messages: Vec<M>, limit: usize, mut take: impl FnMut(M)) {
    for message in messages {
        crate::fuzz::bytes(&frame_of(&message)[4..], 1000, |body| {
            // As a frame, its first bytes claim any length.
            drop(decode::<M>(body, limit));
            let frame = [&(body.len() as u32).to_le_bytes(), body].concat();
            decode(&frame, limit).ok().flatten().map(|(message, _)| take(message)).is_some()
        });
    }
}

#[test]
fn no_mutant_of_a_message_makes_a_decoder_panic_or_brings_an_escape_to_a_screen() {
    fuzz(to_server(), limits::CLIENT_MESSAGE_BYTES, |message| {
        assert!(!matches!(&message, ToServer::Radio(text) if text.contains(char::is_control)));
        assert_eq!(decode::<ToServer>(&frame_of(&message), 9999).unwrap().unwrap().0, message);
    });
    let (mut sound, now) = (Model::default(), Instant::now());
    to_client().into_iter().skip(1).take(5).for_each(|message| sound.take(message, now).unwrap());
    assert_eq!((sound.things.len(), sound.map.as_ref().unwrap().walls.count()), (4, 4));
    fuzz(to_client(), limits::SERVER_MESSAGE_BYTES, |message| {
        let mut model = sound.clone();
        match message {
            ToClient::Welcome(welcome) => model.welcome(welcome),
            message => _ = model.take(message, now),
        }
        let pages = [Page::Rankings, Page::Attacks, Page::Radio, Page::News, Page::Diagnostics];
        let lines = pages.into_iter().flat_map(|page| model.lines_of(page));
        let mut lines = lines.chain(model.log.iter().map(|line| line.text.clone()));
        assert!(lines.all(|line| !line.contains(char::is_control)) && model.progress(now) <= 1.0);
    });
}

#[test]
fn any_view_comes_back_from_its_changes_and_an_unchanged_one_costs_nothing() {
    let (mut rng, mut update, mut view) = (Rng::new(3), Update::default(), Vec::new());
    for _ in 0..500 {
        let (share, spread) = (rng.below(101), 1 << rng.below(17));
        let thing = |identity| {
            let (at, amount) = (Place(rng.below(spread) as u16, 9), rng.below(2) as u8);
            rng.percent(share).then(|| EntityOnWire {
                identity,
                at,
                amount,
                owner: rng.percent(5).then_some(1),
            })
        };
        let next: Vec<_> = (0..300).filter_map(thing).take(256).collect();
        delta::compare(&view, &next, &mut update);
        assert_eq!((delta::apply(&mut view, &update), &view), (Some(()), &next));
        delta::compare(&view, &next, &mut update);
        assert_eq!(update, Update::default());
    }
}

#[test]
fn the_largest_messages_fit_their_limits() {
    let widest = |count| "\u{10ffff}".repeat(count);
    let thing = EntityOnWire {
        identity: u32::MAX,
        at: Place(u16::MAX, u16::MAX),
        amount: 255,
        owner: Some(u32::MAX),
    };
    let down = [
        ToClient::Update(Update { gone: vec![255; 256], new: vec![thing; 256], ..Update::default() }),
        ToClient::Attacks(vec![attack("a".repeat(limits::NAME_CHARS).into()); limits::ATTACKS]),
        ToClient::Quests(vec![QuestSite { centre: thing.at, radius: u32::MAX }; limits::QUESTS]),
    ];
    assert!(down.iter().all(|message| frame_of(message).len() < limits::VIEW_BACKLOG_BYTES));
    let password = widest(*limits::PASSWORD_CHARS.end());
    let up = [
        ToServer::Radio(widest(limits::RADIO_CHARS).into()),
        ToServer::Enter(login("sixteen-letters_", &password)),
    ];
    assert!(up.iter().all(|message| frame_of(message).len() <= limits::CLIENT_MESSAGE_BYTES));
}

#[test]
fn walls_of_any_shape_come_back_and_a_heading_cannot_claim_a_huge_map() {
    let mut rng = Rng::new(4);
    for _ in 0..30 {
        let map =
            Map::new("a", 2, Bitmap::from_fn(rng.between(1, 200), rng.between(1, 40), |_| rng.percent(30)));
        let packed = walls::pack(&map);
        assert_eq!((walls::unpack(&packed), walls::unpack(&packed[..5])), (Some(map), None));
    }
    assert_eq!(walls::unpack(&postcard::to_stdvec(&("a", 1_u32, u32::MAX, u32::MAX)).unwrap()), None);
    assert_eq!(walls::Pieces::default().add(0, u32::MAX, &[0]), None);
}

#[test]
fn text_loses_whatever_could_steer_a_terminal_and_secrets_are_never_shown() {
    let text = Text::from("a\u{1b}[2J\u{9b}b\u{202e}c\r\né\u{7}");
    assert_eq!(&*text, "a?[2J?b?c  é?");
    assert!(!format!("{:?}", ToServer::Enter(login("ann", PASSWORD))).contains("horse"));
    let names = ["", "1a", "a b", "a\u{1b}", "аnn", "Guest-1", "HOST", "player-2", "seventeen-letters"];
    assert!(names.iter().all(|name| check_name(name).is_err()) && check_name("Ann_B-2").is_ok());
}

#[test]
fn an_address_is_a_host_a_port_or_both() {
    let given = ["9", ":9", " localhost ", "0.0.0.0", "::1", "[::1]", "[::1]:9", "a.example:0"];
    let full = [
        "127.0.0.1:9",
        "127.0.0.1:9",
        "localhost:7460",
        "0.0.0.0:7460",
        "[::1]:7460",
        "[::1]:7460",
        "[::1]:9",
        "a.example:0",
    ];
    assert_eq!(given.map(|text| full_address(text).unwrap()), full);
    assert!(
        ["", "70000", "a:b", "a b:1", "http://a:1", "a:1:2"].iter().all(|text| full_address(text).is_err())
    );
}
