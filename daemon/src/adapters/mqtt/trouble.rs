//! Why there is no connection, when to try again, and what is worth logging.

use std::time::Duration;

use rumqttc::{ConnectReturnCode, ConnectionError, StateError};

const SHORTEST_WAIT: Duration = Duration::from_millis(100);
const LONGEST_WAIT: Duration = Duration::from_secs(5);
/// After this many brief connections in a row, each new one is no longer news.
const FLAPPING: u32 = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trouble {
    Unreachable,
    Login,
    Certificate,
    Handshake,
    Flapping,
}

impl Trouble {
    /// What kind of failure to connect this is, and its cause in words.
    pub fn of(error: &ConnectionError) -> (Self, String) {
        use ConnectReturnCode::{BadUserNamePassword, NotAuthorized};
        let kind = match error {
            ConnectionError::ConnectionRefused(BadUserNamePassword | NotAuthorized) => {
                return (Self::Login, "it refused the username or password".into());
            }
            ConnectionError::Tls(_) => Self::Certificate,
            ConnectionError::MqttState(_) | ConnectionError::NotConnAck(_) => Self::Handshake,
            _ => Self::Unreachable,
        };
        (kind, cause(error))
    }

    pub fn fix(self) -> &'static str {
        match self {
            Self::Unreachable => {
                "Check that the broker is running, and `host` and `port` in [mqtt]"
            }
            Self::Login => "Check `username` and `password` in [mqtt], then reload",
            Self::Certificate => {
                "Check that `port` in [mqtt] speaks TLS, that `ca_file` holds the authority of \
                 the broker's certificate, and that the certificate names `host`"
            }
            Self::Handshake => "Check `port`, `tls`, `username` and `password` in [mqtt]",
            Self::Flapping => {
                "It keeps hanging up: see its log, and whether another Hearth on this machine \
                 has the same `base_topic`"
            }
        }
    }
}

/// Without the layers of names that rumqttc puts before it.
pub fn cause(error: &ConnectionError) -> String {
    match error {
        ConnectionError::Io(cause)
        | ConnectionError::Tls(rumqttc::TlsError::Io(cause))
        | ConnectionError::MqttState(
            StateError::Io(cause) | StateError::Deserialization(rumqttc::Error::Io(cause)),
        ) => cause.to_string(),
        ConnectionError::MqttState(StateError::ConnectionAborted) => "it hung up".into(),
        ConnectionError::MqttState(StateError::AwaitPingResp)
        | ConnectionError::NetworkTimeout
        | ConnectionError::FlushTimeout => "it does not answer".into(),
        other => other.to_string(),
    }
}

/// The run of failures since the last steady connection.
#[derive(Default)]
pub struct Outage {
    wait: Duration,
    told: Vec<Trouble>,
    connections: u32,
}

impl Outage {
    /// How long to wait before the next try; twice the last.
    pub fn back_off(&mut self) -> Duration {
        self.wait = (self.wait * 2).clamp(SHORTEST_WAIT, LONGEST_WAIT);
        self.wait
    }

    /// Whether this kind of trouble is yet to be logged.
    pub fn is_news(&mut self, trouble: Trouble) -> bool {
        let news = !self.told.contains(&trouble);
        if news {
            self.told.push(trouble);
        }
        news
    }

    pub fn connected(&mut self) {
        self.connections = self.connections.saturating_add(1);
        if !self.is_flapping() {
            self.told.clear();
            self.wait = Duration::ZERO;
        }
    }

    pub fn is_flapping(&self) -> bool {
        self.connections > FLAPPING
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_double_up_to_a_limit() {
        let mut outage = Outage::default();
        let waits = [(); 8].map(|()| outage.back_off().as_millis());
        assert_eq!(waits, [100, 200, 400, 800, 1600, 3200, 5000, 5000]);
    }

    #[test]
    fn each_kind_of_trouble_is_logged_once_an_outage() {
        let mut outage = Outage::default();
        let troubles = [
            Trouble::Unreachable,
            Trouble::Login,
            Trouble::Login,
            Trouble::Unreachable,
        ];
        assert_eq!(
            troubles.map(|trouble| outage.is_news(trouble)),
            [true, true, false, false]
        );
        outage.connected();
        assert!(outage.is_news(Trouble::Unreachable));
    }

    #[test]
    fn a_broker_that_keeps_hanging_up_is_backed_off_from_in_silence() {
        let mut outage = Outage::default();
        let mut flap = || {
            outage.connected();
            (outage.is_news(Trouble::Flapping), outage.back_off())
        };
        assert_eq!(
            [(); 20].map(|()| flap()).last(),
            Some(&(false, LONGEST_WAIT))
        );
    }
}
