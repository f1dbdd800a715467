//! Requests to edit a schedule.

use hearth_climate::Refusal;
use hearth_config::{Id, Schedule, Units};
use serde_json::Value;

use crate::gateway::{
    Context, HouseEvent,
    answers::find,
    event_log::Subject,
    text::{one_line, trim},
    topics,
};

const MOST_STEPS: usize = 200;

pub(in crate::gateway) struct ScheduleRequest<'a> {
    pub schedule: &'a str,
    /// An error says why the payload was dropped unread.
    pub text: Result<&'a str, &'a str>,
}

impl ScheduleRequest<'_> {
    pub fn obey_from_mqtt(&self, cx: &mut Context, retained: bool) {
        if retained {
            return cx.warn(Subject::House, || "ignored a retained schedule".into());
        }
        if let Err(cause) = self.obey(cx) {
            let name = Some(self.schedule).filter(|it| it.len() <= super::LONGEST_NAME);
            cx.publish(topics::schedule_error(&cx.config, name, &cause));
            cx.emit(HouseEvent::CommandRefused(None, cause));
        }
    }

    pub(super) fn obey(&self, cx: &mut Context) -> Result<Id, String> {
        let id = find("schedule", self.schedule, &cx.config.schedules)?
            .0
            .clone();
        let text = (self.text).map_err(|cause| format!("the schedule was dropped: {cause}"))?;
        let schedule = parse(text, cx.config.units)?;
        let is_change = cx.climate_mut().edit_schedule(&id, schedule);
        if is_change.map_err(|refusal| refusal.0)? {
            cx.emit(HouseEvent::ScheduleEdited(id.clone()));
        }
        Ok(id)
    }
}

/// `None` is the file's own. The steps go through the house file's reader, so both take the same.
fn parse(text: &str, units: Units) -> Result<Option<Schedule>, String> {
    let wanted = r#"a list of steps such as [{"at": "06:30", "target": 21}], or null"#;
    let steps = match serde_json::from_str(trim(text)) {
        Ok(Value::Null) => return Ok(None),
        Ok(Value::Array(steps)) => steps,
        Ok(_) => return Err(format!("{} is not {wanted}", Refusal::quote(text))),
        Err(cause) => return Err(format!("{} is not {wanted}: {cause}", Refusal::quote(text))),
    };
    if steps.len() > MOST_STEPS {
        return Err(format!("a schedule has at most {MOST_STEPS} steps"));
    }
    let steps = Vec::from_iter(steps.into_iter().map(|mut step| {
        (step.as_object_mut().into_iter()).for_each(|it| it.retain(|_, it| !it.is_null()));
        step
    }));
    let steps = toml::Value::try_from(steps).map_err(|_| format!("send {wanted}"))?;
    let schedule = Schedule::parse(&steps.to_string(), units);
    schedule.map(Some).map_err(|cause| one_line(&cause))
}
