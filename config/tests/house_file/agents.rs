//! `[agents.ID]`.

use std::path::Path;

use hearth_config::House;

use crate::{hall, house, parse};

#[test]
fn an_agent_has_a_file_beside_the_house_file_which_is_not_read() {
    let text = hall("[agents.away]\nfile = 'rules/away.asl'\ntopics.people = 'home/+/people'");
    let house = House::parse(&text, "etc/hearth.toml".as_ref()).unwrap();
    let agent = &house.agents["away"];
    assert_eq!(agent.file, Path::new("etc/rules/away.asl"));
    assert_eq!(agent.topics["people"], "home/+/people");
    assert!(agent.sources.is_empty());
}

#[test]
fn inboxes_follow_the_base_topic_unless_they_have_their_own() {
    let base = |keys| house(&format!("[mqtt]\n{keys}")).broker.agents_base;
    assert_eq!(base(""), "hearth");
    assert_eq!(base("base_topic = 'barn'"), "barn");
    assert_eq!(base("base_topic = 'barn'\nagents_base = 'farm'"), "farm");
}

#[test]
fn mistakes_in_an_agents_table_are_named() {
    let topics = |topics| format!("[agents.a]\nfile = 'a.asl'\ntopics = {topics}");
    let crowd = (0..65).map(|n| format!("[agents.a{n}]\nfile = 'a.asl'\n"));
    for (table, words) in [
        ("[agents.a]".into(), "agents.a.file: this key is missing"),
        ("[agents.a]\nfiel = 'a'".into(), "did you mean `file`?"),
        ("[agents.hall]\nfile = 'a'".into(), "a room has this id"),
        ("[agents.self]\nfile = 'a'".into(), "keeps this name"),
        (topics("{ People = 'p' }"), ":14: agents.a.topics.People"),
        (topics("{ at-home = 'p' }"), "a small letter"),
        (topics("{ outdoor = 'p' }"), "already means something"),
        (topics("{ p = 'a/#/b' }"), "`#` alone at the end"),
        (topics("{ p = 'hearth/set' }"), "Hearth's own topics"),
        (
            topics("{ p = { field = 'a' } }"),
            "p.topic: this key is missing",
        ),
        (
            topics("{ p = { topic = 'p', feild = 'a' } }"),
            "did you mean `field`?",
        ),
        (
            topics("{ p = { topic = 'p', field = 'a..b' } }"),
            "dots between them",
        ),
        (topics("['p']"), "expected a table"),
        (crowd.collect(), "at most 64 agents"),
    ] {
        let errors = parse(&hall(&table)).unwrap_err();
        assert!(errors.contains(words), "{errors}");
    }
}
