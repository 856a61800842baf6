import pytest

from replay import OpenClaw, session_logs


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
