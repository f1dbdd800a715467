"""Hearth inside a real Home Assistant. Start it with tests/home-assistant/run.

Each test has programs of its own, and fails if Home Assistant logs so much as a warning.
"""

import json
import signal
import tempfile
import time
import unittest
from pathlib import Path

from programs import Broker, Hearth, HomeAssistant, eventually


def relay(name: str) -> str:
    times = 'min_on = "0s", min_off = "0s"'
    return f'relays.{name} = {{ type = "mqtt", topic = "relay/{name}", {times} }}\n'


def sensor(name: str) -> str:
    return f'sensors.{name} = {{ type = "mqtt", topic = "air/{name}", unit = "C" }}\n'


HALL = f"""
{relay("heater")}
sensors.hall = {{ type = "mqtt", topic = "air/hall", field = "temperature", unit = "C" }}
rooms.hall.name = "Hall"
rooms.hall.sensor = "hall"
rooms.hall.heat = "heater"
"""
DEN = f"""
{sensor("den")}{relay("furnace")}{relay("strips")}{relay("ac")}{relay("blower")}
rooms.den.name = "Den"
rooms.den.sensor = "den"
rooms.den.cool = "ac"
rooms.den.changeover = "0s"
"""
PLAIN_DEN = DEN + 'rooms.den.heat = "furnace"\n'
FULL_DEN = f"""{DEN}
rooms.den.heat = ["furnace", {{ relay = "strips", after = "30m", backup = true }}]
rooms.den.fan = "blower"
rooms.den.overrun = "0s"
rooms.den.presets = {{ eco = 17, away = [12, 30] }}
"""


