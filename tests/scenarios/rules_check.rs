//! Rules that are read against their house.

use crate::harness::{DAILY, ONE_ROOM, STUDY, ruled::*};
use crate::tanks::IMMERSION;

const OTHER: &str =
    "+!shed(_). +go(_) <- .send(rule, tell, [told(1), also]); .broadcast(signal, ping).";
const TOPICS: &str = "agents.rule.topics.door = 'door'\nagents.other.topics.go = 'go'";

fn warnings(rule: &str) -> Vec<String> {
    let layers = [ONE_ROOM, DAILY, STUDY, IMMERSION, TOPICS];
    let house = Ruled::start(with_rules(&[("rule", rule), ("other", OTHER)], &layers));
    assert_eq!(house.logged("cannot run"), [""; 0]);
    house.warnings().into_iter().map(String::from).collect()
}

#[test]
fn each_slip_draws_one_warning_that_names_it() {
    let rules = [
        ("+temprature(_, _).", "did you mean `temperature`?"),
        ("+temperature(_).", "`temperature` has 2 arguments, not 1"),
        ("+temperature(stduy, _).", "did you mean study?"),
        ("+temperature(\"study\", _).", "write `study`"),
        (
            "+temperature(_, t).",
            "`t` is neither a number nor a variable",
        ),
        ("+bottom_temperature(watr, _).", "did you mean water?"),
        ("+is_tank(room).", "there is no tank"),
        ("+preset(room, ecco).", "did you mean eco?"),
        ("+preset(study, eco).", "there is no preset"),
        ("+mode(_, haet).", "did you mean heat?"),
        ("+mode(room, cool).", "there is no mode"),
        ("+action(_, heat).", "there is no action"),
        ("+alarm(_, frots).", "did you mean frost?"),
        ("+alarm(_, broker).", "there is no alarm"),
        ("+has_hold(_, holliday).", "did you mean holiday?"),
        ("+window(_, closed).", "the only state is `open`"),
        ("+window(room, open).", "no `windows`"),
        ("+day(monday).", "did you mean mon?"),
        ("+time(24, 0).", "from 0 to 23"),
        ("+time(7, 0.5).", "from 0 to 59"),
        ("+outdoor(_).", "no `outdoor`"),
        ("+price(_).", "no [tariff]"),
        ("+meter_power(_).", "no [meter]"),
        ("+problem(clod, _).", "did you mean cold?"),
        ("+problem(_, room).", "a string such as"),
        ("+problem(_, \"rooms.stduy\").", "did you mean study?"),
        ("+people(0).", "add it to `topics` in [agents.rule]"),
        ("+dor(_).", "did you mean `door`?"),
        ("+door(open).", "write \"open\""),
        ("+door(_, _).", "`door` has 1 argument, not 2"),
        ("warned. cold :- not warnd.", "did you mean `warned`?"),
        ("+jag_sleeping. +jag_waking.", "did you mean `jag_awaking`?"),
        ("+!go <- .drop_event(og).", "the goal `og` has no plan"),
        ("+tolds(_).", "did you mean `told`?"),
        (
            "!laeve. +!leave.",
            "the goal `laeve` has no plan; did you mean `leave`?",
        ),
        ("!go. -!go.", "the goal `go` has no plan"),
        ("!go(1). +!go.", "the goal `go` has 0 arguments, not 1"),
        ("!go(worm). +!go(warm).", "did you mean `warm`?"),
        ("+!leave. -!laeve.", "did you mean `leave`?"),
        (
            "spare(loft). +!go <- for (spare(R)) { shift(R, -2) }.",
            "no room \"loft\"",
        ),
        (
            "skip(stduy). +mode(R, _) : not skip(R).",
            "did you mean study?",
        ),
        ("persistent(cuont(_)). count(0).", "did you mean `count`?"),
        ("persistent(count). count(0).", "has 1 argument, not 0"),
        ("persistent(door(_)).", "is perceived"),
    ];
    let steps = [
        ("set_target(stduy, 20)", "did you mean study?"),
        ("set_target(room, 90)", "90"),
        ("set_target(Study, 20)", "has no value"),
        ("set_preset(room, ecco)", "did you mean eco?"),
        ("set_preset(R, ecco)", "did you mean eco?"),
        ("set_mode(room, cool)", "cool"),
        ("hold(room, [target(R), preset(ecco)])", "did you mean eco?"),
        ("hold(R, taget(R))", "did you mean target?"),
        ("hold(room, eco)", "not a setting"),
        ("hold(room, target(R), 30)", "`for` \"30\""),
        ("shift(room, R, \"25:00\")", "is not a time"),
        ("shift(room, 200)", "is not between"),
        ("release(watr)", "did you mean water?"),
        ("publish(\"hearth/set\", R)", "Hearth's own"),
        ("notify(R)", "only the log"),
        (".wait(\"10m\")", "milliseconds"),
        (".wait({+dor(_)})", "did you mean `door`?"),
        (".wait(dor(_), 5)", "did you mean `door`?"),
        (".at(\"now +1 h\", \"+!og(1)\")", "has no plan"),
        (".drop_intention(goo(_))", "did you mean `go`?"),
        (".findall(X, dor(X), _)", "did you mean `door`?"),
        ("N = 1 + .count(dor(_))", "did you mean `door`?"),
        ("?dor(_)", "did you mean `door`?"),
        ("-dor(_)", "did you mean `door`?"),
        ("while (dor(_)) { .wait(1) }", "did you mean `door`?"),
        (".send(room, achieve, preset(ecco))", "did you mean eco?"),
        (".send(room, achieve, taget(R))", "did you mean target?"),
        (".send(room, tell, hello)", "not tell"),
        (
            ".send(room, askOne, temprature(_), _)",
            "did you mean temperature?",
        ),
        (".send(stduy, achieve, target(20))", "did you mean `study`?"),
        (".send(other, achieve, shde(1))", "did you mean `shed`?"),
    ];
    let steps = steps.map(|(step, words)| (format!("+!go(R) <- {step}."), words));
    let rules = rules.map(|(rule, words)| (rule.to_owned(), words));
    let wrong = Vec::from_iter(rules.into_iter().chain(steps).filter_map(|(rule, words)| {
        let said = warnings(&rule);
        let is_right =
            said.len() == 1 && said[0].starts_with("rule.asl:1: ") && said[0].contains(words);
        (!is_right).then_some((rule, said))
    }));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_sound_rule_draws_none() {
    for rule in [
        "+temperature(R, T) : target(R, T + 1) & mode(R, heat) & not preset(room, none) & day(sun).",
        "+door(\"open\") : door(1) | time(23, 59) | problem(frost, \"tanks.water\") | problem(_, \"house\").",
        "limit(1). cold(R) :- temperature(R, T) & limit(L) & T < L. +!go : cold(_) & not limit(2).",
        "+!a <- +one; -+two(1); ++three; .asserta(four); +~five. +!b : one & two(_) & three & four & ~five.",
        "+told(_) : also. +ping.",
        "+guests(_)[source(_)]. +!go : guests(2).",
        "+!go <- .send(room, askOne, temperature(_)); .send(far, askAll, wind(_)). +temperature(_) : wind(_).",
        "+!go <- ?guess(_). +?guess(1).",
        "+!go(G, B) : B <- !G; +B; ?whatever.",
        "!anything. +!G <- .print(G).",
        "!go(1 + 1, [a]). +!go(2, [_|_]) <- .at(\"now +1 h\", {+rang}); .wait({+rang}); .wait(\"+rang\").",
        "+!go(R, T) <- hold(R, [target(T), mode(heat)], T); set_preset(R, eco); hold(room, T); shift(R, -T).",
        "+!go <- hold(room, preset('ECO'), \"2027-03-01T10:00\"); set_target(water, 55); release(\"study\").",
        "+!go <- .send([other, far], achieve, shed(1)); .send(room2, tell, x); .send(room, achieve, mode(off)).",
        "+!go <- .date(Y, _, _); X = f(nothing); .member(Z, [a, b]); publish(\"a\", [X, Y, Z]); true.",
        "place(garden). place(room). +!go : place(P) & temperature(P, _) <- release(P).",
        "+!go <- .findall(R, is_room(R), L); if (.length(L) > 1 & true) { .drop_intention(go) }.",
        "+alarm(_, cold) : alarm(_, frost) | problem(forecast, \"forecast\").",
        "price(1). problem(a, b). +!go : price(_) & problem(a, b).",
    ] {
        assert_eq!(warnings(rule), [""; 0], "{rule}");
    }
}

#[test]
fn a_warning_has_the_line_of_the_name() {
    let rule = "// one
        known(one, \"two \\\" // \"). /* three
        */ @label[atomic] +!go(two)[b, a] :
            known(_, _) &
            one &
            not 'two'
        <-  .print(three, \"/*\");
            for (three) {
                !go(four); !four
            };
            set_mode(room,
                haet).";
    let lines = Vec::from_iter(
        warnings(rule)
            .into_iter()
            .map(|it| it.split(':').nth(1).map(String::from)),
    );
    assert_eq!(
        lines,
        ["5", "6", "8", "9", "9", "11"].map(|it| Some(it.into()))
    );
}

#[test]
fn a_rule_that_is_all_slips_draws_only_so_many() {
    let said = warnings(&String::from_iter((0..2000).map(|n| format!("+b{n}.\n"))));
    assert_eq!(said.len(), 21);
    assert_eq!(said[20], "rule.asl: there are more warnings than these");
}
