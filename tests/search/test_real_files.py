"""Files as people really keep them."""

import errno
import os

import pytest

from agent_memory.search.find import Filters
from agent_memory.search.results import search
from agent_memory.store import files
from agent_memory.store.context import open_context
from conftest import obey_permissions, posix_only


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_any_form_of_unicode_reads_the_same(user, encoding):
    user.write("note.md", "# Title\r\n\r\nLe café de Zoë, 東京 \ufffd\r\n".encode(encoding))
    done = user.run("search", "café")
    assert "note.md:3" in done.stdout and "Le café de Zoë, 東京" in done.stdout and done.stderr == ""


@pytest.mark.parametrize(("words", "encoding"), [("café fermé", "cp1252"), ("周五回滚了缓存", "gbk")])
def test_a_legacy_code_page_is_searched_in_part_and_named_with_its_remedy(user, words, encoding):
    path = user.write("old note.md", f"The quokka: {words}\n".encode(encoding))
    done = user.run("search", "quokka")
    assert "old note.md:1" in done.stdout and words not in done.stdout
    assert "not UTF-8" in done.stderr and f"iconv -f CODEPAGE -t UTF-8 '{path}'" in done.stderr
    assert "old note.md is not UTF-8" in user.run("doctor").stdout
    path.write_bytes(path.read_bytes().decode(encoding).encode())
    done = user.run("search", "quokka")
    assert words in done.stdout and done.stderr == ""


def test_no_save_rewrites_a_file_in_a_legacy_code_page(user):
    user("note", "First", now="2026-03-02")
    old = {"../MEMORY.md": "## People\n- Zoë keeps a quokka\n", "2026-03-02.md": "Café\n"}
    paths = [user.write(name, text.encode("cp1252")) for name, text in old.items()]
    assert "not UTF-8" in user.fails("remember", "People", "Mira runs QA")
    assert "not UTF-8" in user.fails("note", "Second", now="2026-03-02")
    assert "not UTF-8" in user.fails("forget", "MEMORY.md:2", "--purge")
    assert [path.read_bytes().decode("cp1252") for path in paths] == list(old.values())


def test_settings_that_cannot_be_read_whole_pause_capture(user):
    content = '{"ignorePatterns": ["Müller"]}'.encode("cp1252")
    path = user.write("config.json", content)
    assert "capture is paused" in user.run("settings").stderr
    assert "not UTF-8" in user.fails("settings", "topN", "3") and path.read_bytes() == content


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_setting_is_saved_in_the_files_own_encoding_and_line_ends(user, encoding):
    before = '\ufeff{\r\n  // Zoë\r\n  "topN": 2\r\n}\r\n'
    path = user.write("config.json", before.encode(encoding))
    user("settings", "topN", "3")
    assert path.read_bytes() == before.replace("2", "3").encode(encoding)


def test_a_result_in_a_legacy_code_page_is_saved_with_a_warning(user):
    done = user.run("after-task", "Feed the quokka", "-", stdin="At the café".encode("cp1252"))
    assert done.returncode == 0 and "not UTF-8" in done.stderr and "iconv" in done.stderr
    assert "At the caf" in user("before-task", "quokka")


def test_a_forgotten_passage_stays_hidden_when_its_letters_can_no_longer_be_read(user):
    text = "The quokka is in the café\n\nThe quokka is fed at noon\n"
    user.write("note.md", text)
    user("forget", "note.md:1")
    user.write("note.md", text.encode("cp1252"))
    assert [hit["line"] for hit in user.json("search", "quokka caf")] == [3]


def test_a_work_state_that_was_edited_in_a_legacy_code_page_is_kept(user):
    user("checkpoint", "--objective", "Feed the quokka")
    edited = (user.store / "CURRENT_STATE.md").read_text().replace("quokka", "quokka at the café").encode("cp1252")
    user.write("CURRENT_STATE.md", edited)
    assert "at the caf" in user("checkpoint", "--next", "Buy hay")
    assert (user.store / "CURRENT_STATE.md.bak").read_bytes() == edited


