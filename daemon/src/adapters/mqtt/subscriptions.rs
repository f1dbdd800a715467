//! Keeps the broker's subscriptions the same as the gateway's.

use std::collections::BTreeSet;

use rumqttc::{AsyncClient, QoS, SubscribeFilter};

use super::topics::Base;

/// Filters in one packet, which stays far below any broker's limit of size.
pub const BATCH: usize = 64;

#[derive(Default)]
pub struct Subscriptions {
    wanted: BTreeSet<String>,
    to_add: BTreeSet<String>,
    /// Outlasts a connection, as the broker's session does.
    to_drop: BTreeSet<String>,
}

impl Subscriptions {
    pub fn want(&mut self, filters: Vec<String>) {
        let valid = filters
            .into_iter()
            .filter(|filter| rumqttc::valid_filter(filter));
        let wanted: BTreeSet<_> = valid.collect();
        self.to_add.extend(&wanted - &self.wanted);
        self.to_add.retain(|filter| wanted.contains(filter));
        self.to_drop.extend(&self.wanted - &wanted);
        self.to_drop.retain(|filter| !wanted.contains(filter));
        self.wanted = wanted;
    }

    /// For a new connection: the broker may have forgotten, and retained messages come again.
    pub fn renew(&mut self) {
        self.to_add.clone_from(&self.wanted);
    }

    /// Hands over as many changes as `client` takes now; true if that was all of them.
    pub fn send(&mut self, client: &AsyncClient, base: &Base) -> bool {
        while let Some(filter) = self.to_drop.first() {
            if client.try_unsubscribe(filter).is_err() {
                return false;
            }
            self.to_drop.pop_first();
        }
        while !self.to_add.is_empty() {
            let batch = self.to_add.iter().take(BATCH).map(|filter| {
                // The broker keeps QoS 1 through an outage. An old reading would pass for fresh.
                let qos = if base.is_command(filter) {
                    QoS::AtLeastOnce
                } else {
                    QoS::AtMostOnce
                };
                SubscribeFilter::new(filter.clone(), qos)
            });
            if client.try_subscribe_many(batch).is_err() {
                return false;
            }
            for _ in 0..BATCH {
                self.to_add.pop_first();
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use rumqttc::{MqttOptions, Request};

    use super::*;

    fn want(subscriptions: &mut Subscriptions, filters: &[&str]) {
        subscriptions.want(filters.iter().map(ToString::to_string).collect());
    }

    fn sent(subscriptions: &mut Subscriptions) -> Vec<String> {
        let (client, mut never_polled) = AsyncClient::new(MqttOptions::new("id", "unused", 0), 8);
        assert!(subscriptions.send(&client, &Base("hearth".into())));
        never_polled.clean();
        let describe = |request| match request {
            Request::Unsubscribe(packet) => vec![format!("-{}", packet.topics.join(" "))],
            Request::Subscribe(packet) => (packet.filters.iter())
                .map(|filter| format!("+{} {}", filter.path, filter.qos as u8))
                .collect(),
            other => panic!("{other:?}"),
        };
        never_polled
            .pending
            .into_iter()
            .flat_map(describe)
            .collect()
    }

    #[test]
    fn only_commands_are_kept_by_the_broker_and_a_reload_sends_only_changes() {
        let mut subscriptions = Subscriptions::default();
        want(&mut subscriptions, &["hearth/set", "old"]);
        assert_eq!(sent(&mut subscriptions), ["+hearth/set 1", "+old 0"]);
        want(&mut subscriptions, &["hearth/set", "new"]);
        assert_eq!(sent(&mut subscriptions), ["-old", "+new 0"]);
    }

    #[test]
    fn a_filter_dropped_during_an_outage_is_unsubscribed_after_it() {
        let mut subscriptions = Subscriptions::default();
        want(&mut subscriptions, &["kept", "old"]);
        sent(&mut subscriptions);
        want(&mut subscriptions, &["kept"]);
        subscriptions.renew();
        assert_eq!(sent(&mut subscriptions), ["-old", "+kept 0"]);
    }
}
