//! What the daemon needs of the gateway when it leaves a broker, or exits.

use bdi::Time;

use super::{Event, Gateway};

impl Gateway {
    /// The broker is lost, and the shell itself tells every network relay off. So each of them rests
    /// for its `min_off`, and nothing runs that depends on one.
    pub(crate) fn leave_broker(&mut self, now: Time) {
        self.advance(now);
        self.set_connected(false);
        self.climate.cut_network_relays();
        self.carry_out();
    }

    /// After [`stop`](Self::stop): obeys `messages` and saves once. No relay starts.
    pub(crate) fn obey_after_stop(&mut self, messages: &[Event]) {
        for message in messages {
            if let Event::Message {
                topic,
                payload,
                retained,
            } = message
            {
                self.receive(topic, payload, *retained);
                self.run_rules();
            }
        }
        self.ledger.release_all();
        self.carry_out();
    }
}
