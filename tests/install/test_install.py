"""`install`, `uninstall` and the doctor's canary, on scratch copies of each host's settings."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from conftest import ROOT, WINDOWS, posix_only, repository, snapshot

CODING = ("claude-code", "codex", "gemini")
HOSTS = (*CODING, "openclaw", "opencode", "copilot", "qwen", "cursor")
SETTINGS = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "openclaw": ".openclaw/openclaw.json",
    "opencode": ".config/opencode/opencode.jsonc",
    "copilot": ".copilot/mcp-config.json",
    "qwen": ".qwen/settings.json",
    "cursor": ".cursor/hooks.json",
}
THEIR_HOOK = {"matcher": "", "hooks": [{"type": "command", "command": "notify-send café"}]}
THEIR_SETTINGS = {
    ".claude/settings.json": {"autoMemoryEnabled": True, "hooks": {"SessionStart": [THEIR_HOOK], "Stop": []}},
    ".claude.json": {"mcpServers": {"other": {"command": "other"}}, "history": "half an emoji \ud83d"},
    ".codex/hooks.json": {"hooks": {"SessionStart": [THEIR_HOOK]}},
    ".codex/config.toml": '# Mine.\r\nnote = """\r\n[mcp_servers.agent-memory]\r\n"""\r\n[features]\r\nmemories = true',
    ".gemini/settings.json": {"hooks": {"SessionStart": [THEIR_HOOK]}, "mcpServers": {}},
    ".openclaw/openclaw.json": {"plugins": {"allow": ["memory-core"], "slots": {"memory": "memory-core"}}},
    ".config/opencode/opencode.jsonc": {"model": "mine"},
    ".copilot/mcp-config.json": {"mcpServers": {"other": {"command": "other"}}},
    ".qwen/settings.json": {"hooks": {"SessionStart": [THEIR_HOOK]}},
    ".cursor/hooks.json": {"version": 1, "hooks": {"stop": [{"command": "notify-send café"}]}},
}


def put(user, name, content):
    path = user.home / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((content if isinstance(content, str) else json.dumps(content, indent="\t")).encode())
    return path


def read(user, name):
    return json.loads((user.home / name).read_bytes())


def contains(whole, part):
    if isinstance(part, dict):
        return all(key in whole and contains(whole[key], each) for key, each in part.items())
    return whole[: len(part)] == part if isinstance(part, list) else whole == part


def run_prompt_hook(user, **env):
    command = read(user, SETTINGS["claude-code"])["hooks"]["UserPromptSubmit"][-1]["hooks"][0]["command"]
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Which port has the staging proxy?"}
    env = {**{name: text for name, text in user.env.items() if name != "MEMORY_PYTHON"}, **env}
    options = {"env": env, "cwd": user.workspace, "capture_output": True, "encoding": "utf-8"}
    done = subprocess.run(command, shell=True, input=json.dumps(event), **options)
    assert done.returncode == 0
    return json.loads(done.stdout)


def tools_of(user, server):
    argv = server["command"] if isinstance(server["command"], list) else [server["command"], *server["args"]]
    asked = '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}'
    return subprocess.run(argv, input=asked, env=user.env, capture_output=True, text=True, check=True).stdout


def findings(user, check):
    report = json.loads(user.run("doctor", "--json").stdout)
    return [(each["level"], each["message"]) for each in report["findings"] if each["check"] == check]


def copy_bundle(folder):
    shutil.copytree(ROOT / "scripts", folder / "scripts", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("SKILL.md", "memory_hook.sh"):
        shutil.copy(ROOT / name, folder)
    return started_in(folder)


def started_in(folder):
    """As the skill says."""
    return [sys.executable, folder / "scripts/agent_memory"] if WINDOWS else [folder / "memory_hook.sh"]


@pytest.mark.parametrize("host", HOSTS)
def test_installing_twice_keeps_foreign_settings_and_uninstalling_restores_every_byte(user, host):
    for name, content in THEIR_SETTINGS.items():
        put(user, name, content)
    original = snapshot(user.home)
    assert os.path.normpath(SETTINGS[host]) in user("install", host)
    installed = snapshot(user.home)
    assert installed[SETTINGS[host] + ".before-agent-memory"] == original[SETTINGS[host]]
    for name, content in THEIR_SETTINGS.items():
        assert contains(read(user, name), content) if isinstance(content, dict) else original[name] in installed[name]
    assert user("install", host) == f"{host}: already installed\n"
    assert snapshot(user.home) == installed
    user("uninstall", host)
    assert snapshot(user.home) == original


@pytest.mark.parametrize("host", HOSTS)
def test_uninstall_removes_the_files_that_install_created(user, host):
    user("install", host)
    assert snapshot(user.home)
    user("uninstall", host)
    assert snapshot(user.home) == {}
    assert user("uninstall", host) == f"{host}: not installed\n"


def test_uninstall_keeps_what_was_added_since(user):
    user("install", "codex")
    hooks = read(user, SETTINGS["codex"])
    hooks["hooks"]["Stop"][0]["hooks"] += THEIR_HOOK["hooks"]
    put(user, SETTINGS["codex"], hooks)
    config = user.home / ".codex/config.toml"
    later = '# Mine.\n[projects."/a"]\nlist = [\n  [1],\n]\n'
    config.write_text(config.read_text() + '[mcp_servers.agent-memory.env]\nA = "b"\n' + later)
    mine = put(user, ".codex/skills/agent-memory/mine.md", "Mine.")
    assert user.json("install", "codex")["changes"] == []
    user("uninstall", "codex")
    assert read(user, SETTINGS["codex"]) == {"hooks": {"Stop": [{"hooks": THEIR_HOOK["hooks"]}]}}
    assert config.read_text() == later
    assert os.listdir(mine.parent) == ["mine.md"]


def test_a_dry_run_lists_the_changes_and_makes_none(user):
    planned = user.json("install", "gemini", "--dry-run")["changes"]
    assert os.listdir(user.home) == []
    assert user.json("install", "gemini")["changes"] == planned
    installed = snapshot(user.home)
    assert "would" in user("uninstall", "gemini", "--dry-run")
    assert snapshot(user.home) == installed


@pytest.mark.parametrize(
    ("host", "name", "content"),
    [
        ("claude-code", ".claude/settings.json", '{"hooks": '),
        ("claude-code", ".claude/settings.json", {"hooks": {"Stop": "echo"}}),
        ("claude-code", ".claude.json", "[]"),
        ("claude-code", ".claude.json", {"mcpServers": {"agent-memory": {"command": "theirs"}}}),
        ("claude-code", ".claude/agent-memory-hooks/theirs.sh", "true"),
        ("gemini", ".gemini/settings.json", "/* Never closed.\n{}"),
        ("codex", ".codex/config.toml", 'model = "never closed\n'),
        ("opencode", ".config/opencode/plugins/agent-memory.js", "export const Theirs = () => ({});"),
        ("codex", ".codex/config.toml", "[table\n"),
        ("codex", ".codex/config.toml", "mcp_servers = {}\n"),
        ("codex", ".codex/config.toml", '[mcp_servers."agent-memory"]\ncommand = "theirs"\n'),
        ("openclaw", ".openclaw/openclaw.json", "{plugins: {} gateway: {}}"),
        ("openclaw", ".openclaw/openclaw.json", {"plugins": {"$include": "plugins.json"}}),
    ],
)
def test_settings_that_cannot_be_edited_safely_are_refused_and_nothing_changes(user, host, name, content):
    path = put(user, name, content)
    before = snapshot(user.home)
    assert str(path.parent) in user.fails("install", host)
    assert snapshot(user.home) == before


def test_a_bare_install_sets_up_the_hosts_that_it_finds(user, tmp_path):
    programs = tmp_path / "bin"
    programs.mkdir()
    path = f"{programs};{user.env['PATH']}" if WINDOWS else programs  # There Python needs it for its libraries.
    assert "no host was found" in user.fails("install", env={"PATH": path})
    (programs / ("gemini.cmd" if WINDOWS else "gemini")).touch(0o755)
    (user.home / ".codex").mkdir()
    changes = user.json("install", env={"PATH": path})["changes"]
    assert {each["host"] for each in changes} == {"codex", "gemini"}


def test_post_install_is_install(user):
    assert user("post-install.sh", "gemini", "--dry-run") == user("install", "gemini", "--dry-run")


def test_an_unknown_host_gets_mcp_settings_that_work_and_nothing_is_installed(user):
    done = user.run("install", "emacs")
    assert done.returncode == 0 and "claude-code" in done.stderr and snapshot(user.home) == {}
    assert "memory_recall" in tools_of(user, json.loads(done.stdout)["mcpServers"]["agent-memory"])
    assert "claude-code" in user.fails("uninstall", "cron")


@pytest.mark.parametrize(
    ("host", "name"),
    [
        ("claude-code", ".claude.json"),
        ("opencode", ".config/opencode/opencode.json"),
        ("copilot", ".copilot/mcp-config.json"),
        ("cursor", ".cursor/mcp.json"),
    ],
)
def test_the_installed_server_starts(user, host, name):
    user("install", host)
    [servers] = read(user, name).values()
    assert "memory_recall" in tools_of(user, servers["agent-memory"])


def test_one_hosts_bad_file_does_not_stop_the_others(user):
    bad = put(user, SETTINGS["codex"], '{"hooks": ')
    put(user, SETTINGS["qwen"], "{} // Mine.")
    done = user.run("install", "--json")
    assert done.returncode == 1 and str(bad) in done.stderr and bad.read_text() == '{"hooks": '
    assert {each["host"] for each in json.loads(done.stdout)["changes"]} == {"qwen"}
    assert user("uninstall", "codex") == "codex: not installed\n"


def test_uninstall_does_what_it_can_around_a_broken_file_and_the_rest_once_that_is_mended(user):
    user("install", "claude-code")
    path = user.home / SETTINGS["claude-code"]
    whole = path.read_bytes()
    path.write_bytes(whole + b"oops")
    done = user.run("uninstall", "claude-code")
    assert done.returncode == 1 and str(path) in done.stderr and "partly" in done.stdout
    assert snapshot(user.home) == {SETTINGS["claude-code"]: whole + b"oops"}
    path.write_bytes(whole)
    user("uninstall", "claude-code")
    assert snapshot(user.home) == {}


def test_opencodes_settings_are_found_again_when_a_second_file_appears(user):
    user("install", "opencode")
    put(user, SETTINGS["opencode"], "{}")
    assert user.json("install", "opencode")["changes"] == []
    user("uninstall", "opencode")
    assert snapshot(user.home) == {SETTINGS["opencode"]: b"{}"}


def test_doctor_notices_a_hook_that_gemini_has_on_its_disabled_list(user):
    user("install", "gemini")
    settings = read(user, SETTINGS["gemini"])
    ours = settings["hooks"]["BeforeAgent"][0]["hooks"][0]["command"]
    for disabled, levels in ((["another"], ["OK"]), (["another", ours], ["OK", "WARNING"])):
        put(user, SETTINGS["gemini"], {**settings, "hooksConfig": {"disabled": disabled}})
        assert [level for level, _ in findings(user, "gemini")] == levels


@pytest.mark.parametrize(
    ("host", "variable", "expected"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", {"settings.json", ".claude.json"}),
        ("codex", "CODEX_HOME", {"hooks.json", "config.toml"}),
        ("gemini", "GEMINI_CLI_HOME", {".gemini/settings.json"}),
        ("opencode", "XDG_CONFIG_HOME", {"opencode/opencode.json", "opencode/plugins/agent-memory.js"}),
        ("copilot", "COPILOT_HOME", {"hooks/agent-memory.json", "mcp-config.json"}),
        ("qwen", "QWEN_HOME", {"settings.json"}),
        ("openclaw", "OPENCLAW_STATE_DIR", {"openclaw.json"}),
        ("openclaw", "OPENCLAW_HOME", {".openclaw/openclaw.json"}),
    ],
)
def test_the_hosts_own_variables_move_the_installation(user, tmp_path, host, variable, expected):
    user("install", host, env={variable: tmp_path / "elsewhere"})
    assert expected < set(snapshot(tmp_path / "elsewhere"))
    assert os.listdir(user.home) == []


@posix_only("symlinks")
def test_a_linked_settings_file_stays_a_link(user):
    real = put(user, "dotfiles/settings.json", "{}")
    link = user.home / SETTINGS["gemini"]
    link.parent.mkdir()
    link.symlink_to(real)
    user("install", "gemini")
    assert "BeforeAgent" in real.read_text()
    user("uninstall", "gemini")
    assert link.is_symlink() and real.read_text() == "{}"


def test_timeouts_are_in_each_hosts_unit_and_outlast_the_session_end_default(user):
    for host in CODING:
        user("install", host)
    ends = [read(user, SETTINGS[host])["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"] for host in CODING]
    assert ends == [10, 3, 10_000]


def test_the_openclaw_plugin_gets_conversations_but_no_slot_and_no_defaults(user):
    user("install", "openclaw")
    plugins = read(user, SETTINGS["openclaw"])["plugins"]
    manifest = read(user, os.path.join(plugins["load"]["paths"][0], "openclaw.plugin.json"))
    assert plugins["entries"]["agent-memory"] == {"enabled": True, "hooks": {"allowConversationAccess": True}}
    assert set(plugins) == {"load", "entries"} and "kind" not in manifest
    assert "memory_find" in manifest["contracts"]["tools"] and "memory_search" not in manifest["contracts"]["tools"]
    options = manifest["configSchema"]["properties"]
    assert set(options) == set(user.json("settings")) and not any("default" in each for each in options.values())


def test_replaced_plugins_are_named_but_left_on(user):
    entries = {"memory-continuity": {"enabled": True}, "openclaw-memory-plugin": {"enabled": False}}
    settings = {"plugins": {"entries": entries}, "hooks": {"internal": {"entries": {"workflow-summary": {}}}}}
    put(user, SETTINGS["openclaw"], settings)
    warnings = user.run("install", "openclaw").stderr
    assert "memory-continuity" in warnings and "workflow-summary" in warnings and "memory-plugin" not in warnings
    assert contains(read(user, SETTINGS["openclaw"]), settings)


def test_codex_users_are_told_to_trust_the_hooks_until_they_have(user):
    assert "/hooks" in user.run("install", "codex").stderr
    with open(user.home / ".codex/config.toml", "a") as config:
        config.write(
            f'[hooks.state."{user.home.as_posix()}/.codex/hooks.json:user_prompt_submit:0:0"]\ntrusted_hash = "x"\n'
        )
    assert user.run("install", "codex").stderr == ""


def test_the_installed_skill_can_run_its_commands(user):
    user("install", "claude-code")
    skill = user.home / ".claude/skills/agent-memory"
    assert (skill / "SKILL.md").read_bytes() == (ROOT / "SKILL.md").read_bytes()
    subprocess.run([*started_in(skill), "note", "Tabs, not spaces"], env=user.env, check=True)
    assert user.found("tabs")


def test_the_installed_skills_links_lead_somewhere(user):
    user("install", "claude-code")
    pages = list((user.home / ".claude/skills/agent-memory").rglob("*.md"))
    links = [(page, file) for page in pages for file in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))]
    assert links and [(page.name, file) for page, file in links if not (page.parent / file).exists()] == []


def test_a_clone_in_the_skills_folder_is_never_touched(user):
    folder = user.home / ".claude/skills/agent-memory"
    entry = copy_bundle(folder)
    before = snapshot(folder, skip=("__pycache__",))
    for command in ("install", "uninstall"):
        done = subprocess.run([*entry, command, "claude-code"], env=user.env, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        assert snapshot(folder, skip=("__pycache__",)) == before
    assert "another skill" in user.run("install", "claude-code").stderr


@posix_only("sh")
def test_the_real_interpreter_is_recorded_and_not_its_shim(user):
    shim = put(user, "shim", f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
    shim.chmod(0o755)
    user("install", "claude-code", env={"MEMORY_PYTHON": shim})
    launcher = (user.home / ".claude/agent-memory-hooks/launch.sh").read_text()
    assert f"python={shlex.quote(sys.executable)} " in launcher and str(shim) not in launcher


def test_a_moved_bundle_is_reported_once_and_never_blocks_the_prompt(user, tmp_path):
    folder = tmp_path / "it's $hére"
    subprocess.run([*copy_bundle(folder), "install", "claude-code"], env=user.env, check=True)
    assert run_prompt_hook(user) == {}
    folder.rename(tmp_path / "moved")
    for _ in range(2):
        assert "install again" in run_prompt_hook(user)["systemMessage"]
    assert "1 hook fault(s)" in findings(user, "hooks")[0][1]
    assert [level for level, _ in findings(user, "claude-code")] == ["CRITICAL"]
    user("install", "claude-code")
    assert [level for level, _ in findings(user, "claude-code")] == ["OK"]


@posix_only("sh")
def test_a_lost_interpreter_is_reported_and_another_takes_over(user, tmp_path):
    user("install", "claude-code")
    user("note", "The staging proxy has port 48213")
    programs = tmp_path / "bin"
    programs.mkdir()
    for name in ("mkdir", "tail"):
        (programs / name).symlink_to(shutil.which(name))
    gone = {"MEMORY_PYTHON": str(tmp_path / "gone"), "PATH": str(programs)}
    assert "install again" in run_prompt_hook(user, **gone)["systemMessage"]
    (programs / "python3").symlink_to(os.path.realpath(sys.executable))
    context = run_prompt_hook(user, **gone)["hookSpecificOutput"]["additionalContext"]
    assert "48213" in context and "is gone" in context


@posix_only("sh")
def test_a_lost_launcher_does_not_block_the_prompt_either(user):
    user("install", "claude-code")
    shutil.rmtree(user.home / ".claude/agent-memory-hooks")
    assert "install again" in run_prompt_hook(user)["systemMessage"]


def test_doctor_proves_each_host_without_touching_the_store_or_the_fault_log(user):
    for host in HOSTS:
        user("install", host)
    user("note", "Something real")
    user.env.update(MEMORY_AUTO_EXTRACT="false", AGENT_ID="other")
    before = snapshot(user.home), snapshot(user.workspace)
    report = user.run("doctor").stdout
    assert [host for host in HOSTS if f"[OK] {host}: the hook recalled a test note" in report] == list(HOSTS)
    assert (snapshot(user.home), snapshot(user.workspace)) == before


@pytest.mark.parametrize(
    ("printed", "said", "complaint"),
    [
        ("{}", "", "did not recall"),
        ("hello", "", "not valid JSON"),
        ('{"prependContext": "plume7319"}', "", "shape or size"),
        ("{}", "broken", "broken"),
    ],
)
def test_doctor_notices_a_hook_that_does_not_work(user, printed, said, complaint):
    user("install", "gemini")
    if WINDOWS:
        put(user, ".gemini/agent-memory-hooks/launch.py", f"print({printed!r}); sys.stderr.write({said!r})")
    else:
        put(user, ".gemini/agent-memory-hooks/launch.sh", f"echo '{printed}'; printf '{said}' >&2")
    [(level, message)] = findings(user, "gemini")
    assert level == "CRITICAL" and complaint in message
    assert not (user.home / ".agent-memory/faults.jsonl").exists()


def test_doctor_notices_settings_that_keep_the_hooks_from_running(user):
    user("install", "claude-code")
    user("install", "openclaw")
    put(user, SETTINGS["claude-code"], {**read(user, SETTINGS["claude-code"]), "disableAllHooks": True})
    settings = read(user, SETTINGS["openclaw"])
    del settings["plugins"]["entries"]["agent-memory"]["hooks"]
    put(user, SETTINGS["openclaw"], settings)
    for host in ("claude-code", "openclaw"):
        assert [level for level, _ in findings(user, host)] == ["OK", "WARNING"]


@posix_only("sh")
def test_the_crontab_line_builds_the_store(user, tmp_path):
    user.env["WORKSPACE_ROOT"] = str(tmp_path / "100% mine")
    user("note", "Something to index")
    command = user("install", "cron").split(" ", 5)[5]
    assert "%" not in command.replace("\\%", "")
    subprocess.run(["/bin/sh", "-c", command.replace("\\%", "%")], env={"HOME": str(user.home)}, check=True)
    assert user.json("build", "--status")["last_build"]


def test_here_puts_the_store_at_the_repository_root_and_says_how_to_bring_earlier_notes(user):
    del user.env["WORKSPACE_ROOT"]
    repository(user.workspace)
    inner = user.workspace / "src"
    inner.mkdir()
    user("note", "The heron key is blue")
    assert "Would create" in user("install", "--here", "--dry-run", cwd=inner)
    assert not user.store.exists()
    advice = user("install", "--here", cwd=inner).splitlines()[-1]
    assert (user.store / "format.json").exists() and not user.found("heron", cwd=inner)
    user(*shlex.split(advice)[1:])
    assert user.found("heron", cwd=inner)
    assert "already" in user("install", "--here")


def test_several_hosts_go_in_and_out_in_one_call(user):
    installed = user.json("install", "codex", "gemini", "codex")["changes"]
    assert {change["host"] for change in installed} == {"codex", "gemini"}
    assert user("uninstall", "gemini", "qwen", "codex").count("uninstalled; your notes") == 2
    assert snapshot(user.home) == {}


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_a_slip_among_several_names_changes_nothing(user, command):
    user("install", "codex")
    before = snapshot(user.home)
    assert "'gemeni' is unknown" in user.fails(command, "codex", "qwen", "gemeni")
    assert snapshot(user.home) == before


def test_one_hosts_broken_file_does_not_stop_the_others(user):
    put(user, SETTINGS["gemini"], "{")
    done = user.run("install", "gemini", "codex")
    assert done.returncode == 1 and "gemini was left out" in done.stderr and "codex: installed" in done.stdout


COMMENT, COMMA, BOM, BARE = '// Mine.\n{"a": 1}', '{"a": [1,]}', '\ufeff{"a": 1}', "{a: 1}"


@pytest.mark.parametrize(
    ("host", "taken", "refused"),
    [
        ("claude-code", [BOM], {COMMENT: "comments", COMMA: "trailing commas", BARE: "JSON5"}),
        ("codex", ['{"a": "// ,] /*"}'], {COMMENT: "comments", BOM: "a byte order mark"}),
        ("gemini", [COMMENT], {COMMA: "trailing commas", BOM: "a byte order mark"}),
        ("qwen", [COMMENT, BOM], {COMMA: "trailing commas"}),
        ("opencode", [COMMENT, COMMA], {BARE: "JSON5"}),
        ("openclaw", [COMMENT, COMMA, BARE], {}),
    ],
)
def test_a_file_that_we_can_parse_and_the_host_cannot_is_a_warning(user, host, taken, refused):
    for text in [*taken, *refused]:
        path = put(user, SETTINGS[host], text)
        done = user.run("install", host)
        assert done.returncode == 0 and ("cannot parse" in done.stderr) is (text in refused), text
        assert text in taken or f"{path} has {refused[text]}" in done.stderr
    assert ("cannot parse" in user.run("doctor").stdout) is bool(refused)


def test_claude_codes_legacy_file_gets_the_server_when_it_exists(user):
    user("install", "claude-code")
    put(user, ".claude/.config.json", {})
    assert ".config.json is not as `install` would leave it" in user.run("doctor").stdout
    user("install", "claude-code")
    assert "memory_save" in tools_of(user, read(user, ".claude/.config.json")["mcpServers"]["agent-memory"])
    user("uninstall", "claude-code")
    assert snapshot(user.home) == {".claude/.config.json": b"{}"}
