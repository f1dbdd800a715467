//! Changing to another house while the daemon runs.

use hearth_config::Config;
use log::{error, warn};

use super::Control;
use crate::{
    adapters::{
        house_file,
        mqtt::{self, FinalOffs},
        store::last_house,
        systemd,
    },
    gateway,
};

impl Control {
    /// `loaded` is the house file as SIGHUP found it, or its mistakes.
    pub(super) fn take_house_file(&mut self, loaded: Result<Config, String>) {
        match loaded.and_then(|config| self.check_reload(config)) {
            Ok(config) => self.reload(config),
            Err(cause) => {
                let cause = cause.trim_end();
                error!("not reloaded; the running house stays in force:\n{cause}");
                self.refuse_house_file(cause);
                systemd::ready("the house file was refused; the one before it is in force");
            }
        }
    }

    pub(super) fn refuse_house_file(&mut self, cause: &str) {
        let now = self.now();
        (self.gateway).refuse_house_file(now, &last_house::problem(cause));
        self.act(now);
    }

    fn check_reload(&mut self, config: Config) -> Result<Config, String> {
        let running = self.gateway.house();
        // An editor may have emptied the file on its way to writing it.
        if house_file::is_blank(&config) && !house_file::is_blank(running) {
            return Err(house_file::BLANK.into());
        }
        if config.rooms.is_empty() && !running.rooms.is_empty() {
            return Err("the house file has no rooms; restart Hearth if that is meant".into());
        }
        (self.house_lock.renew(&config)).map_err(|cause| cause.to_string())?;
        Ok(config)
    }

    pub(super) fn reload(&mut self, config: Config) {
        // What is due by now was decided for the old wiring.
        let now = self.now();
        self.gateway.advance(now);
        self.act(now);

        let old = self.gateway.config();
        let is_leaving = old.uses_mqtt != config.uses_mqtt
            || mqtt::connection_differs(&old.broker, &config.broker);
        let has_moved = is_leaving || old.broker != config.broker;
        let final_offs = is_leaving
            .then(|| FinalOffs::of(old, self.gateway.last_messages()))
            .flatten();
        if final_offs.is_some() {
            warn!(
                "the broker's settings have changed, so every network relay is told off. None \
                 runs until Hearth has connected with the new settings"
            );
        }
        if is_leaving {
            self.gateway.leave_broker(now);
            self.act(now);
        }

        self.calls.configure(&config.web);
        self.recorder.note(&config);
        self.notice_sender.reload();
        self.wiring.configure(&config);
        self.gateway.reload(now, config);
        self.act(now);
        if has_moved {
            let config = self.gateway.config();
            (self.link).move_to(config, gateway::last_will(config), final_offs);
        }
        self.subscribe();
        self.announce("reloaded the house file");
    }
}
