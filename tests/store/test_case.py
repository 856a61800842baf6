"""A project's own documents are not taken for ours, even where file names ignore case."""

import pytest

from conftest import snapshot, store_of


@pytest.mark.parametrize("name", ["memory.md", "Memory.md", "current_state.md"])
def test_a_package_with_a_document_named_like_a_sign_is_source_code(roamer, name):
    roamer.write("__init__.py", "")
    roamer.write(name, "The walrus allocator")
    before = snapshot(roamer.store, skip=())
    roamer("remember", "People", "Bo feeds the quokka")
    assert roamer.home in store_of(roamer, roamer.workspace).parents and snapshot(roamer.store, skip=()) == before


def test_a_fact_is_not_written_into_a_document_called_memory(user):
    document = user.workspace / "memory.md"
    document.write_bytes(b"# How the allocator works\n")
    user("remember", "People", "Bo feeds the quokka")
    assert document.read_bytes() == b"# How the allocator works\n"
    assert "quokka" in user("context") and "allocator" not in user("context") and len(user.found("quokka")) == 1


def test_documents_are_not_injected_as_identity_or_curated_facts(roamer):
    roamer("note", "The quokka rota")
    for name in ("user.md", "identity.md", "memory.md"):
        (roamer.workspace / name).write_text("- The walrus model\n")
    assert "walrus" not in roamer("context", "--workspace", ".") and roamer.found("walrus") == []


def test_a_document_called_user_is_no_identity_file(user):
    (user.workspace / "user.md").write_text("The walrus model\n")
    (user.workspace / "IDENTITY.md").write_text("A calm quokka\n")
    assert "quokka" in user("context") and "walrus" not in user("context")


def test_a_document_called_soul_does_not_make_its_folder_a_workspace(roamer):
    roamer("note", "The quokka rota")
    (roamer.workspace / "genres").mkdir()
    (roamer.workspace / "genres/soul.md").write_text("Motown and after\n")
    assert roamer.found("quokka", "--workspace", "genres")
