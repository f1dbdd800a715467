//! `[web]`.

use hearth_config::Web;

use crate::{house, parse};

#[test]
fn the_page_is_on_loopback_unless_the_file_says_otherwise() {
    let listen = house("").web.listen.unwrap();
    assert_eq!(listen.to_string(), "127.0.0.1:8420");
    assert_eq!(house("web.listen = false").web.listen, None);
}

#[test]
fn an_address_can_be_written_as_people_write_it() {
    for (written, address) in [
        ("'localhost:80'", "127.0.0.1:80"),
        ("'127.0.0.1'", "127.0.0.1:8420"),
        ("'[::1]:9000'", "[::1]:9000"),
        ("9000", "127.0.0.1:9000"),
        ("true", "127.0.0.1:8420"),
    ] {
        let web = house(&format!("web.listen = {written}")).web;
        assert_eq!(web.listen, address.parse().ok());
    }
}

#[test]
fn listening_beyond_loopback_needs_a_password() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("password");
    std::fs::write(&file, "staple\r\n").unwrap();
    for address in ["0.0.0.0:8420", "[::]:8420", "192.168.1.20"] {
        let text = format!("[web]\nlisten = '{address}'\n");
        let errors = parse(&text).unwrap_err();
        assert!(errors.starts_with("hearth.toml:2: web.listen:"), "{errors}");
        assert!(errors.contains("password_file"), "{errors}");

        let web: Web = house(&format!("{text}password_file = '{}'", file.display())).web;
        assert!(!format!("{web:?}").contains("staple"));
        assert_eq!(web.password.unwrap().reveal(), "staple");
    }
}

#[test]
fn a_mistake_in_web_names_its_cause() {
    for (line, cause) in [
        ("listen = ':8420'", "an IP address and a port"),
        ("listen = 'http://pi.local'", "an IP address and a port"),
        ("listen = 70000", "65535"),
        ("listen = 84.2", "false for no page"),
        ("password_file = '/dev/null'", "just the password"),
        ("hosts = ['https://example.org']", "only a name"),
    ] {
        let errors = parse(&format!("[web]\n{line}")).unwrap_err();
        assert!(errors.contains(cause), "{errors}");
    }
}
