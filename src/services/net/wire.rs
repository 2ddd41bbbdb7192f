//! Frames on a stream: a length of four bytes, lowest first, and then one postcard message.

use crate::error::plain_cause;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use tokio::io::{AsyncBufRead, AsyncWrite};

const HEADER: usize = 4;
/// What a buffer shrinks to after a burst.
const USUAL_BYTES: usize = 8 << 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    TooLarge,
    Garbage,
    /// With the reason.
    Closed(String),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            // How rustls reports bytes that are not TLS.
            io::ErrorKind::InvalidData => Self::Garbage,
            io::ErrorKind::UnexpectedEof => Self::Closed("the connection was closed".into()),
            _ => Self::Closed(plain_cause(&error)),
        }
    }
}

/// Appends a frame.
pub fn encode(message: &impl Serialize, out: &mut Vec<u8>) {
    let start = out.len();
    out.extend([0; HEADER]);
    *out = postcard::to_extend(message, std::mem::take(out)).expect("a vector takes any message");
    let length = (out.len() - start - HEADER) as u32;
    out[start..][..HEADER].copy_from_slice(&length.to_le_bytes());
}

/// The first message and the bytes that it takes, once all of them are there. A length past the
/// limit is refused by its header alone.
pub fn decode<M: DeserializeOwned>(bytes: &[u8], limit: usize) -> Result<Option<(M, usize)>, Fault> {
    let Some((header, rest)) = bytes.split_first_chunk() else { return Ok(None) };
    let length = u32::from_le_bytes(*header) as usize;
    if length > limit {
        return Err(Fault::TooLarge);
    }
    match rest.get(..length).map(postcard::take_from_bytes) {
        None => Ok(None),
        Some(Ok((message, []))) => Ok(Some((message, HEADER + length))),
        Some(_) => Err(Fault::Garbage),
    }
}

/// Reads and writes at once. All its state is here, so any of its futures may be dropped.
pub struct Wire<S> {
    pub stream: S,
    limit: usize,
    incoming: Vec<u8>,
    decoded: usize,
    /// Frames to be sent. Only ever append to it.
    pub outgoing: Vec<u8>,
    written: usize,
    pub bytes_sent: u64,
    pub bytes_received: u64,
}

impl<S: AsyncBufRead + AsyncWrite + Unpin> Wire<S> {
    /// `limit` is that of a message that comes in.
    pub fn new(stream: S, limit: usize) -> Self {
        let (incoming, outgoing) = (Vec::new(), Vec::new());
        Self { stream, limit, incoming, decoded: 0, outgoing, written: 0, bytes_sent: 0, bytes_received: 0 }
    }

    pub fn queue(&mut self, message: &impl Serialize) {
        encode(message, &mut self.outgoing);
    }

    /// The next message, or `None` as soon as all that was queued has been sent.
    pub async fn next<M: DeserializeOwned>(&mut self) -> Result<Option<M>, Fault> {
        poll_fn(|context| {
            // A failed write is left for the read to report, after what the other end said last.
            if !self.outgoing.is_empty() && matches!(self.poll_send(context), Poll::Ready(Ok(()))) {
                return Poll::Ready(Ok(None));
            }
            self.poll_receive(context).map_ok(Some)
        })
        .await
    }

    pub async fn receive<M: DeserializeOwned>(&mut self) -> Result<M, Fault> {
        loop {
            if let Some(message) = self.next().await? {
                return Ok(message);
            }
        }
    }

    pub async fn flush(&mut self) -> io::Result<()> {
        poll_fn(|context| self.poll_send(context)).await
    }

    fn poll_send(&mut self, context: &mut Context) -> Poll<io::Result<()>> {
        while self.written < self.outgoing.len() {
            let count =
                ready!(Pin::new(&mut self.stream).poll_write(context, &self.outgoing[self.written..]))?;
            if count == 0 {
                return Poll::Ready(Err(io::ErrorKind::WriteZero.into()));
            }
            self.written += count;
            self.bytes_sent += count as u64;
        }
        ready!(Pin::new(&mut self.stream).poll_flush(context))?;
        self.written = 0;
        self.outgoing.clear();
        self.outgoing.shrink_to(USUAL_BYTES);
        Poll::Ready(Ok(()))
    }

    fn poll_receive<M: DeserializeOwned>(&mut self, context: &mut Context) -> Poll<Result<M, Fault>> {
        loop {
            if let Some((message, length)) = decode(&self.incoming[self.decoded..], self.limit)? {
                self.decoded += length;
                return Poll::Ready(Ok(message));
            }
            self.incoming.drain(..std::mem::take(&mut self.decoded));
            let bytes = ready!(Pin::new(&mut self.stream).poll_fill_buf(context))?;
            let count = bytes.len();
            if count == 0 {
                return Poll::Ready(Err(io::Error::from(io::ErrorKind::UnexpectedEof).into()));
            }
            self.incoming.extend_from_slice(bytes);
            self.bytes_received += count as u64;
            Pin::new(&mut self.stream).consume(count);
        }
    }
}
