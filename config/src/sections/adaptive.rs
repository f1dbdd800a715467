//! A room's keys that need adaptive control: `flex`, and `fallback_duty = "learned"`.

use std::ops::RangeInclusive;

use crate::{
    Control, Delta, Flex, Units,
    reader::{Table, Value},
};

const DRIFTS: RangeInclusive<Delta> = Delta::ZERO..=Delta::millikelvin(5000);
/// The duty of a `"learned"` fallback wherever the model cannot give one.
const UNLEARNED_DUTY: f64 = 0.25;

pub(super) struct Written {
    pub flex: Option<Flex>,
    pub fallback_duty: f64,
    pub is_fallback_learned: bool,
}

pub(super) fn read(table: &Table, units: Units, control: Control) -> Written {
    let flex = table.optional("flex", |value| flex(value, units));
    let (fallback_duty, is_fallback_learned) =
        (table.optional("fallback_duty", fallback)).unwrap_or_default();
    let is_adaptive = control == Control::Adaptive;
    // Rooms on hysteresis may share [room_defaults] with adaptive ones.
    let is_misplaced = |key| !is_adaptive && !table.is_template() && table.own(key).is_some();
    if flex.is_some() && is_misplaced("flex") {
        table.refuse("flex", r#"it needs `control = "adaptive"`"#);
    }
    if is_fallback_learned && is_misplaced("fallback_duty") {
        table.refuse(
            "fallback_duty",
            r#"`"learned"` needs `control = "adaptive"`; or give a share such as "20%""#,
        );
    }
    Written {
        flex: flex.filter(|_| is_adaptive),
        fallback_duty,
        is_fallback_learned,
    }
}

fn flex(value: &Value, units: Units) -> Option<Flex> {
    if value.as_bool() == Some(false) {
        return None;
    }
    let items = value.as_list();
    let Some([under, over]) = items.as_deref() else {
        return value.expected("the degrees under and over the target, such as [0.5, 1.5]");
    };
    let (under, over) = (under.delta(units, DRIFTS), over.delta(units, DRIFTS));
    let (under, over) = under.zip(over)?;
    (under.max(over) > Delta::ZERO).then_some(Flex { under, over })
}

fn fallback(value: &Value) -> Option<(f64, bool)> {
    match value.as_str().map(str::trim) {
        Some(word) if word.eq_ignore_ascii_case("learned") => Some((UNLEARNED_DUTY, true)),
        Some(word) if word.to_lowercase().starts_with("learn") => {
            value.refuse(r#"write "learned", or a share such as "20%""#)
        }
        _ => Some((value.share()?, false)),
    }
}
