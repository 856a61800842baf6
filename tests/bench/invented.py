"""Invented coding turns, and a Claude Code session that plays them through the hook.

They have the shape and size of real turns and no meaning, so use them to measure cost, never quality.
"""

from __future__ import annotations

import itertools
import json
import random
import uuid
from pathlib import Path
from typing import NamedTuple

from timing import HOOK, environment, timed

AREAS = "billing search login export upload gateway scheduler inventory mailer reports catalog checkout".split()
PARTS = "cache parser queue client validator handler index session router formatter worker schema".split()
VALUES = "timeout cursor token offset locale checksum deadline encoding quota currency version header".split()
ACTIONS = "load refresh validate merge encode retry flush resolve split normalise".split()
FAULTS = ("is dropped", "is read twice", "goes stale", "overflows", "comes back empty", "is ignored")
OCCASIONS = ("after a restart", "under load", "on the first request", "at midnight", "on Windows", "during a deploy")

REQUESTS = (
    "The {value} in the {area} {part} {fault} {occasion}. Find out why and fix it.",
    "Make the {area} {part} {action} its {value} {occasion}, and add a test.",
    "Why does the {area} {part} fail {occasion}? I think the {value} {fault}.",
    "Move the {value} handling out of {path}. We decided to keep it in the {other_part}.",
)
SENTENCES = (
    "The {value} {fault} {occasion}, because `{function}` runs before the {other_part} is ready.",
    "I changed `{function}` in {path} to take the {other_value} from the {other_part}.",
    "The {area} {part} has {count} callers, and none of them checks the {other_value}.",
    "A new test covers the case in which the {other_value} {fault}.",
    "I decided to {action} the {value} in the {part}, since the {other_part} cannot see it.",
    "The {other_part} still needs to {action} the {other_value} {occasion}.",
    "The {area} tests take {count} seconds, mostly in the {other_part}.",
    "Nothing else in {path} depends on the {other_value}.",
)
CODE_LINE = "    {other_value} = {other_part}.{action}({value}, limit={count})"
TEST_LINE = "tests/test_{area}.py::test_{action}_{other_value}_{count} PASSED"
TODO = "Make the {other_part} {action} the {other_value}"

# The fewest and the most.
PARAGRAPHS = (2, 4)
PARAGRAPH_SENTENCES = (2, 4)
FILE_LINES = (20, 80)
EDIT_LINES = (2, 8)
TEST_LINES = (5, 30)
COUNTS = (2, 99)

FAILING_SHARE = 0.15  # Of test runs.
TODO_SHARE = 0.25  # Of turns.


class Call(NamedTuple):
    tool: str
    arguments: dict
    output: str
    failed: bool = False


class Turn(NamedTuple):
    request: str
    reply: str
    calls: tuple[Call, ...] = ()


class Topic:
    """The words that stay the same through one turn. The rest are drawn again for each line."""

    def __init__(self, dice):
        self.dice = dice
        self.area, self.part, self.value = dice.choice(AREAS), dice.choice(PARTS), dice.choice(VALUES)
        self.path = f"src/{self.area}/{self.part}.py"
        self.function = f"{dice.choice(ACTIONS)}_{self.value}"

    def fill(self, template):
        return template.format(
            area=self.area,
            part=self.part,
            value=self.value,
            path=self.path,
            function=self.function,
            other_part=self.dice.choice(PARTS),
            other_value=self.dice.choice(VALUES),
            action=self.dice.choice(ACTIONS),
            fault=self.dice.choice(FAULTS),
            occasion=self.dice.choice(OCCASIONS),
            count=self.dice.randint(*COUNTS),
        )

    def lines(self, template, bounds):
        return "\n".join(self.fill(template) for _ in range(self.dice.randint(*bounds)))

    def paragraph(self):
        return " ".join(map(self.fill, self.dice.sample(SENTENCES, self.dice.randint(*PARAGRAPH_SENTENCES))))


