//! A room's goals and beliefs, each in a few words.

use hearth_config::Direction;
use hearth_learning::{Course, Outlook};

use super::{
    RoomAgent,
    beliefs::{Doubted, Effort, Habits, Indoors, OpenWindow, Outdoors, Season},
    desires::{Ask, HeatBlind, KeepFromFrost, Reach, Rest},
    steady::{FollowDuty, HoldSteady},
};
use crate::{
    Sensed, Setpoint,
    call::{Call, OthersTurn},
    guard::HvacStatus,
    why::{self, Block, Term, Told, Why},
    words::Narrator,
};

const VOCABULARY: &[Term] = &[
    Term::belief::<Indoors>(),
    Term::belief::<Outdoors>(),
    Term::belief::<Setpoint>(),
    Term::belief::<OpenWindow>(),
    Term::belief::<Effort>(),
    Term::belief::<HvacStatus>(),
    Term::belief::<Course>(),
    Term::belief::<Outlook>(),
    Term::belief::<Season>(),
    Term::belief::<Doubted>(),
    Term::belief::<Habits>(),
    // It is shown as news, or as a block.
    Term::goal::<OthersTurn>(),
    Term::goal::<Call>(),
    Term::goal::<KeepFromFrost>(),
    Term::goal::<HeatBlind>(),
    Term::goal::<Reach>(),
    Term::goal::<Rest>(),
    Term::goal::<Ask>(),
    Term::goal::<HoldSteady>(),
    Term::goal::<FollowDuty>(),
];

impl RoomAgent {
    pub fn why(&self, words: Narrator<'_>) -> Why {
        Why {
            blocked: self.block(words),
            ..why::lay_open(&self.agent, VOCABULARY, words)
        }
    }

    fn block(&self, words: Narrator<'_>) -> Option<Block> {
        let (by, beliefs) = (self.obstacle(words)?, self.agent.beliefs());
        let hold = beliefs.get::<HvacStatus>()?.hold.as_ref();
        let hold = hold.map(|hold| (words.hold(hold), hold.until()));
        let turn = beliefs.get::<OthersTurn>();
        let turn = turn.map(|turn| (words.turn(turn), turn.until));
        let told = hold.into_iter().chain(turn).find(|(text, _)| *text == by);
        let until = told.and_then(|(_, until)| Some(words.clock.wall(until?)));
        Some(Block { by, until })
    }
}

impl Told for Indoors {
    fn tell(&self, words: Narrator<'_>) -> Option<String> {
        Some(match self.0 {
            Sensed::Known(it) => format!("indoors {}", words.show(it)),
            Sensed::NeverRead => "the room has not been read yet".into(),
            Sensed::Lost => "every sensor of the room is lost".into(),
        })
    }
}

impl Told for Outdoors {
    fn tell(&self, words: Narrator<'_>) -> Option<String> {
        match self.0 {
            Sensed::Known(it) => Some(format!("outdoors {}", words.show(it))),
            Sensed::NeverRead => None,
            Sensed::Lost => Some("the outdoor sensor is lost".into()),
        }
    }
}

impl Told for Setpoint {
    fn tell(&self, words: Narrator<'_>) -> Option<String> {
        let aim = |way, verb| Some(format!("{verb} to {}", words.show(self.towards(way)?)));
        let aims = [aim(Direction::Heat, "heat"), aim(Direction::Cool, "cool")];
        let mut parts: Vec<_> = aims.into_iter().flatten().collect();
        parts.extend(parts.is_empty().then(|| "off".into()));
        parts.extend(self.preset.iter().map(|name| format!("preset {name}")));
        parts.extend(self.fan.then(|| "fan on".into()));
        parts.extend(self.backup.then(|| "backup heat only".into()));
        let end = self.until.map(|end| end.to_zoned(words.clock.zone.clone()));
        parts.extend(end.map(|end| format!("until {}", end.strftime("%a %H:%M"))));
        Some(format!("the setting is {}", parts.join(", ")))
    }
}

impl Told for OpenWindow {
    fn tell(&self, _: Narrator<'_>) -> Option<String> {
        let open = self.0.as_ref().map(|id| format!("window {id} is open"));
        Some(open.unwrap_or_else(|| "no window is open".into()))
    }
}

