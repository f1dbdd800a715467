"""The arm64 package on an emulated Pi 3, whose pins keep their level as on Raspberry Pi OS.

Start it with tests/pi/run. The tests share one boot, and each begins with a fresh service.
"""

import json
import os
import unittest

from pi import Pi, eventually

HOUSE_FILE = "/etc/hearth/hearth.toml"
DROP_IN = "/run/systemd/system/hearth.service.d/test.conf"
I2C_DRIVER = "/sys/bus/platform/drivers/i2c-bcm2835"
I2C_ADAPTER = "3f804000.i2c"
INSTALL = "dpkg -i --force-depends /root/hearth.deb"  # The image has no package database.
HALL, STUDY = 17, 27
LOW, HIGH = "out 0", "out 1"

# The study's relay is active-low. Both rooms start warm.
HOUSE = """
sensors.hall = { type = "lm75", address = 0x48, interval = "1s", timeout = "20s" }
sensors.study = { type = "lm75", address = 0x49, interval = "1s", timeout = "20s" }
relays.hall = { type = "gpio", pin = 17, min_on = "0s", min_off = "0s" }
relays.study = { type = "gpio", pin = 27, invert = true, min_on = "0s", min_off = "0s" }
rooms.hall = { sensor = "hall", heat = "hall", target = 21 }
rooms.study = { sensor = "study", heat = "study", target = 21 }
"""
PLUG = 'relays.plug = { type = "mqtt", topic = "plug/set" }\n'
BROKEN = "[rooms.hall\n"

# Debian's kernel has no /dev/gpiomem, so here rppal needs /dev/mem and root.
AS_ROOT = """[Service]
User=root
DeviceAllow=/dev/mem rw
CapabilityBoundingSet=CAP_SYS_RAWIO
"""

pi = Pi()
fresh_install: dict[str, str] = {}


def setUpModule() -> None:
    unittest.addModuleCleanup(pi.rig, "down")
    pi.rig("up")
    pi.rig("put", os.environ["HEARTH_DEB"], "/root/hearth.deb")
    fresh_install["output"] = pi.run(INSTALL)
    fresh_install["service"] = pi.service("ActiveState")
    fresh_install["pins"] = " ".join(pi.level(pin) for pin in (HALL, STUDY))
    fresh_install["house file"] = pi.run(f"cat {HOUSE_FILE}")


def feel(hall: float, study: float) -> None:
    pi.rig("temp", str(hall), "t0")
    pi.rig("temp", str(study), "t1")


def heat_both_rooms() -> None:
    feel(15, 15)
    pi.await_level(HALL, HIGH)
    pi.await_level(STUDY, LOW)


def await_both_off() -> None:
    pi.await_level(HALL, LOW)
    pi.await_level(STUDY, HIGH)


def hall_state() -> dict[str, object]:
    return dict(json.loads(pi.run("mosquitto_sub -C 1 -W 200 -t hearth/rooms/hall/state")))


def hall_history() -> list[float | None]:
    url = "http://127.0.0.1:8420/api/rooms/hall/history?span=day"
    return list(json.loads(pi.run(f"busybox wget -qO- {url}"))["temperature"])


class FreshInstall(unittest.TestCase):
    def test_it_runs_switches_nothing_and_says_what_to_do_next(self) -> None:
        self.assertEqual(fresh_install["service"], "active")
        self.assertEqual(fresh_install["pins"], "in in")
        self.assertIn(HOUSE_FILE, fresh_install["output"])

    def test_the_starter_file_is_a_valid_room_once_uncommented(self) -> None:
        examples = fresh_install["house file"].partition("\n\n")[2]
        pi.write("/tmp/starter.toml", examples.replace("\n# ", "\n").replace("YOUR TOPIC", "k3v9"))
        self.assertIn("1 room", pi.run("hearth check --config /tmp/starter.toml"))

    def test_the_man_page_and_completions_know_the_commands(self) -> None:
        self.assertIn(r"relays\-off", pi.run("zcat /usr/share/man/man1/hearth.1.gz"))
        offered = pi.run(
            "bash -c '. /usr/share/bash-completion/completions/hearth; COMP_WORDS=(hearth rel);"
            " COMP_CWORD=1; _hearth hearth rel hearth; echo $COMPREPLY'"
        )
        self.assertEqual(offered, "relays-off")


