"""Recall on a prompt speaks only with something to say, and quotes what helps."""

import pytest

from agent_memory.search import rarity
from agent_memory.search.terms import terms
from replay import ClaudeCode

ROUNDING = "Invoice rounding uses integer cents, because floats drifted."
CAUSE = "The ledger proxy refuses connections until its certificate is renewed with certctl."


def edit(path):
    return ("Edit", {"file_path": path}, "ok")


def notes(block):
    return "".join(part for part in block.split("\n## ")[1:] if not part.startswith(("Work state", "Earlier")))


def fresh(user):
    """A session that was told nothing of the last one."""
    user("checkpoint", "--done")
    return ClaudeCode(user)


def test_the_table_knows_everyday_and_technical_words():
    sizes = [rarity.in_language(terms(word)[0]) for word in ("time", "error", "invoice", "pgbouncer")]
    assert sizes[0] <= 2 and sizes[1] <= 3 and 6 <= sizes[2] < sizes[3] == rarity.UNKNOWN


@pytest.mark.parametrize(
    "prompt", ["fix 3 and 4", "run the tests and commit", "ok lets get back to main", "what time is it", "do 8 and 9"]
)
def test_a_prompt_with_no_subject_gets_nothing_even_where_a_note_has_its_words(user, prompt):
    user.write("list.md", f"{prompt}, as agreed on the call.")
    assert ClaudeCode(user).ask(prompt) == ""
    assert "list.md" in user("before-task", prompt)


def test_a_remark_on_the_last_reply_gets_nothing(user):
    user.write("draft.md", "Thanks! Could you make it a bit shorter for the newsletter?")
    host = ClaudeCode(user)
    host.say("Write a post on tide pools")
    assert host.ask("thanks, make it a bit shorter") == ""


def test_everyday_words_that_are_rare_in_the_store_do_not_open_the_gate(user):
    user.write("sync.md", "The sync window is open while the remote shows its objects.")
    user.write("bulk.md", "\n\n".join(f"Shelf {number} holds crate x{number}." for number in range(100)))
    assert ClaudeCode(user).ask("Address book window does not show the mailing list after printing") == ""


def test_the_first_prompt_is_treated_most_generously_and_a_clear_subject_always_gets_its_note(user):
    user.write("bulk.md", "\n\n".join(f"Shelf {number} holds crate x{number}." for number in range(100)))
    user.write("billing.md", ROUNDING)
    vague = "the invoice page in the customer portal shows wrong cents"
    assert ROUNDING in ClaudeCode(user).ask(vague)
    host = ClaudeCode(user)
    host.say("hello")
    host.say("Rename the weather widget")
    assert ROUNDING not in host.say(vague)
    assert ROUNDING in host.ask("fix invoice rounding")


def test_the_gate_tightens_as_the_store_grows(user):
    user.write("billing.md", ROUNDING)
    vague = "the invoice page in the customer portal shows wrong cents"
    assert ROUNDING in ClaudeCode(user).ask(vague)
    user.write("bulk.md", "\n\n".join(f"Shelf {number} holds crate x{number}." for number in range(6000)))
    assert ROUNDING not in ClaudeCode(user).ask(vague)
    host = ClaudeCode(user)
    host.say("Rename the weather widget")
    assert ROUNDING in host.ask("fix invoice rounding")


@pytest.mark.parametrize(
    ("note", "other", "related", "unrelated"),
    [
        (
            "El redondeo de las facturas usa céntimos enteros, que no se desvían con el tiempo.",
            "Los tomates de la huerta necesitan agua en los días que hace calor.",
            "arregla el redondeo de las facturas",
            "escribe un poema sobre las montañas que se ven en el invierno",
        ),
        (
            "发票金额用整数分保存，因为浮点数有误差。",
            "番茄每周五浇水。",
            "修复发票金额的误差",
            "写一首关于远山的诗，用五个字",
        ),
        (
            "Округление счетов идёт в целых копейках.",
            "Томаты поливаем утром.",
            "почини округление счетов",
            "напиши стих",
        ),
    ],
)
def test_languages_that_the_table_lacks_still_work(user, note, other, related, unrelated):
    user.write("a.md", note)
    user.write("b.md", other)
    assert note in ClaudeCode(user).ask(related)
    assert "a.md" not in ClaudeCode(user).ask(unrelated)


def test_the_last_error_finds_its_note_when_the_prompt_only_points_at_it(user):
    user.save("ECONNREFUSED from ledger-proxy", CAUSE)
    host = ClaudeCode(user)
    host.say(
        "Ship the weather widget", "It broke.", [("Bash", {"command": "make up"}, "Error: ECONNREFUSED ledger-proxy")]
    )
    assert host.say("fix 3 and 4") == ""
    assert CAUSE in host.ask("why does it fail?")


