//! What one thermostat makes of its room's targets while it does not call.

use hearth_config::{Direction, Temperature};

use super::{RoomInput, RoomTargets, Steered, aim::Standby};

/// A room that was this warm when Hearth left it is in no danger of frost.
const SUMMER: Temperature = Temperature::whole_celsius(24);

impl Steered {
    /// `None` while it is best left as it is.
    pub(super) fn standby(&self, room: RoomInput) -> Option<Standby> {
        Some(match (room.release, self.choose(room.targets)) {
            // It was released at the last exit, and many units beep at each command.
            (Some(_), _) if room.is_unread && self.thermostat.has_modes() => return None,
            (Some(lasting), _) => self.released(lasting, room.frost),
            (None, Some((direction, target))) => Standby::Rest(direction, target),
            (None, None) => Standby::Shut(room.frost),
        })
    }

    /// Most air conditioners would heat to 16 °C for a frost line, which in summer helps nobody.
    pub(super) fn released(&self, lasting: RoomTargets, frost: Option<Temperature>) -> Standby {
        let is_summer = self.thermostat.has_modes() && self.last_air >= Some(SUMMER);
        let frost = frost.filter(|_| self.thermostat.relays.heat.is_some() && !is_summer);
        Standby::Release((self.choose(lasting)).or(frost.map(|it| (Direction::Heat, it))))
    }

    /// Of the targets that it can work towards, that of its present mode, or else the nearer.
    fn choose(&self, targets: RoomTargets) -> Option<(Direction, Temperature)> {
        let both = [Direction::Cool, Direction::Heat].into_iter();
        let both = both.filter(|&it| self.thermostat.relays[it].is_some());
        let present = self.last.and_then(|it| it.setting.direction);
        (both.filter_map(|it| Some((it, targets[it]?)))).max_by_key(|&(direction, target)| {
            let shortfall = self.last_air.map(|air| direction.shortfall(air, target));
            (present == Some(direction), shortfall)
        })
    }
}
