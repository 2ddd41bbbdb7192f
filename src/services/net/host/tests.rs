//! The limits of a host's queues and records, with ticks that the test takes and seats that have no socket.

use super::gateway::Mail;
use super::*;
use crate::services::net::protocol::{Attack, Place, ToClient};
use crate::services::net::tests::{small_world, wait_for};
use crate::services::net::{Client, ClientSettings, Credentials, Standing, wire};

fn start() -> (Host, Server) {
    let (mut server, settings) =
        (small_world(|_| {}), HostSettings { guests: true, ..HostSettings::default() });
    (Host::start(Port::open("127.0.0.1:0").unwrap(), &mut server, settings).unwrap(), server)
}

fn tick(server: &mut Server) {
    server.run(Plan { frames: 1, deadline: None, record_last: false }, &|| false).unwrap();
}

fn arrive(host: &Host, count: usize) -> Vec<Arc<Seat>> {
    let seat = |key| Arc::new(Seat::new(PersonKey(key), "ann".into(), host.hub.address, false));
    let seats = (1..=count as u32).map(seat);
    seats.filter(|seat| host.hub.to_gateway.try_send(Mail::Arrival(seat.clone())).is_ok()).collect()
}

/// Tries `MAIL`, `ARRIVALS_IN_A_TICK` and `ANSWERS_IN_A_TICK`.
#[test]
fn a_tick_does_only_so_much_and_the_rest_wait() {
    assert_eq!(arrive(&start().0, limits::MAIL + 1).len(), limits::MAIL);

    let (host, mut server) = start();
    let seats = arrive(&host, limits::ARRIVALS_IN_A_TICK + 1);
    for present in [limits::ARRIVALS_IN_A_TICK, seats.len()] {
        server.admit(false);
        assert_eq!(server.game().persons().len(), present);
    }
    seats[..=limits::ANSWERS_IN_A_TICK].iter().for_each(|seat| lock(&seat.inbox).wants_rankings = true);
    for waiting in [1, 0] {
        server.admit(false);
        assert_eq!(seats.iter().filter(|seat| lock(&seat.inbox).wants_rankings).count(), waiting);
    }
}

/// Tries `VIEW_BACKLOG_BYTES`.
#[test]
fn views_are_skipped_once_too_much_waits() {
    let (host, mut server) = start();
    let seat = arrive(&host, 1).remove(0);
    tick(&mut server);
    for (backlog, skipped) in [(limits::VIEW_BACKLOG_BYTES, 0), (limits::VIEW_BACKLOG_BYTES + 1, 1)] {
        seat.take_output(&mut Vec::new());
        seat.post(&filler(backlog));
        tick(&mut server);
        assert_eq!(seat.meters.views_skipped.load(Ordering::Relaxed), skipped);
    }
}

/// A message that takes so many bytes, with those of its length.
fn filler(bytes: usize) -> ToClient {
    let piece = |length| ToClient::Walls { offset: 0, total: 1 << 20, bytes: vec![0; length] };
    let mut frame = Vec::new();
    wire::encode(&piece(bytes), &mut frame);
    piece(2 * bytes - frame.len())
}

/// Tries `SERVER_MESSAGE_BYTES` and `LOG_LINES`.
#[test]
fn a_client_keeps_so_many_lines_and_takes_only_so_long_a_message() {
    let (host, _server) = start();
    let (address, credentials) = (host.hub.address.to_string(), Credentials::Guest);
    let (trust, lag) = Default::default();
    let mut client =
        Client::start(ClientSettings { address, credentials, admin_token: None, trust, lag }).unwrap();
    wait_for(&mut client, |model| model.map.is_some());
    let seat = lock(&host.hub.seats).values().next().unwrap().clone();

    seat.post(&filler(limits::SERVER_MESSAGE_BYTES + 4));
    for line in (0..=limits::LOG_LINES).map(|line| line.to_string()) {
        seat.tell(&line);
        host.hub.notice(line);
    }
    wait_for(&mut client, |model| model.log.front().is_some_and(|line| line.text == "1"));
    assert_eq!([client.model().log.len(), host.handle().notices(0).len()], [limits::LOG_LINES; 2]);

    seat.post(&filler(limits::SERVER_MESSAGE_BYTES + 5));
    wait_for(&mut client, |model| model.standing != Standing::Playing);
}

/// Tries `ACCOUNTS` and `ATTACKS`.
#[test]
fn the_records_hold_so_many_accounts_and_attacks() {
    let records = Records::open(&Default::default(), small_world(|_| {}).game()).unwrap();
    let register = |number: &usize| records.register(&format!("a{number}").into(), String::new()).is_ok();
    assert_eq!((0..=limits::ACCOUNTS).filter(register).count(), limits::ACCOUNTS);

    let attack = |time| {
        let (attacker, at) = ("a bot".into(), Place(0, 0));
        Attack { time, attacker, at, on_guard: true, hits: 1, lost: 1, destroyed: true, is_new: true }
    };
    let most = limits::ATTACKS as u64;
    records.add_attacks((0..=most).map(|time| (PersonKey(1), attack(time))).collect());
    assert!(records.show_attacks(PersonKey(1)).iter().map(|attack| attack.time).eq(1..=most));
}
