import json

import pytest

from conftest import holders, obey_permissions, posix_only
from replay import ClaudeCode, OpenClaw, session_logs


def test_flag_beats_environment_beats_config(user):
    for number in range(6):
        user.write(f"{number}.md", f"The quokka number {number} sleeps")
    user("settings", "topN", "4")
    assert len(user.found("quokka")) == 4
    assert len(user.found("quokka", env={"MEMORY_TOP_N": 3})) == 3
    assert len(user.found("quokka", "--top", 2, env={"MEMORY_TOP_N": 3})) == 2


@pytest.mark.parametrize(
    "config",
    [b'\xef\xbb\xbf{"topN": 2}\r\n', '{"topN": 2}'.encode("utf-16"), b'{"top_n": "2"}', b'{"TOPN": 2.0, "other": 1}'],
)
def test_config_may_be_saved_in_ordinary_other_ways(user, config):
    user.write("config.json", config)
    user.write("2026-03-02.md", "x")
    assert user.json("settings", "topN") == {"topN": 2}


@pytest.mark.parametrize("config", ['{"topN": "many"}', "{broken", "[" * 5000])
def test_a_bad_config_warns_and_stops_no_save(user, config):
    user.write("config.json", config)
    user.write("2026-03-02.md", "x")
    done = user.run("after-task", "Fix the cache")
    assert done.returncode == 0 and done.stderr.count("\n") == 1 and "config.json" in done.stderr
    assert (user.store / "config.json").read_text() == config


@pytest.mark.parametrize("pattern", ["(a+)+$", "(a|a)*b", "(a?){30}a{30}", ".*.*x", "a.*b.*c.*d", "(", "x" * 101])
def test_an_ignore_pattern_that_could_hang_is_refused(user, pattern):
    assert "ignore pattern" in user.fails("settings", "ignorePatterns", pattern)


def test_a_prompt_that_matches_an_ignore_pattern_is_not_captured(user):
    user("settings", "ignorePatterns", r'["^\\s*status report\\s*\\d+", ".*lottery.*", "(?:ping|pong)$"]')
    host = OpenClaw(user)
    host.say("Status Report 7 for the quokka fleet")
    host.say("Repaint the narwhal shed")
    assert "quokka" not in session_logs(user) and "narwhal" in session_logs(user)


def test_unknown_names_and_wrong_values_name_the_remedy(user):
    assert "topN" in user.fails("settings", "colour", "red")
    assert "0 to 50" in user.fails("settings", "recentMessages", "51")


COMMENTED = """// Mine.
{
  "topN": 2, /* few, } */
  "ignorePatterns": ["https://x/*", "a,]",], // "topN": 9
  "other": {"recallBudget": 1,},
} // The end.
"""


def test_config_may_have_comments_and_trailing_commas(user):
    user.write("config.json", COMMENTED)
    done = user.run("settings", "--json")
    values = json.loads(done.stdout)
    assert (values["topN"], values["ignorePatterns"], done.stderr) == (2, ["https://x/*", "a,]"], "")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (COMMENTED, COMMENTED.replace("} //", '  "recallBudget": 7,\n} //')),
        ('{"recall_budget" /* : */ : 1 // why\n}', '{"recall_budget" /* : */ : 7 // why\n}'),
        ('{"topN": 2 // a, b\n}', '{"topN": 2, // a, b\n  "recallBudget": 7\n}'),
        ("// Nothing yet", '// Nothing yet\n{\n  "recallBudget": 7\n}\n'),
        ("{}", '{\n  "recallBudget": 7\n}'),
        ("", '{\n  "recallBudget": 7\n}\n'),
    ],
)
def test_saving_a_setting_keeps_the_rest_of_the_file(user, before, after):
    path = user.write("config.json", before)
    assert user.json("settings", "recallBudget", 7) == {"recallBudget": 7}
    assert path.read_text() == after


@pytest.mark.parametrize("config", ['{"topN": 2', "[]", '{"topN": 2} /* open', '{"topN": 2,,}'])
def test_saving_a_setting_leaves_a_config_that_does_not_parse(user, config):
    path = user.write("config.json", config)
    assert "config.json" in user.fails("settings", "topN", 3) and path.read_text() == config


def play_turn(user, config=None, prompt="Count the quokkas", **options):
    """What OpenClaw's first prompt is told. The hooks may log faults."""
    messages = [{"role": "user", "content": prompt}, {"role": "assistant", "content": "Nine."}]
    events = {
        "before_prompt_build": {"prompt": prompt, "messages": []},
        "agent_end": {"messages": messages, "success": True},
    }
    payloads = [{"hook": name, "event": event, "ctx": {}, "config": config} for name, event in events.items()]
    prompted, _ = [user.run("hook", "openclaw", stdin=json.dumps(payload), **options) for payload in payloads]
    return prompted.stdout


@pytest.mark.parametrize(
    "config",
    ['{"autoExtract": false', "[]", pytest.param(b"\0\1\2" * 99, id="binary"), '{"autoExtract": "never"}',
     pytest.param("unreadable", marks=posix_only("file modes")),
     pytest.param("dangling", marks=posix_only("symbolic links")),
     '{"ignorePatterns": ["(payroll"]}', '{"ignorePatterns": 7}'],
)  # fmt: skip
def test_a_faulty_config_pauses_capture_and_says_so(user, config):
    user.save("Start")
    path = user.write("config.json", config)
    if config == "unreadable":
        path.chmod(0)
    elif config == "dangling":
        path.unlink()
        path.symlink_to("nowhere")
    options = {"preexec_fn": obey_permissions}
    assert "capture is paused" in play_turn(user, {"autoExtract": True, "ignorePatterns": []}, **options)
    assert "capture is paused" in user.run("search", "start", **options).stderr
    assert "[WARNING] capture is paused" in user.run("doctor", **options).stdout
    path.unlink()
    assert "paused" not in play_turn(user, prompt="Count the emus").replace("capture is paused, because", "")
    assert holders(user.store, "emus") and holders(user.store, "quokka") == []


def test_a_running_session_is_told_of_the_pause_once(user):
    host = ClaudeCode(user)
    user.write("config.json", "{")
    assert "capture is paused" in host.say("Count the quokkas")
    assert host.say("Count the narwhals") == ""


def test_an_unusable_value_switches_off_what_it_may_have_meant_to(user):
    user.write("config.json", '{"sessionLogging": "nope", "topN": "many"}')
    values = user.json("settings", env={"MEMORY_SUMMARY_ENABLED": "disabled"})
    assert [values[name] for name in ("sessionLogging", "summaryEnabled", "autoExtract")] == [False, False, True]
    play_turn(user)
    assert "Nine quokkas" not in session_logs(user)
    assert user.json("settings", "sessionLogging", "true") == {"sessionLogging": True}