class Discovery(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.broker = Broker(self.folder)
        self.addCleanup(self.broker.stop)
        self.broker.connect()
        self.broker.publish("air/hall", json.dumps({"temperature": 20, "humidity": 46}))
        self.broker.publish("air/den", 22)
        self.hearth = self.new_hearth("hearth")
        self.ha = HomeAssistant(self.folder / "home-assistant", self.broker.port)

    def tearDown(self) -> None:
        self.ha.stop()
        self.assertEqual(self.ha.log.read_text(), "")

    def new_hearth(self, name: str) -> Hearth:
        hearth = Hearth(self.folder / name, self.broker.port)
        self.addCleanup(hearth.stop)
        return hearth

    def test_rooms_appear_and_their_relays_follow_what_is_set(self) -> None:
        ha, broker = self.ha, self.broker
        self.hearth.start(HALL + FULL_DEN)
        ha.start()
        ha.has_devices("Den", "Hall", "Hearth")
        ha.shows(
            "climate.hall",
            state="heat",
            hvac_action="idle",
            hvac_modes=["off", "heat"],
            current_temperature=20,
            current_humidity=46,
            temperature=20,
            min_temp=5,
            max_temp=32,
            preset_modes=None,
            fan_modes=None,
        )
        ha.shows("binary_sensor.hall_problem", state="off", alarms=[])
        ha.lacks("select.hall_heat_source")

        ha.call("climate.set_temperature", "climate.hall", temperature=22.5)
        broker.carries("relay/heater", "ON")
        ha.shows("climate.hall", temperature=22.5, hvac_action="heating")
        reason = json.loads(broker.latest["hearth/rooms/hall/state"])["reason"]
        self.assertIn("22.5 °C", reason)
        ha.shows("sensor.hall_reason", state=reason)
        ha.call("climate.set_hvac_mode", "climate.hall", hvac_mode="off")
        broker.carries("relay/heater", "OFF")
        ha.shows("climate.hall", state="off", hvac_action="off")

        ha.shows("climate.den", hvac_modes=["off", "heat", "cool", "heat_cool"])
        ha.call("climate.set_hvac_mode", "climate.den", hvac_mode="heat_cool")
        ha.shows("climate.den", state="heat_cool", temperature=None)
        ha.call("climate.set_temperature", "climate.den", target_temp_low=18, target_temp_high=21)
        broker.carries("relay/ac", "ON")
        ha.shows("climate.den", target_temp_low=18, target_temp_high=21, hvac_action="cooling")
        ha.call("climate.set_preset_mode", "climate.den", preset_mode="away")
        broker.carries("relay/ac", "OFF")
        ha.shows("climate.den", preset_mode="away", target_temp_low=12, target_temp_high=30)
        ha.call("climate.set_fan_mode", "climate.den", fan_mode="on")
        ha.shows("climate.den", fan_mode="on", hvac_action="fan")
        broker.carries("relay/blower", "ON")

        ha.call("select.select_option", "select.den_heat_source", option="backup")
        ha.shows("select.den_heat_source", state="backup")
        ha.call("climate.set_temperature", "climate.den", hvac_mode="heat", temperature=24)
        broker.carries("relay/strips", "ON")
        ha.shows("climate.den", temperature=24, target_temp_low=None, preset_mode="none")
        self.assertEqual(broker.latest["relay/furnace"], "OFF")

    def test_its_own_entities_serve_as_a_sensor_and_a_window(self) -> None:
        ha, broker = self.ha, self.broker
        house = f"""{relay("heater")}
            sensors.loft = {{ type = "home-assistant", entity = "sensor.air" }}
            contacts.sash = {{ type = "home-assistant", entity = "binary_sensor.sash" }}
            rooms.loft = {{ sensor = "loft", heat = "heater", windows = ["sash"] }}
            room_defaults.window_delay = "0s"
        """
        air = {"device_class": "temperature", "unit_of_measurement": "°C"}
        configuration = {
            "mqtt": {
                "sensor": [{"name": "Air", "state_topic": "own/air", **air}],
                "binary_sensor": [{"name": "Sash", "state_topic": "own/sash"}],
            },
            "mqtt_statestream": {
                "base_topic": "homeassistant/statestream",
                "publish_attributes": True,
            },
        }

        def loft_shows(key: str, value: object) -> None:
            topic = "hearth/rooms/loft/state"
            eventually(lambda: json.loads(broker.latest.get(topic, "{}")).get(key), value, key)

        # Home Assistant streams °F to a house in °C.
        self.hearth.start(house)
        ha.start("us_customary", **configuration)
        broker.carries("homeassistant/status", "online")
        broker.publish("own/air", 10)
        broker.carries("homeassistant/statestream/sensor/air/state", "50.0")
        loft_shows("temperature", 10)
        broker.carries("relay/heater", "ON")
        broker.publish("own/sash", "ON")
        loft_shows("reason", "paused for the open window sash")
        broker.publish("own/sash", "OFF")
        loft_shows("action", "heating")

        # Hearth starts again with only what the broker has retained.
        ha.stop()
        broker.carries("homeassistant/status", "offline")
        self.hearth.stop()
        broker.carries("hearth/status", "offline")
        del broker.latest["hearth/rooms/loft/state"]
        self.hearth.start(house)
        loft_shows("temperature", 10)
        broker.carries("relay/heater", "ON")

        ha.start("metric", **configuration)
        broker.carries("homeassistant/status", "online")
        broker.publish("own/air", 21.5)
        loft_shows("temperature", 21.5)
        broker.carries("relay/heater", "OFF")

    def test_usage_is_fit_for_the_energy_dashboard(self) -> None:
        ha, broker = self.ha, self.broker
        plant = f"""{sensor("den")}{relay("burner")}
            relays.pump = {{ type = "mqtt", topic = "relay/pump" }}
            plants.boiler = {{ heat = "burner", pump = "pump" }}
            rooms.den = {{ sensor = "den", plant = "boiler" }}
        """
        powered = HALL.replace('min_on = "0s"', 'power = 90000, min_on = "0s"')
        self.hearth.start(powered + plant)
        ha.start()
        ha.has_devices("Boiler", "Hall", "Hearth", "den")
        ha.shows("sensor.boiler_run_time", device_class="duration")
        ha.lacks("sensor.boiler_energy")
        energy = {"device_class": "energy", "state_class": "total_increasing"}
        ha.shows("sensor.hall_energy", state="0", unit_of_measurement="kWh", **energy)
        for target, command in ((25, "ON"), (15, "OFF")):
            ha.call("climate.set_temperature", "climate.hall", temperature=target)
            broker.carries("relay/heater", command)
            time.sleep(0.2)
        eventually(lambda: float(ha.entity("sensor.hall_energy")["state"]) > 0, True, "energy")
        self.hearth.reload(HALL + plant)
        ha.lacks("sensor.hall_energy")

    def test_a_tariff_gives_a_price_and_a_cost_that_go_with_it(self) -> None:
        ha = self.ha
        powered = HALL.replace('min_on = "0s"', 'power = 2000, min_on = "0s"')
        tariff = 'tariff = { currency = "EUR", format = "evcc", topic = "prices" }\n'
        self.hearth.start(powered + tariff)
        ha.start()
        ha.shows("sensor.hearth_price", state="unknown", unit_of_measurement="EUR/kWh")
        ha.shows("sensor.hall_cost", state="0", device_class="monetary", state_class="total")
        self.broker.publish("prices", json.dumps([[time.time() - 60, time.time() + 3600, -0.02]]))
        ha.shows("sensor.hearth_price", state="-0.02")
        self.hearth.reload(powered)
        ha.lacks("sensor.hearth_price")
        ha.lacks("sensor.hall_cost")

    def test_a_room_with_a_lost_sensor_has_a_problem_and_can_still_be_turned_off(self) -> None:
        availability = 'unit = "C", availability_topic = "air/hall/status"'
        self.hearth.start(HALL.replace('unit = "C"', availability))
        self.ha.start()
        self.ha.shows("climate.hall", current_temperature=20)
        self.broker.publish("air/hall/status", "offline")
        self.ha.shows("binary_sensor.hall_problem", state="on", alarms=["sensor_lost"])
        self.ha.shows("climate.hall", state="heat", current_temperature=None)
        self.ha.call("climate.turn_off", "climate.hall")
        self.ha.shows("climate.hall", state="off")

    def test_either_side_can_restart(self) -> None:
        ha = self.ha
        ha.start()
        self.broker.carries("homeassistant/status", "online")
        self.hearth.start(HALL + FULL_DEN)
        ha.shows("climate.den", state="heat")
        ha.call("climate.set_preset_mode", "climate.den", preset_mode="eco")
        ha.shows("climate.den", preset_mode="eco")
        for how in (signal.SIGTERM, signal.SIGKILL):
            self.hearth.stop(how)
            ha.shows("climate.den", state="unavailable")
            self.hearth.start(HALL + FULL_DEN)
            ha.shows("climate.den", state="heat", preset_mode="eco", temperature=17)

        # As if the broker had lost what was retained: only an answer to `online` brings it back.
        ha.stop()
        self.broker.publish("homeassistant/device/hearth_hearth_hall/config", "")
        self.broker.publish("hearth/rooms/hall/state", "")
        ha.start()
        ha.shows("climate.den", state="heat", preset_mode="eco", temperature=17)
        ha.shows("climate.hall", state="heat", current_temperature=20)
        ha.call("climate.set_temperature", "climate.hall", temperature=23)
        self.broker.carries("relay/heater", "ON")
        ha.has_devices("Den", "Hall", "Hearth")

    def test_what_leaves_the_house_file_leaves_home_assistant(self) -> None:
        ha, hearth = self.ha, self.hearth
        hearth.start(HALL + FULL_DEN)
        ha.start()
        ha.shows("select.den_heat_source", state="auto")
        ha.shows("climate.den", state="heat")
        ha.call("climate.set_preset_mode", "climate.den", preset_mode="eco")
        ha.shows("climate.den", preset_mode="eco")

        hearth.reload(HALL + FULL_DEN.replace("away", "holiday"))
        ha.shows("climate.den", preset_modes=["none", "eco", "holiday"], preset_mode="eco")
        hearth.reload(HALL + PLAIN_DEN)
        ha.lacks("select.den_heat_source")
        ha.shows("climate.den", state="heat", preset_modes=None, fan_modes=None)
        hearth.reload(HALL)
        ha.has_devices("Hall", "Hearth")
        self.broker.carries("hearth/rooms/den/state", "")

        hearth.stop()
        hearth.start(FULL_DEN)
        ha.has_devices("Den", "Hearth")
        ha.shows("select.den_heat_source", state="auto")
        self.broker.carries("hearth/rooms/hall/state", "")

    def test_a_new_base_topic_replaces_the_devices_and_discovery_off_removes_them(self) -> None:
        ha, hearth = self.ha, self.hearth
        hearth.start(FULL_DEN)
        ha.start()
        ha.shows("climate.den", state="heat")
        ha.shows("select.den_heat_source", state="auto")
        hearth.reload('mqtt.base_topic = "attic"\n' + FULL_DEN.replace('"Den"', '"Attic"'))
        ha.has_devices("Attic", "Hearth attic")
        self.broker.carries("hearth/rooms/den/state", "")
        # Within a minute of a removal, a new connection would repeat it; a clean exit does not.
        hearth.stop()
        hearth.start('mqtt.base_topic = "attic"\n' + FULL_DEN)
        ha.has_devices("Den", "Hearth attic")
        hearth.reload('mqtt.base_topic = "attic"\nmqtt.discovery = false\n' + FULL_DEN)
        ha.has_devices()
        self.assertEqual(ha.ask()["entities"], {})

    def test_fahrenheit_and_celsius_houses_share_a_broker(self) -> None:
        ha = self.ha
        self.hearth.start('units = "F"\n' + HALL)
        barn = HALL.replace('"Hall"', '"Barn"').replace("relay/heater", "relay/barn")
        self.new_hearth("barn").start('mqtt.base_topic = "farm/barn"\n' + barn)
        ha.start("us_customary")
        for entity in ("climate.hall", "climate.barn"):
            ha.shows(entity, current_temperature=68, temperature=68, min_temp=41, max_temp=89.6)

        ha.call("climate.set_temperature", "climate.hall", temperature=72)
        self.broker.carries("relay/heater", "ON")
        ha.shows("climate.hall", temperature=72)
        self.assertEqual(self.broker.latest["relay/barn"], "OFF")
        ha.call("climate.set_temperature", "climate.barn", temperature=70)
        self.broker.carries("relay/barn", "ON")
        ha.shows("climate.barn", temperature=70)
        ha.shows("climate.hall", temperature=72)

    def test_the_house_lists_its_problems(self) -> None:
        ha = self.ha
        self.hearth.start(HALL)
        ha.start()
        ha.shows("binary_sensor.hearth_problem", state="off")
        ha.shows("sensor.hearth_problems", state="0", problems=[])

        (self.hearth.folder / "warm.asl").write_text("!go. +!go <- set_target(hall, 90).")
        self.hearth.reload(HALL + 'agents.warm.file = "warm.asl"')
        ha.shows("binary_sensor.hearth_problem", state="on")
        listed = json.loads(self.broker.latest["hearth/problems"])
        ha.shows("sensor.hearth_problems", state="1", problems=listed)

        long = {**listed[0], "text": '{{ 6 * 7 }} is "cold"; ' * 30}
        self.broker.publish("hearth/problems", json.dumps([long] * 25))
        cut = {**long, "text": long["text"][:499] + "…"}
        ha.shows("sensor.hearth_problems", state="25", problems=[cut] * 20)

    def test_names_stay_text_and_a_long_reason_is_cut(self) -> None:
        ha, name = self.ha, 'Küche {{ 6 * 7 }} "#+~'
        self.hearth.start(f"""
            {sensor("den")}{relay("heater")}
            [rooms."küche-2"]
            name = '{name}'
            sensor = "den"
            heat = "heater"
            presets = {{ "Früh" = 24, 007 = 16 }}
        """)
        ha.start()
        ha.has_devices(name, "Hearth")
        ha.shows("climate.kuche_6_7", friendly_name=name, state="heat")
        for preset, target in (("Früh", 24), ("007", 16)):
            ha.call("climate.set_preset_mode", "climate.kuche_6_7", preset_mode=preset)
            ha.shows("climate.kuche_6_7", preset_mode=preset, temperature=target)

        topic, reason = "hearth/rooms/küche-2/state", "{{ 6 * 7 }} °C is 'cold'; " * 20
        state = json.loads(self.broker.latest[topic])
        self.broker.publish(topic, json.dumps({**state, "reason": reason}))
        ha.shows("sensor.kuche_6_7_reason", state=reason[:254] + "…", reason=reason)


if __name__ == "__main__":
    unittest.main()
