//! The daemon's exit: relays first, then the commands it has accepted, the disk and the broker.

use std::time::Duration;

use bdi::Time;
use indexmap::IndexMap;
use log::{info, warn};
use tokio::{task, time::timeout};

use super::Control;
use crate::{
    adapters::systemd,
    gateway::{self, Action, Publication},
};

/// The limit on each of three waits: for the disk, the broker and the wired relays.
const TIMEOUT: Duration = Duration::from_secs(3);
/// The limit on the wait for a notice that is under way.
const RECEIPT_TIMEOUT: Duration = Duration::from_secs(1);
/// Commands that share one save, and one turn of the connection.
const COMMANDS_AT_ONCE: usize = 256;

/// The latest retained message of each topic. A state is shown only once it is on disk.
type HeldBack = IndexMap<String, Publication>;

impl Control {
    pub(super) async fn stop(mut self) {
        let now = self.now();
        let mut held_back = HeldBack::new();
        self.link.stop_receiving();
        self.gateway.stop(now);
        self.act_holding_back(now, &mut held_back);
        systemd::stopping();
        self.obey_accepted_commands(now, &mut held_back).await;
        let _ = timeout(RECEIPT_TIMEOUT, self.await_receipts(now, &mut held_back)).await;

        self.history.save(self.gateway.take_history(now));
        self.records.save(self.gateway.take_records(now));
        let disk = async {
            tokio::join!(
                self.state.finish(),
                self.history.finish(),
                self.records.finish()
            )
        };
        if timeout(TIMEOUT, disk).await.is_err() {
            warn!("the disk did not take the last state in time");
        }
        let status = held_back.shift_remove(&gateway::last_will(self.gateway.house()).topic);
        for state in held_back.into_values().chain(status) {
            (self.observer)(now, &Action::Publish(state.clone()));
            self.link.publish(state);
        }
        self.link.close(TIMEOUT).await;
        self.wiring.stop(TIMEOUT);
        info!("stopped");
    }

    /// Applies the queued commands. They were acknowledged, so the broker will not send them again.
    async fn obey_accepted_commands(&mut self, now: Time, held_back: &mut HeldBack) {
        for commands in self.link.take_commands().chunks(COMMANDS_AT_ONCE) {
            task::yield_now().await;
            self.gateway.obey_after_stop(commands);
            self.act_holding_back(now, held_back);
            systemd::extend_stop();
        }
    }

    /// Without its receipt, the next run would repeat a notice.
    async fn await_receipts(&mut self, now: Time, held_back: &mut HeldBack) {
        while self.gateway.awaits_receipt() {
            self.notice_sender.wait().await;
            for receipt in self.notice_sender.take_receipts() {
                self.gateway.note_receipt(now, receipt);
            }
            self.act_holding_back(now, held_back);
        }
    }

    fn act_holding_back(&mut self, now: Time, held_back: &mut HeldBack) {
        while let Some(action) = self.gateway.poll() {
            match action {
                Action::Publish(state) if state.retain => {
                    held_back.insert(state.topic.clone(), state);
                }
                action => self.perform(now, action),
            }
        }
        self.link.send();
        self.write_log();
    }
}
