//! `flex`, and `fallback_duty = "learned"`.

use crate::{config, fahrenheit_hall, hall, mistakes::refused};

const ADAPTIVE: &str = "control = 'adaptive'\n";

#[test]
fn each_mistake_names_its_line_and_key() {
    for (keys, words) in [
        ("flex = 1", "such as [0.5, 1.5]"),
        ("flex = [1]", "such as [0.5, 1.5]"),
        ("flex = [-0.5, 1]", "from 0 to 5"),
        ("flex = [1, 6]", "from 0 to 5"),
        ("fallback_duty = 'learnt'", r#""learned", or a share"#),
    ] {
        let key = keys.split(' ').next().unwrap();
        refused(
            &hall(&format!("{ADAPTIVE}{keys}")),
            &format!("13: rooms.hall.{key}"),
            words,
        );
    }
    refused(&hall("flex = [1, 1]"), "12: rooms.hall.flex", "adaptive");
    refused(
        &hall("fallback_duty = 'learned'"),
        "12: rooms.hall.fallback_duty",
        "adaptive",
    );
}

#[test]
fn flex_is_in_the_files_degrees() {
    let config = config(&fahrenheit_hall(&format!("{ADAPTIVE}flex = [0.9, 2.7]")));
    let flex = config.flex.values().next().unwrap();
    assert!((flex.under.kelvin() - 0.5).abs() + (flex.over.kelvin() - 1.5).abs() < 1e-6);
    assert!(
        config
            .advice()
            .join("\n")
            .contains("`flex` does nothing until there is a [tariff]")
    );
}

#[test]
fn a_room_on_hysteresis_may_share_defaults_with_adaptive_ones() {
    let defaults = "room_defaults = { flex = [1, 1], fallback_duty = 'Learned' }\n";
    let plain = config(&format!("{defaults}{}", hall("")));
    assert!(plain.flex.is_empty() && plain.rooms[0].fallback_duty == 0.25);
    assert!(
        plain
            .advice()
            .join("\n")
            .contains("heats for 25% of the time")
    );

    let adaptive = config(&format!("{defaults}{}", hall(ADAPTIVE)));
    assert_eq!(
        (adaptive.flex.len(), adaptive.learned_fallbacks.len()),
        (1, 1)
    );
    let own = hall(&format!("{ADAPTIVE}flex = false"));
    assert!(config(&format!("{defaults}{own}")).flex.is_empty());
}
