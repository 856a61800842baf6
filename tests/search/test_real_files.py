"""Files as people really keep them."""

import errno
import os

import pytest

from agent_memory.search.find import Filters
from agent_memory.search.results import search
from agent_memory.store import files
from agent_memory.store.context import open_context
from conftest import obey_permissions, posix_only


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *[
            ("Le café de Zoë, 東京", name)
            for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
        ],
        ("Le café de Zoë est fermé", "cp1252"),
        ("Откатили базу данных вчера", "cp1251"),
        ("周五回滚了缓存配置", "gbk"),
        ("きのうキャッシュをもどした", "cp932"),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_any_encoding_reads_the_same(user, text, encoding, end):
    user.write("note.md", f"# Title{end}{end}{text}{end}".encode(encoding))
    assert [(hit["line"], hit["text"]) for hit in user.json("search", text)] == [(3, text)]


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
    assert [hit.document.file for hit in search(memory, "quokka", Filters(), 5)] == ["here.md"]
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