class Service(unittest.TestCase):
    def setUp(self) -> None:
        pi.run("systemctl stop hearth; rm -f /var/lib/hearth/*")
        pi.write(HOUSE_FILE, HOUSE)
        feel(23, 23)
        pi.run("systemctl reset-failed; systemctl start hearth")
        await_both_off()
        self.start = pi.now()

    def check_that_readings_drive_the_pins(self) -> None:
        feel(15, 23)
        pi.await_level(HALL, HIGH)
        self.assertEqual(pi.level(STUDY), HIGH)
        feel(23, 15)
        pi.await_level(HALL, LOW)
        pi.await_level(STUDY, LOW)

    def check_recovery_from(self, signal: str) -> None:
        heat_both_rooms()
        before = pi.service("MainPID")
        pi.run(f"kill -{signal} {before}")
        await_both_off()
        pi.await_level(HALL, HIGH)
        self.assertNotIn(pi.service("MainPID"), (before, "0"))
        self.assertIn("relays told off: hall, study", pi.messages(self.start))

    def test_cold_switches_on_and_warm_off_as_an_unprivileged_user(self) -> None:
        self.check_that_readings_drive_the_pins()
        process = f"/proc/{pi.service('MainPID')}"
        self.assertEqual(pi.run(f"stat -c %U {process}"), "hearth")
        self.assertRegex(pi.run(f"cat {process}/status"), r"CapEff:\s0+\n")

    def test_the_rppal_backend_switches_too_and_goes_off_after_a_kill(self) -> None:
        self.addCleanup(pi.run, f"systemctl stop hearth; rm {DROP_IN}; systemctl daemon-reload")
        pi.write(HOUSE_FILE, f'gpio.backend = "rppal"\n{HOUSE}')
        pi.write(DROP_IN, AS_ROOT)
        pi.run("systemctl daemon-reload && systemctl restart hearth")
        self.check_that_readings_drive_the_pins()
        self.assertNotIn("hearth", pi.run("gpioinfo"), "the pins are claimed through cdev")
        self.check_recovery_from("KILL")

    def test_after_kill_9_the_pins_go_off_and_the_service_returns(self) -> None:
        self.check_recovery_from("KILL")

    def test_after_a_hang_the_pins_go_off_and_the_service_returns(self) -> None:
        self.check_recovery_from("STOP")
        self.assertIn("Watchdog timeout", pi.messages(self.start))

    def test_after_kill_9_with_a_broken_file_the_pins_go_off_and_heat_returns(self) -> None:
        pi.write(HOUSE_FILE, BROKEN)
        self.check_recovery_from("KILL")
        self.assertIn("HAS MISTAKES", pi.service("StatusText"))
        pi.write(HOUSE_FILE, HOUSE)
        pi.run("systemctl reload hearth")
        eventually("a plain status", lambda: "MISTAKES" not in pi.service("StatusText"))

    def test_a_stop_with_a_broken_file_leaves_the_pins_off(self) -> None:
        heat_both_rooms()
        pi.write(HOUSE_FILE, BROKEN)
        pi.run("systemctl stop hearth")
        self.assertEqual((pi.level(HALL), pi.level(STUDY)), (LOW, HIGH))
        self.assertEqual(pi.service("ActiveState"), "inactive")

    def test_without_the_i2c_adapter_heat_stops_quietly_and_with_it_resumes(self) -> None:
        heat_both_rooms()
        daemon = pi.service("MainPID")
        pi.run(f"echo {I2C_ADAPTER} >{I2C_DRIVER}/unbind")
        try:
            await_both_off()
            complaints = pi.journal(self.start, "-u hearth SENSOR=hall")
        finally:
            pi.run(f"echo {I2C_ADAPTER} >{I2C_DRIVER}/bind")
        self.assertIn(len(complaints), range(1, 5), "twenty failed readings make few lines")
        heat_both_rooms()
        self.assertEqual(pi.service("MainPID"), daemon)

    def test_the_journal_tells_one_room_s_switchings_with_their_reasons(self) -> None:
        self.check_that_readings_drive_the_pins()
        pi.await_message(self.start, "relay hall off")
        story = pi.journal(self.start, "-u hearth ROOM=hall")
        self.assertEqual([(it["RELAY"], it["PRIORITY"]) for it in story], [("hall", "5")] * 2)
        self.assertRegex(story[0]["MESSAGE"], "relay hall on: .*15 °C")
        self.assertRegex(story[1]["MESSAGE"], "relay hall off: .*23 °C")

    def test_a_reload_applies_a_good_file_and_fails_on_a_broken_one(self) -> None:
        pi.write(HOUSE_FILE, HOUSE.replace("target = 21", "target = 26"))
        pi.run("systemctl reload hearth")
        pi.await_level(HALL, HIGH)
        pi.write(HOUSE_FILE, BROKEN)
        pi.run("! systemctl reload hearth")
        self.assertIn("hearth.toml:1", pi.messages(self.start, "-u hearth -p err"))
        self.assertEqual(pi.level(HALL), HIGH)

    def test_an_upgrade_keeps_the_house_file_and_spares_a_daemon_whose_file_is_broken(self) -> None:
        heat_both_rooms()
        first = pi.service("MainPID")
        pi.run(INSTALL)
        second = pi.service("MainPID")
        self.assertNotIn(second, (first, "0"))
        self.assertEqual(pi.run(f"cat {HOUSE_FILE}"), HOUSE.strip())
        pi.write(HOUSE_FILE, BROKEN)
        self.assertIn("not restarted", pi.run(INSTALL))
        self.assertEqual(pi.service("MainPID"), second)
        pi.await_level(HALL, HIGH)

    def test_an_upgrade_spares_a_daemon_that_could_not_read_its_password(self) -> None:
        self.addCleanup(pi.run, "rm /etc/hearth/secret")
        daemon = pi.service("MainPID")
        pi.run("echo hunter2 >/etc/hearth/secret; chmod 600 /etc/hearth/secret")
        pi.write(HOUSE_FILE, f'mqtt = {{ username = "pi", password_file = "secret" }}\n{HOUSE}')
        self.assertIn("not restarted", pi.run(INSTALL))
        self.assertEqual(pi.service("MainPID"), daemon)

    def test_removing_the_package_leaves_the_pins_off(self) -> None:
        self.addCleanup(pi.run, INSTALL)
        heat_both_rooms()
        pi.run(f"dpkg --purge hearth && test ! -e /var/lib/hearth && test ! -e {HOUSE_FILE}")
        self.assertEqual((pi.level(HALL), pi.level(STUDY)), (LOW, HIGH))

    def test_a_target_set_before_a_hard_reset_is_in_force_after_it(self) -> None:
        # The installation goes to the card now. Saving the target is up to Hearth.
        pi.run("sync")
        eventually("the broker link", lambda: hall_state()["temperature"] == 23)
        pi.run("mosquitto_pub -q 1 -t hearth/rooms/hall/set/target -m 26")
        eventually("the new target", lambda: hall_state()["target"] == 26)
        pi.rig("reset")
        feel(23, 23)
        pi.await_level(HALL, HIGH)
        pi.run("systemctl start mosquitto")
        self.assertEqual(hall_state()["target"], 26)
        # On a busy host the unit's wait for udev may run out; until then no device is refused.
        boot, _, _ = pi.run("journalctl -b -u hearth").partition("waiting for udev queue")
        self.assertNotIn("Permission denied", boot)

    def test_at_shutdown_the_broker_outlasts_hearth(self) -> None:
        pi.write(HOUSE_FILE, HOUSE + PLUG)
        pi.run("systemctl reload hearth")
        pi.await_message(self.start, "3 relays")
        pi.run("systemd-run --quiet --on-active=2 systemctl halt")
        pi.await_halt()
        pi.rig("reset")
        pi.run("systemctl start mosquitto")
        ending = pi.run("journalctl -b -1 -o cat -u hearth -u mosquitto")
        self.assertRegex(ending, r"(?s)relays told off: hall, study, plug.*Stopping mosquitto")


