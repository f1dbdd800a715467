//! What reaches the log. A process has one logger, so this test has a process to itself.

use std::sync::Mutex;

use bdi::{Belief, Message, Node};

struct Warnings(Mutex<Vec<String>>);

impl log::Log for Warnings {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        self.0
            .lock()
            .expect("an unpoisoned log")
            .push(record.args().to_string());
    }

    fn flush(&self) {}
}

#[derive(Clone, Debug, PartialEq)]
struct Password(&'static str);
impl Belief for Password {}

#[test]
fn a_flood_of_drops_warns_ever_more_rarely_and_shows_no_content() {
    static WARNINGS: Warnings = Warnings(Mutex::new(Vec::new()));
    log::set_logger(&WARNINGS).unwrap();
    log::set_max_level(log::LevelFilter::Warn);
    let mut node = Node::new();
    for _ in 0..10 {
        node.deliver(Message::tell(Password("secret")).sent_to("no\nbody"));
    }
    let expected = [1, 2, 4, 8]
        .map(|n| format!(r#"node: dropped a message to "no\nbody": no such agent ({n} so far)"#));
    assert_eq!(*WARNINGS.0.lock().unwrap(), expected);
}
