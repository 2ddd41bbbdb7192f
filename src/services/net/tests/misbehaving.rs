//! Clients that send garbage, lie, flood, stall or say nothing.

use super::super::protocol::{EntityOnWire, Question};
use super::*;
use crate::engine::game::{Identity, Intent, Order, PersonKey};
use crate::engine::world::{Direction, Rng};
use std::io::Write;
use std::net::TcpStream;

const HELLO: ToServer = ToServer::Hello { version: VERSION };

fn dash(number: u32, heading: Direction) -> ToServer {
    ToServer::Order(number, Order { heading, stride: u8::MAX, intent: Intent::Nothing })
}

fn dropped(status: &HostStatus, cause: Cause) -> u64 {
    status.drops.iter().find(|drop| drop.0 == cause).map_or(0, |drop| drop.1)
}

#[test]
fn each_kind_of_nonsense_is_dropped_with_its_reason_while_others_play_on() {
    let rig = Rig::start(|_| {});
    let (mut pipeline_entity, guest) = (rig.guest(), ToServer::Enter(Credentials::Guest));
    let cases: [(&[ToServer], &[u8], Cause); 8] = [
        (&[], &[0xff; 4], Cause::TooLarge),
        (&[], &[2, 0, 0, 0, 99, 99], Cause::Garbage),
        (&[ToServer::Hello { version: 2 }], &[], Cause::Version),
        (std::slice::from_ref(&guest), &[], Cause::Garbage),
        (&[HELLO, ToServer::ShutDown], &[], Cause::Garbage),
        (&[HELLO, guest.clone(), guest.clone()], &[], Cause::Garbage),
        (&[HELLO, guest.clone(), ToServer::Pong(1)], &[], Cause::Garbage),
        (&[HELLO, guest.clone()], &[1, 4, 0, 0], Cause::TooLarge),
    ];
    for (messages, bytes, cause) in cases {
        let mut puppet = Puppet::connect(&rig);
        puppet.send(messages);
        puppet.wire.outgoing.extend(bytes);
        assert_eq!(puppet.cause_of_end(), cause, "{messages:?}");
    }
    let (mut flooder, _) = Puppet::guest(&rig);
    flooder.send(&vec![dash(1, Direction::Up); 30_000]);
    assert_eq!(flooder.cause_of_end(), Cause::Flood);

    let (mut noisy, mut rng) = (TcpStream::connect(&rig.address).unwrap(), Rng::new(1));
    noisy.write_all(&(0..2000).map(|_| rng.below(256) as u8).collect::<Vec<_>>()).unwrap();
    rig.wait_until(|status| dropped(status, Cause::Garbage) == 6 && status.connections.len() == 1);
    let frame = rig.with_server(|server| server.frame());
    wait_for(&mut pipeline_entity, |model| model.frame > frame);
    assert!(!rig.handle.shutdown_asked() && rig.stop().game().persons().is_empty());
}

#[test]
fn the_silent_and_the_slow_are_dropped_and_the_ticks_go_on() {
    let rig = Rig::start(|settings| settings.patience = Duration::from_secs(2));
    let _silent = (TcpStream::connect(&rig.address).unwrap(), Puppet::connect(&rig), Puppet::guest(&rig));
    let (mut slow, _) = Puppet::guest(&rig);
    eventually(|| {
        slow.send(&[dash(1, Direction::Up)]);
        std::thread::sleep(Duration::from_millis(20));
        rig.handle.status().drops.iter().map(|drop| drop.1).sum::<u64>() == 4
    });
    assert_eq!(rig.handle.status().drops, [(Cause::Slow, 1), (Cause::Silent, 3)]);
    assert!(
        rig.handle.notices(0).iter().any(|it| it.text.contains("guest-2") && it.text.contains("too slowly"))
    );
    rig.run_ticks(2);
    rig.stop();
}