class UpgradeFromTheRelease(unittest.TestCase):
    def test_it_asks_nothing_and_keeps_the_house_the_settings_and_the_history(self) -> None:
        pi.rig("put", os.environ["RELEASED_DEB"], "/root/released.deb")
        pi.run("dpkg --purge hearth && dpkg -i --force-depends /root/released.deb")
        pi.write(HOUSE_FILE, HOUSE)
        feel(12.5, 23)
        pi.run("systemctl start mosquitto && systemctl restart hearth")
        eventually("the broker link", lambda: hall_state()["temperature"] == 12.5)
        pi.run("hearth set hall 26 && hearth set study 25 --for 5h")
        eventually("a sample", lambda: 12.5 in hall_history())
        # A later sample has to be another one.
        pi.run("systemctl stop hearth && date -s '20 minutes'")
        feel(23, 23)
        pi.run("systemctl start hearth")
        released = pi.service("MainPID")

        # With no terminal, a question would fail it.
        pi.run(INSTALL)
        self.assertNotIn(pi.service("MainPID"), (released, "0"))
        self.assertEqual(pi.run(f"cat {HOUSE_FILE}"), HOUSE.strip())
        pi.await_level(HALL, HIGH)
        pi.await_level(STUDY, LOW)
        study = json.loads(pi.run("mosquitto_sub -C 1 -W 200 -t hearth/rooms/study/state"))
        self.assertEqual((hall_state()["target"], study["target"]), (26, 25))
        self.assertIsNotNone(study["until"])
        eventually("the release's sample", lambda: 12.5 in hall_history())
        self.assertNotIn("ruined", pi.run("ls /var/lib/hearth"))


if __name__ == "__main__":
    unittest.main()
