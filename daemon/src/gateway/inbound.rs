//! What devices say, on its way to the agents.

use std::borrow::Cow;

use hearth_climate::RelayNews;
use hearth_config::{Id, Output};
use hearth_drivers::network::{self, Junk, Report};

use super::{
    Gateway, LARGEST_PAYLOAD, presence::Verdict, routes::Listener, story::Subject, topics,
};

/// An error says why the payload is dropped unread.
pub(super) fn text_of(payload: &[u8]) -> Result<Cow<'_, str>, String> {
    let text = (payload.len() <= LARGEST_PAYLOAD).then(|| String::from_utf8_lossy(payload));
    text.ok_or_else(|| format!("it is over {} KiB", LARGEST_PAYLOAD / 1024))
}

impl Gateway {
    /// How many messages and readings of each network device have been dropped since start.
    pub fn dropped(&self) -> impl Iterator<Item = (&Listener, u64)> {
        let records = self.routes.records.iter();
        records.map(|(listener, record)| (listener, record.dropped))
    }

    pub(super) fn receive(&mut self, topic: &str, payload: &[u8], retained: bool) {
        let text = text_of(payload);
        let text = text.as_deref().map_err(String::clone);
        self.show_to_rules(topic, payload);
        if let Ok(text) = text {
            self.owed.hear(self.now, topic, text, retained);
        }
        if self.receive_mail(topic, &text, retained) {
            return;
        }
        if let Some(addressed) = topics::addressed(self.house(), topic) {
            return self.receive_command(&addressed, text, retained);
        }
        for listener in self.routes.listeners(topic) {
            let heard = text.clone().and_then(|text| {
                match &listener {
                    Listener::Sensor(id) => self.hear_sensor(id, topic, text, retained),
                    Listener::Relay(id) => self.hear_relay(id, topic, text, retained),
                    Listener::Contact(id) => self.hear_contact(id, topic, text, retained),
                }
                .map_err(|junk| junk.to_string())
            });
            if let Err(cause) = heard {
                self.reject(&listener, "message", &cause);
            }
        }
    }

    pub(super) fn reject(&mut self, from: &Listener, what: &str, cause: &str) {
        if let Some(record) = self.routes.records.get_mut(from) {
            record.dropped += 1;
        }
        let subject = match from {
            Listener::Sensor(id) | Listener::Contact(id) => Subject::sensor(id),
            Listener::Relay(id) => Subject::relay(id, None),
        };
        self.complain(subject, || format!("dropped a {what} from {from}: {cause}"));
    }

    pub(super) fn judge<T>(
        &mut self,
        from: &Listener,
        report: Option<Report<T>>,
        retained: bool,
    ) -> Option<Verdict<T>> {
        let record = self.routes.records.get_mut(from)?;
        record.presence.judge(self.now, report?, retained)
    }

    fn hear_relay(&mut self, id: &Id, topic: &str, text: &str, retained: bool) -> Result<(), Junk> {
        let Some(relay) = self.house().relays.get(id) else {
            return Ok(());
        };
        let Output::Network(output) = &relay.output else {
            return Ok(());
        };
        let (invert, report) = (
            relay.invert,
            network::read_relay(&output.device, topic, text),
        );
        let state = |closed, retained| RelayNews::On {
            on: closed != invert,
            retained,
        };
        let refusal = report
            .is_err()
            .then(|| network::read_refusal(&output.device, topic, text));
        // A protection opens the device, which with `invert` leaves the load on.
        if !retained
            && !invert
            && let Some(cause) = network::read_trip(&output.device, topic, text)
        {
            self.climate.hear_trip(id, cause);
        }
        if let Some(closed) = refusal.flatten().filter(|_| !retained) {
            // Refused "on", the load is off; as a retained report, that is no sign of health.
            // Refused "off", it is out of our reach.
            let news = match closed != invert {
                true => state(!closed, true),
                false => RelayNews::Reachable(false),
            };
            self.climate.hear(id, news);
        }
        let report = report?;
        if matches!(report, Some(Report::Value(_))) {
            self.owed.note_answer(id);
        }
        let news = match self.judge(&Listener::Relay(id.clone()), report, retained) {
            Some(Verdict::Value(closed)) => state(closed, retained),
            Some(Verdict::Remembered(closed)) if retained => state(closed, true),
            Some(Verdict::Reachable(reachable)) => RelayNews::Reachable(reachable),
            Some(Verdict::Remembered(_)) | None => return Ok(()),
        };
        self.climate.hear(id, news);
        Ok(())
    }
}
