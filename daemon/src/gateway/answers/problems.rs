//! Which of the house's problems bear on a room.

use hearth_config::{Id, Room};

use crate::gateway::problems::ProblemCard;

/// Those of the room and of its devices, and those of the house that are among its `alarms`.
pub(super) fn of_room<'a>(
    all: &'a [ProblemCard<'a>],
    id: &Id,
    room: &Room,
    alarms: &[&str],
) -> Vec<&'a ProblemCard<'a>> {
    let sensors = || (room.sensors.iter()).chain(room.limits.iter().map(|it| &it.sensor));
    let bears = |problem: &&ProblemCard| match problem.subject.split_once('.') {
        Some(("rooms", name)) => id.as_str() == name,
        Some(("sensors", name)) => sensors().any(|it| it.as_str() == name),
        Some(("contacts", name)) => room.windows.iter().any(|it| it.as_str() == name),
        Some(_) => false,
        None => alarms.contains(&problem.code),
    };
    all.iter().filter(bears).collect()
}
