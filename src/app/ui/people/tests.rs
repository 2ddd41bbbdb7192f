use super::*;
use crate::app::live::Errand;
use crate::app::ui::driver::Driver;
use crate::app::ui::{learn, panels, studio};
use crate::services::net::{Client, ClientSettings, Credentials, Host, HostSettings, Lag, Port, Trust};

/// A window that serves its world, and at which address.
fn hosting() -> (Driver, Arc<Mutex<Host>>, String) {
    let (mut driver, port) = (Driver::new(Driver::options()), Port::open("127.0.0.1:0").unwrap());
    let (address, (sender, started)) = (port.address().to_string(), crossbeam::channel::bounded(1));
    driver.app.session.send(Command::Errand(Errand::new(move |server| {
        Host::start(port, server, HostSettings { guests: true, ..HostSettings::default() })
            .map(|host| sender.send(host).unwrap())
    })));
    let host = Arc::new(Mutex::new(started.recv().unwrap()));
    begin(&mut driver.app, host.clone(), 20);
    (driver, host, address)
}

#[test]
fn a_served_world_is_ended_only_when_the_host_has_agreed() {
    let ways: [fn(&mut App); 3] = [
        panels::transport::restart,
        |app| learn::begin(app, crate::app::learn::lesson::BUILT_IN.lessons[0].clone().into()),
        |app| {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("room.map");
            std::fs::write(&path, "type octile\nheight 2\nwidth 2\nmap\n..\n..\n").unwrap();
            studio::open_dropped(app, &path);
        },
    ];
    for way in ways {
        let (mut driver, _host, _) = hosting();
        driver.step(3);
        let sent = driver.app.session.commands_sent();
        for answer in ["Cancel", "End it"] {
            way(&mut driver.app);
            driver.until("the question", |driver| driver.shows("End the world that is served?"));
            driver.settle();
            assert_eq!(driver.app.session.commands_sent(), sent);
            driver.click(answer);
            driver.settle();
        }
        assert!(driver.app.session.commands_sent() > sent && !driver.shows("End it"));
    }
}

#[test]
fn the_host_sees_who_is_connected_and_can_end_a_connection() {
    let (mut driver, _host, address) = hosting();
    driver.app.session.send(Command::Pause(false));
    driver.until("the tab", |driver| driver.shows("Nobody is connected") && driver.shows(&address));

    let (credentials, trust) = (Credentials::Guest, Trust { file: None, expected: None });
    let _client =
        Client::start(ClientSettings { address, credentials, admin_token: None, trust, lag: Lag::default() });
    let has_figures = |hosting: &Hosting| hosting.traffic.values().any(|rates| rates[0] > 0.0);
    driver.until("its traffic", |driver| {
        driver.app.hosting.as_ref().is_some_and(has_figures) && driver.shows("Latency")
    });
    assert_eq!(driver.app.shown().people.persons.len(), 1);
    driver.click("Kick");
    driver.until("its end", |driver| {
        driver.shows("Nobody is connected") && driver.app.shown().people.persons.is_empty()
    });
}
