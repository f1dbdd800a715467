//! The demo's welcome, its help and the format of its log lines.

use hearth_config::House;

pub(super) fn welcome(house: &House, speed: u16) -> String {
    let rooms = house.rooms.len();
    let page =
        (house.web.listen).map(|address| format!("Open http://{address}/ in a browser.\n\n"));
    format!(
        "{}Hearth is running a simulated house of {rooms} rooms and a boiler, \
         at {speed} times real speed.\n{}",
        page.unwrap_or_default(),
        help(house)
    )
}

pub(super) fn help(house: &House) -> String {
    let hearth = std::env::args_os().next().unwrap_or("hearth".into());
    let hearth = hearth.display();
    let broker = format!("-h 127.0.0.1 -p {}", house.broker.port);
    format!(
        "
Type a line and press Enter:

  open living, close living       open or close a window
  unplug bedroom, plug bedroom    pull a sensor out, or put it back
  living preset away              choose comfort, eco or away; none clears it
  living target 23                or: studio mode off
  kitchen knob +2                 turn the radiator valve's knob
  weather -10                     change the temperature outside
  bedroom 12                      chill a room at once
  help, quit

Or, from another terminal:

  {hearth} status
  {hearth} why living
  mosquitto_sub {broker} -t 'hearth/#' -v
  mosquitto_pub {broker} -t hearth/rooms/living/set/preset -m away
  mosquitto_pub {broker} -t demo/rooms/living/window -m open
  mosquitto_pub {broker} -t demo/sensors/bedroom -m unplug
"
    )
}

/// One log line, without a repeat of its subject.
pub(super) fn line(clock: &str, subject: &str, text: &str) -> String {
    let own_name = text
        .strip_prefix(subject)
        .and_then(|rest| rest.strip_prefix(": "));
    format!("{clock}  {subject:<8} {}", own_name.unwrap_or(text))
}
