//! The listening socket, and a connection's life from the handshake to the goodbye.

use super::rate::{Bucket, Permit};
use super::{Hub, connection, login};
use crate::error::{Error, Result, plain_cause};
use crate::limits;
use crate::services::net::protocol::{Bye, Cause, ToClient};
use crate::services::net::wire::{Fault, Wire};
use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::runtime::Runtime;
use tokio::time::{sleep, timeout, timeout_at};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

/// How long a goodbye may take.
pub const LINGER: Duration = Duration::from_secs(1);
/// Bytes that are read and thrown away while waiting for the other end to close.
const LINGER_BYTES: u64 = 1 << 20;
const BACKLOG: u32 = 1024;

pub type Stream = Wire<TlsStream<TcpStream>>;

/// How a connection ends: with a word from the server, or by the client's own doing.
pub type Ending = Option<Bye>;

pub fn ending_of(fault: Fault) -> Ending {
    match fault {
        Fault::TooLarge => Some(Cause::TooLarge.into()),
        Fault::Garbage => Some(Cause::Garbage.into()),
        Fault::Closed(_) => None,
    }
}

/// A socket that is bound. It comes first, so that a port in use is found before any file is written.
pub struct Port {
    listener: TcpListener,
    address: SocketAddr,
    runtime: Runtime,
}

impl Port {
    pub fn open(address: &str) -> Result<Self> {
        let runtime = crate::services::net::runtime("network")?;
        let listen = || {
            let _inside = runtime.enter();
            let address = address.to_socket_addrs()?.min().ok_or(io::ErrorKind::AddrNotAvailable)?;
            let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
            // On Windows this would let another program take the port.
            socket.set_reuseaddr(cfg!(unix))?;
            // Connections inherit it. Left to itself, the system would queue megabytes for a slow reader.
            socket.set_send_buffer_size(limits::SOCKET_BYTES)?;
            socket.bind(address)?;
            let listener = socket.listen(BACKLOG)?;
            io::Result::Ok((listener.local_addr()?, listener))
        };
        let (address, listener) = listen().map_err(|error| {
            Error::refused(format!("cannot listen on {address}: {}", plain_cause(&error)))
        })?;
        Ok(Self { listener, address, runtime })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub(super) fn serve(self, hub: Arc<Hub>, acceptor: TlsAcceptor) -> Runtime {
        self.runtime.spawn(accept(self.listener, hub, acceptor));
        self.runtime
    }
}

async fn accept(listener: TcpListener, hub: Arc<Hub>, acceptor: TlsAcceptor) {
    let mut explanations = Bucket::default();
    loop {
        let Ok((socket, address)) = listener.accept().await else {
            // Most likely no file can be opened, which trying again at once would not mend.
            sleep(Duration::from_millis(20)).await;
            continue;
        };
        _ = socket.set_nodelay(true);
        match hub.admission.admit(address.ip(), Instant::now()) {
            Ok(permit) => {
                drop(tokio::spawn(attend(hub.clone(), acceptor.clone(), socket, address, Arc::new(permit))))
            }
            Err(cause) => {
                hub.note_drop(&address.to_string(), &cause.into());
                // Telling why takes a handshake, so under a flood most are closed without a word.
                if explanations.take(limits::EXPLAINED_REFUSALS, Instant::now()) {
                    tokio::spawn(turn_away(acceptor.clone(), socket, cause));
                }
            }
        }
    }
}

async fn turn_away(acceptor: TlsAcceptor, socket: TcpStream, cause: Cause) {
    if let Ok(Ok(stream)) = timeout(2 * LINGER, acceptor.accept(socket)).await {
        see_out(&mut Wire::new(stream, 0), cause.into()).await;
    }
}

async fn attend(
    hub: Arc<Hub>,
    acceptor: TlsAcceptor,
    socket: TcpStream,
    address: SocketAddr,
    permit: Arc<Permit>,
) {
    let (deadline, mut who) = (tokio::time::Instant::now() + hub.settings.patience, address.to_string());
    let shaken = timeout_at(deadline, acceptor.accept(socket)).await;
    let mut wire = match shaken.map(|shaken| shaken.map_err(|error| ending_of(error.into()))) {
        Ok(Ok(stream)) => Wire::new(stream, limits::CLIENT_MESSAGE_BYTES),
        Ok(Err(ending)) => return ending.iter().for_each(|bye| hub.note_drop(&who, bye)),
        Err(_) => return hub.note_drop(&who, &Cause::Silent.into()),
    };
    let ending = match login::enter(&hub, &mut wire, address, &permit, deadline).await {
        Ok(seat) => {
            who = format!("{} at {address}", seat.name);
            connection::serve(&hub, &mut wire, seat, &permit).await
        }
        Err(ending) => ending,
    };
    if let Some(bye) = ending {
        hub.note_drop(&who, &bye);
        see_out(&mut wire, bye).await;
    }
}

/// Closing with unread input would reset the connection, and the reason might never be read.
async fn see_out(wire: &mut Stream, bye: Bye) {
    wire.queue(&ToClient::Bye(bye));
    let parting = async {
        wire.flush().await?;
        wire.stream.shutdown().await?;
        tokio::io::copy(&mut wire.stream.get_mut().0.take(LINGER_BYTES), &mut tokio::io::sink()).await
    };
    _ = timeout(LINGER, parting).await;
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tries `SOCKET_BYTES`.
    #[test]
    fn a_connection_inherits_the_small_buffer() {
        let port = Port::open("127.0.0.1:0").unwrap();
        let _client = std::net::TcpStream::connect(port.address).unwrap();
        let (socket, _) = port.runtime.block_on(port.listener.accept()).unwrap();
        let bytes = TcpSocket::from_std_stream(socket.into_std().unwrap()).send_buffer_size().unwrap();
        // Linux doubles it, to allow for its own bookkeeping.
        assert!((limits::SOCKET_BYTES..=2 * limits::SOCKET_BYTES).contains(&bytes), "{bytes}");
    }
}