#[test]
fn a_reader_that_stalls_costs_no_frame_and_then_catches_up_in_one_update() {
    let server = small_world(|options| (options.players, options.audit) = (Some(900), false));
    let rig = Rig::of(server, "127.0.0.1:0", |it| (it.tick_rate, it.patience) = (1000, DEADLINE));
    let ((mut puppet, _), mut view) = (Puppet::guest(&rig), Vec::new());
    // The sockets are full once frames pass and nothing more leaves.
    eventually(|| {
        let sent = || rig.handle.status().connections[0].bytes_sent;
        let before = sent();
        rig.run_ticks(40);
        before > 0 && sent() == before
    });
    let (mut last, mut has_jumped) = (None, false);
    while !has_jumped {
        let update = puppet.update();
        delta::apply(&mut view, &update).unwrap();
        has_jumped = last.replace(update.frame).is_some_and(|last| update.frame > last + 1);
    }
    assert_eq!(rig.handle.status().drops, []);
    rig.stop();
}

#[test]
fn no_order_and_no_number_of_them_moves_a_player_faster_than_its_speed() {
    let rig = Rig::of(small_world(|options| options.apples = Some(0)), "127.0.0.1:0", |_| {});
    let ((mut puppet, key), mut view) = (Puppet::guest(&rig), Vec::<EntityOnWire>::new());
    let (mut last, mut longest) = (None, 0);
    for round in 0..20 {
        let heading = [Direction::Left, Direction::Right][round as usize / 5 % 2];
        puppet.send(&(1..=20).map(|number| dash(round * 20 + number, heading)).collect::<Vec<_>>());
        loop {
            let update = puppet.update();
            delta::apply(&mut view, &update).unwrap();
            assert_eq!(view[0].identity, Identity::Person(PersonKey(key)).to_bits());
            longest = longest.max(last.replace(view[0].at.0).map_or(0, |x: u16| x.abs_diff(view[0].at.0)));
            assert!(longest <= update.speed.into() && (round < 10 || longest == u16::from(update.speed)));
            if update.order == round * 20 + 20 {
                break;
            }
        }
    }
    drop(puppet);
    rig.stop();
}

#[test]
fn a_guest_cannot_shut_down_claim_the_token_or_ask_without_end() {
    let rig = Rig::start(|_| {});
    let (mut puppet, _) = Puppet::guest(&rig);
    let token = Secret(rig.handle.status().admin_token.unwrap());
    let cases = [
        (vec![ToServer::ClaimAdmin(token)], "guest cannot"),
        (vec![ToServer::ShutDown], "Only the admin"),
        (vec![ToServer::Radio("hey".into()); 10], "not sent"),
        (vec![ToServer::Ask(Question::Diagnostics); 100], "Not so fast"),
    ];
    for (messages, answer) in cases {
        puppet.send(&messages);
        puppet.next(|message| matches!(message, ToClient::Note(note) if note.contains(answer)).then_some(()));
    }
    assert!(!rig.handle.shutdown_asked() && rig.handle.status().admin_token.is_some());
}

#[test]
fn nobody_enters_a_full_server_or_a_full_world_and_guests_need_leave() {
    let rig = Rig::start(|settings| settings.most_clients = 1);
    let mut first = rig.guest();
    assert_eq!(rig.refusal_of(Credentials::Guest), Cause::Full);
    rig.handle.kick(first.model().key.unwrap());
    assert_eq!(cause_of_end(&mut first), Cause::Kicked);
    rig.guest();

    assert_eq!(
        Rig::start(|settings| settings.guests = false).refusal_of(Credentials::Guest),
        Cause::NoGuests
    );

    let options = Options { players: Some(2), apples: Some(0), threads: 1, ..Options::default() };
    let cramped = Server::new(options, Arc::new(Map::new("", 4, Bitmap::new(1, 1)))).unwrap();
    let rig = Rig::of(cramped, "127.0.0.1:0", |_| {});
    assert_eq!(Puppet::guest(&rig).0.cause_of_end(), Cause::Full);
}
