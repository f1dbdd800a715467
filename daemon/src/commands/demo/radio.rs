//! The simulated radiator valve's connection to the broker, in place of Zigbee2MQTT.

use std::thread;

use hearth_config::House;
use hearth_drivers::mock::SimulatedHouse;
use rumqttc::{Client, Event, MqttOptions, Packet, QoS};

use super::{broker::LARGEST_PACKET, inputs::RECONNECT_PAUSE};

const COMMANDS: &str = "zigbee2mqtt/+/set";

pub(super) struct Radio(Client);

impl Radio {
    /// From now on, the valve obeys its commands.
    pub fn connect(house: &House, simulated: SimulatedHouse) -> Self {
        let mut options =
            MqttOptions::new("hearth-demo-radio", &house.broker.host, house.broker.port);
        options.set_max_packet_size(LARGEST_PACKET, LARGEST_PACKET);
        let (client, mut connection) = Client::new(options, 256);
        let subscriber = client.clone();
        thread::spawn(move || {
            let mut is_subscribed = false;
            for event in connection.iter() {
                match event {
                    Ok(Event::Incoming(Packet::Publish(message))) => {
                        simulated.hear(&message.topic, &String::from_utf8_lossy(&message.payload));
                    }
                    Ok(_) if is_subscribed => {}
                    Ok(_) => {
                        is_subscribed = subscriber.try_subscribe(COMMANDS, QoS::AtMostOnce).is_ok()
                    }
                    Err(_) => {
                        is_subscribed = false;
                        thread::sleep(RECONNECT_PAUSE);
                    }
                }
            }
        });
        Self(client)
    }

    /// A report that finds the queue full is lost, as it may be on a radio.
    pub fn send_reports(&self, simulated: &SimulatedHouse) {
        for (topic, payload) in simulated.take_reports() {
            let _ = self.0.try_publish(topic, QoS::AtMostOnce, false, payload);
        }
    }
}
