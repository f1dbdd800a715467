//! Music plays while two coffees are served. The beans run out, and a failure plan recovers.
//!
//! Shows sub-goals with results, intentions side by side, failure plans and a host of one's own.

use std::fmt::Display;
use std::time::Duration;

use bdi::{Agent, Cx, Time, beliefs, goals};

beliefs! { Beans }
goals! {
    OpenShop,
    PlayMusic,
    Prepare(&'static str) -> String,
    Grind,
}

/// The barista's skill.
#[derive(Default)]
struct Voice(String);

fn say(cx: &Cx, words: impl Display) -> bdi::Result {
    let line = format!("{:>3} s  {words}\n", cx.now().since_start().as_secs());
    cx.act("say", |voice: &mut Voice| voice.0 += &line)
}

fn barista() -> Agent {
    Agent::builder("barista")
        .skill(Voice::default())
        .belief(Beans)
        .goal(OpenShop)
        .on_goal(async |cx, OpenShop| {
            cx.also_achieve(PlayMusic)?;
            for coffee in ["espresso", "flat white"] {
                let cup = cx.achieve(Prepare(coffee)).await?;
                say(cx, format!("here is your {cup}"))?;
            }
            cx.drop_intentions(|it| it.goal() == Some(&PlayMusic))?;
            say(cx, "closing, music off")
        })
        .on_goal(async |cx, PlayMusic| {
            loop {
                say(cx, "(music)")?;
                cx.sleep(Duration::from_secs(25)).await;
            }
        })
        .on_goal(async |cx, Prepare(coffee)| {
            cx.achieve(Grind).await?;
            cx.sleep(Duration::from_secs(30)).await;
            Ok(format!("cup of {coffee}"))
        })
        // Without beans no plan applies, so Grind fails, and Prepare with it.
        .on_goal_if(
            |Grind, beliefs| beliefs.contains(&Beans),
            async |cx, Grind| {
                say(cx, "grinding")?;
                cx.forget(&Beans)
            },
        )
        .on_failure(async |cx, order: Prepare| {
            say(cx, "out of beans, fetching more")?;
            cx.sleep(Duration::from_secs(10)).await;
            cx.believe(Beans)?;
            cx.achieve(order).await
        })
        .build()
}

fn output() -> String {
    let mut barista = barista();
    // Virtual time: the clock jumps straight to each deadline.
    let mut now = Time::ZERO;
    while let Some(deadline) = barista.run(now) {
        now = deadline;
    }
    let said = barista.skill::<Voice>().map(|voice| voice.0.clone());
    said.unwrap_or_default()
}

fn main() {
    print!("{}", output());
}

#[test]
fn both_coffees_are_served_to_music_though_the_beans_run_out() {
    assert_eq!(output(), include_str!("output/barista.txt"));
}
