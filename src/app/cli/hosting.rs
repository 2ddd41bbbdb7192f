//! Starting a world with its host, for `serve` with a window and without.

use super::job::Job;
use super::{interrupt, terminal, world};
use crate::engine::server::Server;
use crate::error::Result;
use crate::services::net::{Host, HostSettings, Port};

/// How the world is offered, as opposed to what it is.
pub struct Hosting {
    pub address: String,
    pub settings: HostSettings,
}

/// The job's world with its host, announced on standard output. No frame runs yet.
pub fn start(job: &Job, Hosting { address, settings }: Hosting) -> Result<(Server, Host)> {
    job.check_outputs()?;
    let (port, wanted_clients) = (Port::open(&address)?, settings.most_clients);
    let mut server = world::start(job, |server| super::flags::Mode::Serve.check_cores(server.options()))?;
    if server.save_sink().is_none() {
        terminal::warn("without --save or --resume, the world and its accounts end with this run");
    }
    let host = Host::start(port, &mut server, settings)?;
    let status = host.handle().status();
    if status.most_clients < wanted_clients {
        terminal::warn(format!("the system's limit on open files allows {} clients", status.most_clients));
    }
    interrupt::listen();
    let token = status.admin_token.map_or(String::new(), |token| format!("admin token {token}\n"));
    job.print(&format!("key {}\n{token}listening on {}", status.fingerprint, status.address))?;
    Ok((server, host))
}
