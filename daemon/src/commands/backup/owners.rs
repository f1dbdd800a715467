//! Who owns the files that a backup or a restore writes.

use std::{
    env,
    fs::{self, File, Permissions},
    io::{self, ErrorKind},
    os::unix::fs::{MetadataExt, PermissionsExt, fchown},
    path::Path,
};

use nix::unistd::{User, geteuid};

const SERVICE_USER: &str = "hearth";

/// An owner and a mode. `None` leaves the user who runs this.
#[derive(Clone, Copy)]
pub struct Ownership {
    user: Option<u32>,
    group: Option<u32>,
    mode: u32,
}

impl Ownership {
    /// For the house's files and for the state's. The daemon may read the first, and write the second.
    pub fn for_restore(state_dir: &Path) -> (Self, Self) {
        let (user, group) = daemon_user(state_dir).unzip();
        let state = Self {
            user,
            group,
            mode: 0o600,
        };
        let house = Self {
            user: None,
            group,
            mode: if group.is_some() { 0o640 } else { 0o600 },
        };
        (house, state)
    }

    pub fn apply_to_file(self, file: &File) -> io::Result<()> {
        self.apply(file, self.mode)
    }

    /// Whoever may read a folder may enter it.
    pub fn apply_to_folder(self, folder: &Path) -> io::Result<()> {
        self.apply(&File::open(folder)?, self.mode | (self.mode & 0o444) >> 2)
    }

    fn apply(self, file: &File, mode: u32) -> io::Result<()> {
        fchown(file, self.user, self.group)?;
        file.set_permissions(Permissions::from_mode(mode))
    }
}

/// For root: the state folder's owner or, if that is root or nobody, the packaged service's user.
fn daemon_user(state_dir: &Path) -> Option<(u32, u32)> {
    if !geteuid().is_root() {
        return None;
    }
    if let Some(folder) = fs::metadata(state_dir).ok().filter(|it| it.uid() != 0) {
        return Some((folder.uid(), folder.gid()));
    }
    let user = User::from_name(SERVICE_USER).ok()??;
    Some((user.uid.as_raw(), user.gid.as_raw()))
}

/// So that the user can copy the backup off the machine. Some disks keep no owners.
pub fn give_to_sudo_user(file: &File) {
    let id = |name| env::var(name).ok()?.parse().ok();
    let _ = fchown(file, id("SUDO_UID"), id("SUDO_GID"));
}

/// Advice to add to a failure, if the state folder is closed to this user.
pub fn sudo_hint(state_dir: &Path) -> &'static str {
    match fs::read_dir(state_dir) {
        Err(cause) if cause.kind() == ErrorKind::PermissionDenied => " (try again with sudo)",
        _ => "",
    }
}
