//! Telling Hearth's own topics apart.

/// The `base_topic` of `[mqtt]`.
#[derive(Clone)]
pub struct BaseTopic(pub String);

impl BaseTopic {
    /// Whether a topic or filter carries commands. A sensor may live under the base too.
    pub fn is_command(&self, topic: &str) -> bool {
        let mut levels = self.levels(topic);
        matches!(
            (levels.next(), levels.nth(1)),
            (Some("set"), _) | (Some("rooms" | "tanks"), Some("set"))
        ) || is_inbox(topic)
    }

    pub fn is_error(&self, topic: &str) -> bool {
        self.levels(topic).last() == Some("error")
    }

    /// The levels below the base, or none.
    fn levels<'a>(&self, topic: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        let rest = topic
            .strip_prefix(&self.0)
            .and_then(|rest| rest.strip_prefix('/'));
        rest.into_iter().flat_map(|rest| rest.split('/'))
    }
}

/// Whether this is a rule's inbox, under any base topic: daemons with different base topics may
/// share inboxes.
fn is_inbox(topic: &str) -> bool {
    let mut levels = topic.rsplit('/');
    (levels.next(), levels.nth(1)) == (Some("inbox"), Some("agents"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inbox_is_kept_like_a_command_under_any_base() {
        let base = BaseTopic("barn".into());
        assert!(base.is_command("barn/agents/+/inbox"));
        assert!(base.is_command("farm/agents/tariff/inbox"));
        assert!(!base.is_command("barn/post/+/inbox"));
    }

    #[test]
    fn a_sensor_under_the_base_topic_is_no_command() {
        let base = BaseTopic("my/home".into());
        for command in ["set", "rooms/+/set", "rooms/+/set/#", "rooms/hall/set/mode"] {
            assert!(base.is_command(&format!("my/home/{command}")), "{command}");
        }
        for other in [
            "my/home/rooms/set/temperature",
            "my/home/probe",
            "my/homes/set",
            "set",
        ] {
            assert!(!base.is_command(other), "{other}");
        }
    }
}
