//! Where a tank gets its heat.

use std::{sync::Arc, time::Duration};

use indexmap::IndexMap;

use crate::{
    Boiler, BoilerDevice, Equipment, Id, Load, MqttRelay, NetworkRelay, Output, PerDirection,
    Relay, RelayDevice, Stage,
    duration::minutes,
    reader::Table,
    sections::{Context, claims::Claim, equipment, plant, thermostat::suffixed},
};

/// The heater joins a boiler's own circuit that has not charged the tank in this time.
const HEATER_JOINS_AFTER: Duration = minutes(90);

pub(super) struct Supply {
    pub equipment: Arc<Equipment>,
    pub plant: Option<Id>,
    pub valve: Option<Id>,
    pub heater: Option<Id>,
    pub beside_plant: Option<Arc<Equipment>>,
    pub coil_source: Option<Id>,
    /// The relay that stands for a boiler's own hot-water circuit.
    pub circuit: Option<(Id, Relay)>,
}

pub(super) fn read(
    id: &Id,
    table: &Table,
    cx: &Context,
    plants: &IndexMap<Id, plant::Written>,
    boilers: &IndexMap<Id, Boiler>,
) -> Option<Supply> {
    let plant = table.optional("plant", |value| value.reference("plants", plants));
    let valve = equipment::relay(table, "valve", Load::Radiator, cx);
    let heater = equipment::relay(table, "heat", Load::Electric, cx);
    let own = Arc::new(with_stages(
        heater.iter().cloned().map(Stage::plain).collect(),
    ));
    let mut supply = Supply {
        equipment: own.clone(),
        plant: None,
        valve,
        heater,
        beside_plant: None,
        coil_source: None,
        circuit: None,
    };
    if !table.has("plant") {
        if table.has("valve") {
            table.refuse("valve", "a valve needs a `plant` to feed it; one whose end switch fires the boiler is the tank's `heat`");
        } else if !table.has("heat") {
            table.refuse(
                "heat",
                "nothing heats this tank; name a relay in `heat`, or a `plant`",
            );
        }
        return supply.heater.is_some().then_some(supply);
    }
    let written = plants.get(plant.as_ref()?)?;
    written.note_room();
    let stages = &written.plant.equipment.stages.heat;
    if !written.can.heat {
        table.refuse("plant", "this plant has no `heat`");
    }
    supply.coil_source = Some(stages.first()?.relay.clone());
    if table.has("valve") {
        supply.equipment = written.plant.equipment.clone();
        supply.beside_plant = supply.heater.is_some().then_some(own);
        return Some(Supply { plant, ..supply });
    }
    // A boiler that could not be read has been refused already.
    let first_boiler = stages.iter().find(|it| cx.boilers.contains_key(&it.relay));
    let device = match first_boiler {
        Some(stage) => hot_water_switch(&boilers.get(&stage.relay)?.device),
        None => None,
    };
    let Some(device) = device else {
        let problem = "a tank on a plant needs a `valve`, unless the plant's boiler is an `otgw` or \
                       an `ems-esp` with a hot-water circuit of its own";
        table.refuse("valve", problem);
        return None;
    };
    cx.claims
        .reserve(Claim::topic(&device.topic), table, "plant");
    let circuit = suffixed(id, "circuit", |it| cx.has_output(it))?;
    let heater = supply.heater.iter().map(|relay| Stage {
        after: Some(HEATER_JOINS_AFTER),
        backup: true,
        ..Stage::plain(relay.clone())
    });
    let stages = [Stage::plain(circuit.clone())].into_iter().chain(heater);
    supply.equipment = with_stages(stages.collect()).into();
    supply.coil_source = first_boiler.map(|it| it.relay.clone());
    supply.circuit = Some((circuit, circuit_relay(device)));
    Some(supply)
}

fn with_stages(heat: Vec<Stage>) -> Equipment {
    let cool = Vec::new();
    Equipment {
        stages: PerDirection { heat, cool },
        fan: None,
        pump: None,
        overrun: Duration::ZERO,
        reversing: None,
        changeover: Duration::ZERO,
    }
}

/// The boiler chooses its own flow for the tank, and gives the tank priority by itself.
fn hot_water_switch(boiler: &BoilerDevice) -> Option<MqttRelay> {
    let (topic, on, off) = match boiler {
        BoilerDevice::Otgw { base_topic, device } => {
            (format!("{base_topic}/set/{device}/hotwater"), "1", "0")
        }
        // A single charge, which unlike `activated` is not written to the boiler's EEPROM.
        BoilerDevice::EmsEsp { base_topic } => {
            (format!("{base_topic}/boiler/dhw/onetime"), "on", "off")
        }
        BoilerDevice::Mqtt(_) => return None,
    };
    Some(MqttRelay {
        topic,
        on: on.into(),
        off: off.into(),
        state_topic: None,
        availability_topic: boiler.availability_topic(),
    })
}

fn circuit_relay(device: MqttRelay) -> Relay {
    Relay {
        output: Output::Network(NetworkRelay {
            device: RelayDevice::Mqtt(device),
            refresh: minutes(10),
            lease: None,
        }),
        invert: false,
        load: Load::Boiler,
        power: 0,
        min_on: minutes(3),
        min_off: minutes(3),
    }
}
