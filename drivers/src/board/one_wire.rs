//! The 1-Wire bus, as the kernel shows it in sysfs.

use std::{fs, io, path::Path};

use super::Fault;

pub(super) const DEVICES: &str = "/sys/bus/w1/devices";

pub(super) fn ids(devices: &Path) -> Result<Vec<String>, Fault> {
    let entries = fs::read_dir(devices).map_err(|error| unread(devices, devices, &error))?;
    Ok(entries
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect())
}

pub(super) fn read(devices: &Path, id: &str) -> Result<String, Fault> {
    let path = devices.join(id).join("w1_slave");
    fs::read_to_string(&path).map_err(|error| unread(devices, &path, &error))
}

fn unread(devices: &Path, path: &Path, error: &io::Error) -> Fault {
    let remedy = if error.kind() == io::ErrorKind::PermissionDenied {
        "let the user that runs Hearth read it"
    } else if devices.exists() {
        "check the probe's wiring, and its `id` with `hearth scan`"
    } else {
        "for DS18B20 probes, enable 1-Wire with `sudo raspi-config nonint do_onewire 0` and reboot"
    };
    Fault::new(format!("cannot read {}: {error}", path.display()), remedy)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_probe_is_a_folder_and_a_disabled_bus_is_told_from_an_absent_probe() {
        let sys = tempfile::tempdir().unwrap();
        let devices = sys.path().join("devices");
        assert!(
            ids(&devices)
                .unwrap_err()
                .to_string()
                .contains("do_onewire")
        );
        fs::create_dir_all(devices.join("28-01")).unwrap();
        fs::write(devices.join("28-01/w1_slave"), "bytes").unwrap();
        assert_eq!(ids(&devices).unwrap(), ["28-01"]);
        assert_eq!(read(&devices, "28-01").unwrap(), "bytes");
        assert!(
            read(&devices, "28-02")
                .unwrap_err()
                .to_string()
                .contains("wiring")
        );
    }
}
