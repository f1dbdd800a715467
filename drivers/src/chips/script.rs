//! A bus that answers with a test's own bytes.

use std::time::Duration;

use embedded_hal::i2c::{ErrorType, I2c, Operation};

use super::Wait;
use crate::{Bus, Fault, Reading};

type Read = fn(&mut Bus, u8, Wait<'_>) -> Result<Reading, Fault>;

/// One reply for each read, the last of them for ever. An empty one is silence.
struct Script(Vec<Vec<u8>>);

impl ErrorType for Script {
    type Error = Fault;
}

impl I2c for Script {
    fn transaction(&mut self, _: u8, steps: &mut [Operation<'_>]) -> Result<(), Fault> {
        for step in steps {
            if let Operation::Read(buffer) = step {
                let reply = if self.0.len() > 1 {
                    self.0.remove(0)
                } else {
                    self.0[0].clone()
                };
                if reply.is_empty() {
                    return Err(Fault::silence("no answer"));
                }
                for (byte, sent) in buffer.iter_mut().zip(reply) {
                    *byte = sent;
                }
            }
        }
        Ok(())
    }
}

fn run(read: Read, replies: &[&[u8]]) -> Result<Reading, Fault> {
    let mut script = Script(replies.iter().map(|reply| reply.to_vec()).collect());
    let mut waited = Duration::ZERO;
    read(&mut script, 0x48, &mut |time| {
        waited += time;
        assert!(waited < Duration::from_secs(1), "the wait has no bound");
    })
}

pub(super) fn reading(read: Read, replies: &[&[u8]]) -> Reading {
    run(read, replies).unwrap()
}

pub(super) fn fault(read: Read, replies: &[&[u8]]) -> String {
    run(read, replies).unwrap_err().to_string()
}