def invent_calls(topic, dice):
    if dice.random() < TODO_SHARE:
        todos = [{"content": topic.fill(TODO), "status": status} for status in ("completed", "in_progress", "pending")]
        yield Call("TodoWrite", {"todos": todos}, "Todos have been modified successfully.")
    yield Call("Read", {"file_path": topic.path}, topic.lines(CODE_LINE, FILE_LINES))
    change = {"old_string": topic.lines(CODE_LINE, EDIT_LINES), "new_string": topic.lines(CODE_LINE, EDIT_LINES)}
    yield Call("Edit", {"file_path": topic.path, **change}, f"The file {topic.path} has been updated.")
    output, failed = topic.lines(TEST_LINE, TEST_LINES), dice.random() < FAILING_SHARE
    if failed:
        output = f"Exit code 1\n{output}\n" + topic.fill("FAILED test_{function} - AssertionError: the {value} {fault}")
    yield Call("Bash", {"command": f"pytest -v tests/test_{topic.area}.py"}, output, failed)


def invent_turn(dice):
    topic = Topic(dice)
    request = topic.fill(dice.choice(REQUESTS))
    reply = "\n\n".join(topic.paragraph() for _ in range(dice.randint(*PARAGRAPHS)))
    return Turn(request, reply, tuple(invent_calls(topic, dice)))


def turns(seed, count):
    """The same seed gives the same turns."""
    dice = random.Random(seed)
    return [invent_turn(dice) for _ in range(count)]


def transcript_rows(turn, prompt_id):
    """The turn as Claude Code writes it. The rows' uuids follow from `prompt_id`."""
    messages = [("user", turn.request)]
    for place, call in enumerate(turn.calls):
        key = f"toolu-{prompt_id}-{place}"
        use = {"type": "tool_use", "id": key, "name": call.tool, "input": call.arguments}
        result = {"type": "tool_result", "tool_use_id": key, "content": call.output, "is_error": call.failed}
        messages += [("assistant", [use]), ("user", [result])]
    messages.append(("assistant", [{"type": "text", "text": turn.reply}]))
    return [
        {
            "type": role,
            "uuid": str(uuid.uuid5(uuid.NAMESPACE_OID, f"{prompt_id}-{place}")),
            "promptId": prompt_id,
            "message": {"role": role, "content": content},
        }
        for place, (role, content) in enumerate(messages)
    ]


class Session:
    """One Claude Code session with `folder` as its HOME and workspace. Whatever runs the hook returns seconds."""

    numbers = itertools.count()

    def __init__(self, folder, now=None, project=None):
        """`now` fixes the product's clock, as in "2026-01-05T09:00". In a `project`, no workspace is named."""
        self.env = environment(folder, MEMORY_NOW=now) if now else environment(folder)
        self.cwd = str(project or folder)
        if project:
            del self.env["WORKSPACE_ROOT"]
        self.id, self.turns_written = f"s{next(self.numbers)}", 0
        self.transcript = Path(folder, f"{self.id}.jsonl")
        self.transcript.write_text("")

    @property
    def prompt_id(self):
        """Of the turn that is not yet in the transcript."""
        return f"{self.id}-p{self.turns_written}"

    def send(self, event, **fields):
        place = {"session_id": self.id, "transcript_path": str(self.transcript), "cwd": self.cwd}
        return timed([HOOK, "hook", "claude-code"], self.env, {"hook_event_name": event, **place, **fields})

    def write(self, turn):
        """Appends the turn to the transcript, and runs no hook."""
        with self.transcript.open("a", encoding="utf-8") as file:
            file.writelines(json.dumps(row) + "\n" for row in transcript_rows(turn, self.prompt_id))
        self.turns_written += 1

    def ask(self, turn):
        return self.send("UserPromptSubmit", prompt_id=self.prompt_id, prompt=turn.request)

    def finish_turn(self, turn):
        prompt_id = self.prompt_id
        self.write(turn)
        return self.send("Stop", prompt_id=prompt_id, last_assistant_message=turn.reply)

    def play(self, turns):
        """A whole session, whose transcript is then deleted. Seconds for the start, the prompts and the turns' ends."""
        seconds = {"session start": self.send("SessionStart", source="startup"), "prompt": 0, "end of turn": 0}
        for turn in turns:
            seconds["prompt"] += self.ask(turn)
            seconds["end of turn"] += self.finish_turn(turn)
        self.send("SessionEnd", reason="other")
        self.transcript.unlink()
        return seconds