impl Told for Effort {
    fn tell(&self, words: Narrator<'_>) -> Option<String> {
        Some(match *self {
            Self::None => "the room needs nothing now".into(),
            Self::Thaw(line) => format!("it needs heat up to the frost line, {}", words.show(line)),
            Self::Seek(way, target) => format!("it needs {way} until {}", words.show(target)),
            Self::Keep(way, target) => {
                format!("it needs a pulse of {way} to hold {}", words.show(target))
            }
            Self::Blind => "it needs a pulse of heat, without a sensor".into(),
        })
    }
}

impl Told for HvacStatus {
    fn tell(&self, words: Narrator<'_>) -> Option<String> {
        let mut parts = vec![match (self.running, self.stages) {
            (Some(way), 2..) => format!("the equipment is {way} with {} stages", self.stages),
            (Some(way), _) => format!("the equipment is {way}"),
            (None, _) if self.fan => "only the fan runs".into(),
            (None, _) if self.is_served => "the equipment has been asked to start".into(),
            (None, _) => "the equipment is idle".into(),
        }];
        parts.extend(self.hold.as_ref().map(|hold| words.hold(hold)));
        for way in [Direction::Heat, Direction::Cool] {
            let veto = self.barred[way].as_ref();
            parts.extend(veto.map(|veto| words.veto(veto)));
        }
        parts.dedup();
        Some(parts.join("; "))
    }
}

impl Told for Course {
    fn tell(&self, _: Narrator<'_>) -> Option<String> {
        let (way, percent) = (self.way, (self.duty * 100.0).round());
        Some(format!("the model advises {way} {percent}% of the time"))
    }
}

impl Told for Outlook {
    fn tell(&self, words: Narrator<'_>) -> Option<String> {
        let (from, targets) = self.0.get(1)?;
        let next = words.show(targets.heat.or(targets.cool)?);
        Some(format!(
            "the next target is {next}, at {}",
            words.time(*from)
        ))
    }
}

impl Told for Season {
    fn tell(&self, _: Narrator<'_>) -> Option<String> {
        Some(format!("it is the season for {}", self.0))
    }
}

impl Told for Doubted {
    fn tell(&self, _: Narrator<'_>) -> Option<String> {
        (self.0).then(|| "the room is not behaving as it has learned".into())
    }
}

impl Told for Habits {
    fn tell(&self, words: Narrator<'_>) -> Option<String> {
        let (degrees, symbol) = (words.units.degrees(self.tolerance), words.units.symbol());
        let frost = self.frost.map(|line| words.show(line));
        let frost = frost.map(|line| format!(", and the frost line {line}"));
        let frost = frost.unwrap_or_default();
        Some(format!("the tolerance is {degrees} {symbol}{frost}"))
    }
}

impl Told for KeepFromFrost {
    fn tell(&self, words: Narrator<'_>) -> Option<String> {
        Some(format!("keep from frost at {}", words.show(self.0)))
    }
}

impl Told for HeatBlind {
    fn tell(&self, _: Narrator<'_>) -> Option<String> {
        let percent = (self.0.duty * 1000.0).round() / 10.0;
        Some(format!("heat {percent}% of the time, without a sensor"))
    }
}

impl Told for Reach {
    fn tell(&self, words: Narrator<'_>) -> Option<String> {
        Some(format!("reach {}", words.show(self.1)))
    }
}

impl Told for Rest {
    fn tell(&self, _: Narrator<'_>) -> Option<String> {
        Some(match self {
            Self::Window(id) => format!("pause while window {id} is open"),
            Self::Off => "stay off".into(),
            Self::Unread => "wait for the first reading".into(),
            Self::Blind => "wait for a sensor to come back".into(),
            Self::Content => "leave the room as it is".into(),
        })
    }
}

impl Told for Ask {
    fn tell(&self, _: Narrator<'_>) -> Option<String> {
        let plant = self.plant.as_ref().map(|id| format!("plant {id}"));
        let whom = plant.unwrap_or_else(|| "the equipment".into());
        Some(match self.call.wish() {
            Some(wish) => format!("ask {whom} for {wish}"),
            None => format!("ask nothing of {whom}"),
        })
    }
}

impl Told for HoldSteady {
    fn tell(&self, _: Narrator<'_>) -> Option<String> {
        Some(format!("hold the target by {}", self.0))
    }
}

impl Told for FollowDuty {
    fn tell(&self, _: Narrator<'_>) -> Option<String> {
        Some("pulse as the model advises".into())
    }
}
