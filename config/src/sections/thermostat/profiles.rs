//! The Zigbee radiator valves that need only their `model`. The names are Zigbee2MQTT's.

pub(super) struct Profile {
    /// The model, and the names under which others sell it.
    pub models: &'static [&'static str],
    pub setpoint_field: &'static str,
    pub position_field: Option<&'static str>,
    pub opening_field: Option<&'static str>,
    /// Each value is JSON.
    pub manual: &'static [(&'static str, &'static str)],
    pub takes_fields_singly: bool,
    pub celsius: (i16, i16),
    pub step_millikelvin: i16,
}

const USUAL: Profile = Profile {
    models: &[],
    setpoint_field: "occupied_heating_setpoint",
    position_field: Some("pi_heating_demand"),
    opening_field: None,
    manual: &[],
    takes_fields_singly: false,
    celsius: (5, 30),
    step_millikelvin: 500,
};

/// No profile forces a position or feeds an outside temperature: most valves would keep either one
/// after Hearth had died. Bosch's position lapses, and renewing it would take 96 messages a day.
pub(super) const PROFILES: &[Profile] = &[
    // Sonoff. It still shuts fully by its own sensor, whatever its opening degree.
    Profile {
        models: &["TRVZB"],
        position_field: Some("running_state"),
        opening_field: Some("valve_opening_degree"),
        manual: &[
            ("system_mode", r#""heat""#),
            ("temperature_sensor_select", r#""internal""#),
            ("smart_temperature_control", "false"),
            ("valve_closing_degree", "100"),
        ],
        celsius: (4, 35),
        ..USUAL
    },
    // Danfoss Ally, Hive and Popp.
    Profile {
        models: &["014G2461", "014G2463", "UK7004240", "701721"],
        manual: &[("programming_operation_mode", r#""setpoint""#)],
        celsius: (5, 35),
        ..USUAL
    },
    // Bosch.
    Profile {
        models: &["BTH-RA"],
        manual: &[("operating_mode", r#""manual""#)],
        ..USUAL
    },
    // Aqara. Its fields share a converter, which the bridge runs once for a message.
    Profile {
        models: &["SRTS-A01"],
        position_field: None,
        takes_fields_singly: true,
        manual: &[
            ("system_mode", r#""heat""#),
            ("preset", r#""manual""#),
            ("sensor", r#""internal""#),
        ],
        ..USUAL
    },
    // Eurotronic. Its mode `heat` is fully open.
    Profile {
        models: &["SPZB0001"],
        manual: &[("system_mode", r#""auto""#), ("trv_mode", "2")],
        ..USUAL
    },
    // Tuya. Its mode `heat` is fully open.
    Profile {
        models: &["TS0601_thermostat", "HY368", "07732L", "P5630S"],
        setpoint_field: "current_heating_setpoint",
        position_field: Some("position"),
        manual: &[("system_mode", r#""auto""#), ("preset", r#""manual""#)],
        celsius: (5, 35),
        ..USUAL
    },
    // Moes.
    Profile {
        models: &["BRT-100-TRV", "BRT-100", "Powerswitch-ZK(W)"],
        setpoint_field: "current_heating_setpoint",
        position_field: Some("position"),
        manual: &[("preset", r#""manual""#)],
        celsius: (5, 35),
        step_millikelvin: 1000,
        ..USUAL
    },
];

pub(super) fn find(model: &str) -> Option<&'static Profile> {
    let is_named = |name: &&str| name.eq_ignore_ascii_case(model.trim());
    PROFILES.iter().find(|it| it.models.iter().any(is_named))
}

/// Whether a Zigbee thermostat of this `model` needs no further keys.
pub fn has_thermostat_profile(model: &str) -> bool {
    find(model).is_some()
}
