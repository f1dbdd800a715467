//! Settings out: the one place where a command that the guard has approved becomes actions.

use hearth_climate::RelayCommand;
use hearth_config::Output;
use hearth_drivers::network;
use hearth_guard::Setting;

use crate::gateway::{Action, Context, Publication};

pub(in crate::gateway) fn actuate(cx: &mut Context, command: &RelayCommand) {
    let (relay, on) = (&command.relay, command.setting() == Setting::Switch(true));
    match &relay.output {
        Output::Wired(_) => {
            let relay = command.id.clone();
            cx.actions.push_back(Action::Switch { relay, on });
        }
        Output::Network(output) => {
            for (topic, payload) in network::command(output, relay.invert, on) {
                cx.publish(Publication::transient(topic, payload));
            }
        }
    }
}