def test_a_note_with_broken_front_matter_is_searchable_and_unchanged(user):
    content = b'---\r\ntitle: a: "b\r\n---\r\nThe quokka rota\r\n'
    path = user.write("note.md", content)
    user("build")
    assert user.found("quokka") == ["note.md"] and path.read_bytes() == content


def test_a_hash_inside_a_fence_is_no_heading(user):
    user.write("note.md", "# Deploy\n```sh\n# restart it\n```\nThe quokka flag matters.\n# Other\nNothing")
    assert user("show", "note.md:5") == "# Deploy\n```sh\n# restart it\n```\nThe quokka flag matters.\n"


def test_a_fact_deep_in_a_huge_section_is_recalled(user):
    user.write("big.md", "# Log\n" + "Filler about nothing. " * 3000 + "The quokka code is 7431. " + "More. " * 9000)
    recalled = user("before-task", "quokka code")
    assert "7431" in recalled and len(recalled) <= 4000


def test_a_fact_on_line_260_of_memory_md_is_recalled_and_doctor_warns(user):
    (user.workspace / "MEMORY.md").write_text("".join(f"- fact {n}\n" for n in range(259)) + "- The quokka is blue\n")
    assert "MEMORY.md:260" in user("before-task", "quokka")
    assert "oversized" in user.run("doctor").stdout


@posix_only("symbolic links")
def test_symlink_loops_and_other_neighbours_are_harmless(user):
    user.write("deep/er/заметка.md", "The quokka rota\0")
    user.write("empty.md", "")
    user.write("photo.png", b"\x89PNG quokka")
    user.write(".hidden/x.md", "quokka hidden")
    (user.store / "deep/loop").symlink_to(user.store)
    (user.store / "self").symlink_to("self")
    (user.store / "gone.md").symlink_to("nowhere")
    assert user.found("quokka") == ["deep/er/заметка.md"]


@pytest.mark.parametrize(
    "fault",
    [
        "oversized",
        "binary",
        pytest.param("forbidden", marks=posix_only("file modes")),
        pytest.param("pipe", marks=posix_only("fifos")),
    ],
)
def test_one_unreadable_file_costs_one_warning(user, fault):
    user.write("good.md", "The quokka rota")
    content = {"oversized": b"quokka " * 1_600_000, "binary": bytes(range(256)) * 9}.get(fault, b"quokka")
    if fault == "pipe":
        os.mkfifo(user.store / "bad.md")
    else:
        user.write("bad.md", content).chmod(0 if fault == "forbidden" else 0o600)
    done = user.run("search", "quokka", preexec_fn=obey_permissions)
    assert done.returncode == 0 and "good.md" in done.stdout
    assert done.stderr.count("\n") == 1 and "bad.md" in done.stderr


def test_an_evicted_file_is_skipped_and_read_once_it_is_back(user, monkeypatch):
    user.write("here.md", "The quokka rota")
    user.write("evicted.md", "The quokka budget")
    read = files.read_bytes

    def evicted(path):
        if path.endswith("evicted.md"):
            raise OSError(errno.EDEADLK, "Resource deadlock avoided", path)
        return read(path)

    monkeypatch.setattr(files, "read_bytes", evicted)
    memory = open_context(str(user.workspace))
    assert [hit.document.file for hit in search(memory, "quokka", Filters(), 5).hits] == ["here.md"]
    assert len(memory.warnings) == 1
    assert len(user.found("quokka")) == 2


def test_colour_codes_from_a_terminal_do_not_hide_a_word(user):
    user.write("log.md", "\x1b[1;31mTimeout\x1b[0m in checkout")
    assert user.json("search", "timeout")[0]["text"] == "Timeout in checkout"


def test_half_an_emoji_in_a_json_escape_stops_no_search(user):
    user.write("workflow-summaries/2026-03-02-a.json", r'{"entries": [{"outcomes": ["Fed the quokka \ud83d"]}]}')
    user.write("note.md", '---\ntitle: "Cut \\ud83d"\n---\nThe quokka rota')
    user.write("dag/links.jsonl", r'{"from": "\ud83d", "to": "a"}')
    assert len(user.found("quokka")) == 2 and user.json("build")["links"] == 0
