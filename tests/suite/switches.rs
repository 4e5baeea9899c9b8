//! A program means the same however its clauses are run, and with any optimisation off.

use crate::support::hornbill;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SETTINGS: &str = include_str!("../switches.txt");

/// What the binary prints under a setting. It must succeed.
fn printed(setting: &str, arguments: &[&str]) -> String {
    let output = hornbill(ROOT).env("HORNBILL_SWITCHES", setting).args(arguments).output().unwrap();
    let [said, complained] =
        [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "with {setting}:\n{said}{complained}");
    assert!(!complained.contains("has no switch"), "{complained}");
    said
}

fn printed_by(setting: &str, goal: &str, file: &str) -> String {
    printed(setting, &["-q", "-g", goal, "-t", "halt", &format!("tests/fixtures/{file}")])
}

/// The lighter fixtures. `.ci/run` gives all of them to an optimised binary.
fn pass_fixtures(setting: &str) {
    let light = "builtins database io loading syntax toplevel turbo engine/compiler.qa engine/one_meaning.qa";
    let paths: Vec<String> = light.split(' ').map(|it| format!("tests/fixtures/{it}")).collect();
    let paths = paths.iter().map(String::as_str);
    printed(setting, &["test", "--timeout", "300"].into_iter().chain(paths).collect::<Vec<_>>());
}

#[test]
fn fixtures_pass_under_every_setting() {
    SETTINGS.lines().for_each(pass_fixtures);
}

#[test]
fn random_programs_have_the_same_outcomes_under_every_setting() {
    for family in ["plain", "rules", "attributes", "assignment"] {
        let goal = format!("print_outcomes({family}, 1, 4)");
        let usual = printed_by("", &goal, "engine/random_programs.pl");
        assert_eq!(usual.lines().count(), 200);
        for setting in SETTINGS.lines() {
            let found = printed_by(setting, &goal, "engine/random_programs.pl");
            let differs = usual.lines().zip(found.lines()).find(|(usual, found)| usual != found);
            assert!(usual == found, "{family} with {setting}: {differs:#?}");
        }
    }
}

#[test]
fn random_routines_print_the_same_with_native_code() {
    for family in "numbers terms control attributes assignment changes coroutines".split(' ') {
        let goal = format!("print_routines({family}, 1, 2, 3)");
        let [usual, found] =
            ["no_native", "native"].map(|it| printed_by(it, &goal, "engine/random_routines.pl"));
        assert!(usual.lines().count() >= 90);
        let differs = usual.lines().zip(found.lines()).find(|(usual, found)| usual != found);
        assert!(usual == found, "{family}: {differs:#?}");
    }
}

#[test]
fn fixtures_pass_with_a_collection_at_every_safe_point() {
    let count = "sum_down(100, 0, _), statistics(garbage_collection, [N|_]), write(N)";
    let collections = |setting| printed_by(setting, count, "code/shape.pl").parse::<u32>().unwrap();
    assert!(collections("") == 0 && collections("collect_always") > 100, "the mode is not on");
    pass_fixtures("collect_always");
}

#[test]
fn each_setting_changes_how_code_runs() {
    let listing = "maplist(double, [], _), vm_list(sum_down(1, 0, _)), vm_list(doubles/2), \
                   vm_list(colour(red, _))";
    let usual = printed_by("", listing, "code/shape.pl");
    for setting in
        ["clause_list", "no_hints", "no_exclusion", "no_copied_loops", "no_compiled_goals"]
    {
        assert_ne!(printed_by(setting, listing, "code/shape.pl"), usual, "{setting}");
    }
    // Only compiled clauses show in a backtrace.
    let backtrace =
        |setting| printed_by(setting, "callers(0, Names), write(Names)", "code/shape.pl");
    assert_eq!(["", "term", "traced"].map(backtrace), ["[callers/2]", "[]", "[]"]);
}

#[test]
fn a_switch_that_does_not_exist_is_reported() {
    let output = hornbill(ROOT).env("HORNBILL_SWITCHES", "trem").args(["-g", "halt"]).output();
    assert!(String::from_utf8(output.unwrap().stderr).unwrap().contains("has no switch trem"));
}