def test_the_files_in_hand_decide_between_two_turns(user):
    for name in ("refunds", "payouts"):
        reply = f"The retry limit is five attempts with jittered backoff, set in the {name} worker."
        ClaudeCode(user).say("How is the retry backoff configured?", reply, [edit(f"src/{name}.py")])
    for name, other in (("refunds", "payouts"), ("payouts", "refunds")):
        host = fresh(user)
        host.say("Tidy the imports of the worker", "Tidied.", [edit(f"src/{name}.py")])
        block = notes(host.ask("raise the retry limit for jittered backoff"))
        assert f"{name} worker" in block and f"{other} worker" not in block.partition(f"{name} worker")[0]


def test_an_answer_comes_with_its_question_and_without_narration(user):
    narrated = ("Read", {"file_path": "cache.py"}, "ok", "Let me check the quokka cache settings first.")
    reply = "## Summary\n\nTwo options:\n\nEntries expire after ninety seconds, to keep prices fresh.\n\nShall I go on?"
    ClaudeCode(user).say("How long does the quokka cache live?", reply, [narrated])
    user("checkpoint", "--done")
    for task in ("quokka cache", "entries expire ninety seconds"):
        block = notes(user("before-task", task))
        assert block.index("How long does the quokka cache live?") < block.index("ninety seconds")
        assert not [junk for junk in ("Let me", "Summary", "Shall I") if junk in block]
        assert "How long" in user("search", task, "--kind", "session") and "ninety" in user("search", task)


def test_a_question_that_got_no_answer_is_not_quoted(user):
    host = ClaudeCode(user)
    host.say("Where is the quokka roster kept?", "", [("Read", {"file_path": "a.py"}, "ok", "Let me find the roster.")])
    user("checkpoint", "--done")
    assert "quokka" not in notes(user("before-task", "quokka roster"))


def test_a_lead_in_comes_with_its_list_and_an_empty_heading_not_at_all(user):
    user.write(
        "ops.md",
        "# Ops\n\nQuokka rollout steps:\n\n1. Drain the pool\n2. Swap the image\n\n## Quokka notes\n\n## End\n",
    )
    block = user("before-task", "quokka")
    assert block.index("Quokka rollout steps:") < block.index("1. Drain the pool") < block.index("2. Swap the image")
    assert "Quokka notes" not in block and block.count("Drain the pool") == 1


def test_a_saved_fact_leads_any_number_of_pages_that_repeat_its_words(user):
    user("remember", "Environment", "The newsletter goes out through Mailhawk")
    user.save("Newsletter schedule", "It is sent on Tuesdays.")
    for number in range(120):
        lines = (f"Newsletter tip {number}.{line}: a newsletter goes out best on a schedule." for line in range(4))
        user.write(f"scraped/newsletter-{number}.md", "# Newsletter\n\n" + "\n\n".join(lines))
    assert user.found("how does the newsletter go out")[0] == "../MEMORY.md"
    assert "Tuesdays" in user("before-task", "newsletter schedule").split("\n## ")[1]


def test_results_print_best_first(user):
    user.write("a.md", "Quokka feeding rota for the quokka pen.")
    user.save("Feeding", "The quokka eats at noon.")
    user.write("b.md", "A long page on other animals, their pens and keepers, with one quokka.")
    hits = user.json("search", "quokka feeding rota")
    assert [hit["kind"] for hit in hits] == ["note", "entry", "note"]
    assert [line[:2] for line in user("search", "quokka feeding rota").split("\n") if line[:1].isdigit()] == [
        "1.",
        "2.",
        "3.",
    ]


def test_one_line_that_starts_like_a_speaker_makes_no_transcript(user):
    user.write("a.md", "assistant: Fix the quokka importer crash")
    assert user.json("search", "quokka")[0]["weight"] == 0.8


def test_a_tool_call_ranks_below_prose_on_the_same_words(user):
    ClaudeCode(user).say("List them", "", [("Bash", {"command": "gh api rate --limit 5"}, "ok")])
    ClaudeCode(user).say("Why the 429s?", "The upstream service has a rate limit of sixty calls in any one minute.")
    assert "sixty calls" in user.json("search", "rate limit", "--kind", "session")[0]["text"]


def test_a_short_saved_fact_is_quoted_even_if_it_looks_like_a_label(user):
    user("remember", "Tools", "**Quokka only**")
    assert "**Quokka only**" in user("before-task", "quokka")


def test_an_unanswered_question_ranks_below_the_note_that_answers_it(user):
    user.write("bulk.md", "\n\n".join(f"Work on shelf {number} is done." for number in range(20)))
    saved = user.save("Add login", "It uses tokens that expire after a day.")
    ClaudeCode(user).say("how does the login work here?", "")
    assert user.found("how does the login work here?")[0] == saved["file"]


def test_a_session_starts_without_the_empty_sections_of_a_new_memory_file(user):
    user("remember", "People", "Mira prefers email")
    opening = ClaudeCode(user).opening
    assert "## People" in opening and "Environment" not in opening
