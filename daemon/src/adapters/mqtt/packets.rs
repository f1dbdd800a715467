//! From the broker's bytes to packets, in bounded memory.
//!
//! MQTT 3.1.1 cannot refuse a large message, and a retained one comes again on every connection.
//! So its start is kept, and the rest is read and discarded.

use bytes::{Buf, BytesMut};
use rumqttc::{Error, FixedHeader, Packet, PacketType, Publish};

use crate::gateway::LARGEST_PAYLOAD;

/// The longest topic, its length, a packet id, and a byte that shows a payload to be too large.
const OVERHEAD: usize = u16::MAX as usize + 2 + 2 + 1;
const LARGEST_KEPT: usize = LARGEST_PAYLOAD + OVERHEAD;
/// Set in each byte of a packet's length but the last.
const MORE_LENGTH: u8 = 0x80;

pub struct Packets {
    bytes: BytesMut,
    largest_kept: usize,
    /// What is still to come of a message that was cut.
    to_discard: usize,
}

impl Default for Packets {
    fn default() -> Self {
        Self {
            bytes: BytesMut::new(),
            largest_kept: LARGEST_KEPT,
            to_discard: 0,
        }
    }
}

impl Packets {
    /// A payload that is cut is still longer than `bytes`.
    pub fn set_largest_payload(&mut self, bytes: usize) {
        self.largest_kept = bytes + OVERHEAD;
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    pub fn is_discarding(&self) -> bool {
        self.to_discard > 0
    }

    /// `None` until more bytes are fed.
    pub fn take(&mut self) -> Result<Option<Packet>, Error> {
        let discarded = self.to_discard.min(self.bytes.len());
        self.bytes.advance(discarded);
        self.to_discard -= discarded;
        match Packet::read(&mut self.bytes, self.largest_kept) {
            Err(Error::InsufficientBytes(_)) => Ok(None),
            Err(Error::PayloadSizeLimitExceeded(length)) => self.cut(length),
            packet => packet.map(Some),
        }
    }

    /// The bytes start with the whole header of a packet whose body has `length`.
    fn cut(&mut self, length: usize) -> Result<Option<Packet>, Error> {
        let Some((&kind, rest)) = self.bytes.split_first() else {
            return Ok(None);
        };
        let length_bytes = 1 + rest.iter().take_while(|it| *it & MORE_LENGTH != 0).count();
        let header = FixedHeader::new(kind, length_bytes, self.largest_kept);
        if header.packet_type()? != PacketType::Publish {
            return Err(Error::PayloadSizeLimitExceeded(length));
        }
        if self.bytes.len() < header.frame_length() {
            return Ok(None);
        }
        self.to_discard = length - self.largest_kept;
        let start = self.bytes.split_to(header.frame_length()).freeze();
        Ok(Some(Packet::Publish(Publish::read(header, start)?)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rumqttc::QoS;

    use super::*;

    fn message(topic: &str, bytes: usize) -> Publish {
        let mut message = Publish::new(topic, QoS::AtLeastOnce, vec![b'x'; bytes]);
        (message.pkid, message.retain) = (7, true);
        message
    }

    #[test]
    fn a_huge_message_is_cut_in_bounded_memory_and_the_next_one_is_whole() {
        let longest_topic = "t".repeat(u16::MAX.into());
        for (topic, size) in [
            ("t", LARGEST_KEPT - 5),
            ("t", LARGEST_KEPT - 4),
            ("t", 8 << 20),
            (&longest_topic, 1 << 20),
        ] {
            let mut stream = BytesMut::new();
            message(topic, size).write(&mut stream).unwrap();
            message("next", 5).write(&mut stream).unwrap();
            let (mut packets, mut received) = (Packets::default(), Vec::new());
            for chunk in stream.chunks(4099) {
                packets.feed(chunk);
                assert!(packets.bytes.capacity() < 4 * LARGEST_KEPT);
                while let Some(Packet::Publish(message)) = packets.take().unwrap() {
                    received.push(message);
                }
            }
            let kept = received[0].payload.len();
            assert!((LARGEST_PAYLOAD + 1..LARGEST_KEPT).contains(&kept));
            assert!(received == [message(topic, kept), message("next", 5)]);
        }
    }

    #[test]
    fn a_huge_packet_that_is_no_message_is_an_error() {
        let mut packets = Packets::default();
        packets.feed(&[0x90, 0xff, 0xff, 0x7f]);
        assert!(packets.take().is_err());
    }

    proptest! {
        #[test]
        fn junk_never_panics(junk: Vec<u8>) {
            let mut packets = Packets::default();
            packets.feed(&junk);
            while let Ok(Some(_)) = packets.take() {}
        }
    }
}
