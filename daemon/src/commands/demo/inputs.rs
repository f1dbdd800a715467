//! The two ways to reach the demo: its standard input, and its topics.

use std::{
    io::{self, BufRead},
    sync::mpsc::SyncSender,
    thread,
    time::Duration,
};

use hearth_config::Config;
use nix::sys::signal::{SigSet, Signal};
use rumqttc::{Client, Event, MqttOptions, Packet, QoS};

use super::{
    broker::LARGEST_PACKET,
    console::Input,
    request::{Request, TOPICS},
};

pub(super) const RECONNECT_PAUSE: Duration = Duration::from_millis(200);

/// The demo goes on after the end of its standard input.
pub(super) fn listen_to_keyboard(house: Config, inputs: SyncSender<Input>) {
    thread::spawn(move || {
        // Under `hearth demo &` a read would suspend the whole process. Now it merely fails.
        if SigSet::from(Signal::SIGTTIN).thread_block().is_err() {
            return;
        }
        let lines = io::stdin().lock().split(b'\n').map_while(Result::ok);
        for line in lines {
            if inputs
                .send(Input::Request(Request::typed(&house, &line)))
                .is_err()
            {
                return;
            }
        }
    });
}

/// Gives the client, for commands to Hearth.
pub(super) fn listen_to_broker(house: Config, inputs: SyncSender<Input>) -> Client {
    let mut options = MqttOptions::new("hearth-demo", &house.broker.host, house.broker.port);
    options.set_max_packet_size(LARGEST_PACKET, LARGEST_PACKET);
    let (client, mut connection) = Client::new(options, 256);
    let subscriber = client.clone();
    thread::spawn(move || {
        for event in connection.iter() {
            let input = match event {
                Ok(Event::Incoming(Packet::ConnAck(_))) => {
                    match subscriber.try_subscribe(TOPICS, QoS::AtMostOnce) {
                        Ok(()) => continue,
                        Err(error) => {
                            Input::Request(Err(format!("cannot hear demo/ topics: {error}")))
                        }
                    }
                }
                Ok(Event::Incoming(Packet::Publish(message))) => {
                    Input::Request(Request::published(&house, &message.topic, &message.payload))
                }
                Ok(_) => continue,
                Err(_) => {
                    thread::sleep(RECONNECT_PAUSE);
                    continue;
                }
            };
            if inputs.send(input).is_err() {
                return;
            }
        }
    });
    client
}
