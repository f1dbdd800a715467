//! The two ways to reach the demo: its standard input, and its topics.

use std::{
    io::{self, BufRead},
    sync::mpsc::SyncSender,
    thread,
    time::Duration,
};

use hearth_config::House;
use nix::sys::signal::{SigSet, Signal};
use rumqttc::{Client, Event, MqttOptions, Packet, QoS};

use super::{
    broker::LARGEST_PACKET,
    host::Cue,
    request::{Request, TOPICS},
};

const RECONNECT_PAUSE: Duration = Duration::from_millis(200);

/// The end of input ends only the listening.
pub(super) fn listen_to_keyboard(house: House, cues: SyncSender<Cue>) {
    thread::spawn(move || {
        // Under `hearth demo &` a read would suspend the whole process. Now it merely fails.
        if SigSet::from(Signal::SIGTTIN).thread_block().is_err() {
            return;
        }
        let lines = io::stdin().lock().split(b'\n').map_while(Result::ok);
        for line in lines {
            if cues
                .send(Cue::Asked(Request::typed(&house, &line)))
                .is_err()
            {
                return;
            }
        }
    });
}

/// Gives the client, for commands to Hearth.
pub(super) fn listen_to_broker(house: House, cues: SyncSender<Cue>) -> Client {
    let mut options = MqttOptions::new("hearth-demo", &house.broker.host, house.broker.port);
    options.set_max_packet_size(LARGEST_PACKET, LARGEST_PACKET);
    let (client, mut connection) = Client::new(options, 256);
    let subscriber = client.clone();
    thread::spawn(move || {
        for event in connection.iter() {
            let cue = match event {
                Ok(Event::Incoming(Packet::ConnAck(_))) => {
                    match subscriber.try_subscribe(TOPICS, QoS::AtMostOnce) {
                        Ok(()) => continue,
                        Err(error) => Cue::Asked(Err(format!("cannot hear demo/ topics: {error}"))),
                    }
                }
                Ok(Event::Incoming(Packet::Publish(message))) => {
                    Cue::Asked(Request::published(&house, &message.topic, &message.payload))
                }
                Ok(_) => continue,
                Err(_) => {
                    thread::sleep(RECONNECT_PAUSE);
                    continue;
                }
            };
            if cues.send(cue).is_err() {
                return;
            }
        }
    });
    client
}
