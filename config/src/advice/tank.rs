//! Water that will be hotter than its owner may think.

use super::about;
use crate::{Config, Id, Tank};

pub(super) fn scalding(house: &Config) -> Option<String> {
    let passes_target = |id: &Id, tank: &Tank| {
        let target = house.rooms.get(id).map(|it| it.target);
        let stores_heat = house.tariff.is_some() && tank.heater.is_some();
        !tank.has_written_max && (stores_heat || tank.legionella.map(|it| it.temperature) > target)
    };
    about(
        "tank",
        &house.tanks,
        passes_target,
        "a legionella cycle or cheap power takes the water past its `target`, where it scalds in \
         seconds; fit a mixing valve, and write `max_target` to say how hot it may get",
    )
}
