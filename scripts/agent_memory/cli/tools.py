"""The tools that a model can call, declared once for MCP and OpenClaw. Each runs a command."""

from __future__ import annotations

from ..errors import Failure, explain
from ..notes.commands import save_result
from ..search.document import PARTIES
from ..store import jsonfile
from ..store.context import Context
from ..value import TYPE_CHECKING, value
from .commands import Arguments, UsageError, find
from .running import finish, point_elsewhere

if TYPE_CHECKING:
    from ..store.jsonfile import Json


_PYTHON_TYPES = {"string": str, "boolean": bool, "array": list}
_CHOICES = {"by": list(PARTIES), "sort": ["best", "new"]}
WORD, OPTIONAL_WORD = "word", "optional word"


@value
class Tool:
    name: str
    command: str
    effect: str  # reads, adds or destroys. What a fact replaces is kept, and `codex exec` cancels a tool that destroys.
    description: str
    # Name, JSON type, the command's option (or WORD, which is required), and description.
    parameters: list[tuple[str, str, str, str]]

    def schema(self) -> Json:
        extras: dict[str, Json] = {"array": {"items": {"type": "string"}}, "integer": {"minimum": 1}}
        properties = {
            name: {"type": kind, "description": about, **extras.get(kind, {})}
            for name, kind, _, about in self.parameters
        }
        for name in _CHOICES.keys() & properties.keys():
            properties[name]["enum"] = _CHOICES[name]
        required = [name for name, _, target, _ in self.parameters if target == WORD]
        return {"type": "object", "properties": properties, "required": required}


_TABLE = [
    Tool("memory_recall", "before-task", "reads",
         "Recall the work state and the saved notes that bear on a task. Call it before starting one.",
         [("task", "string", WORD, "What you are about to do, in the words that a note would use."),
          ("top", "integer", "top", "The most notes to quote."),
          ("budget", "integer", "budget", "Fill up to this many characters. By default, close matches in 4000.")]),
    Tool("memory_save", "after-task", "adds",
         "Save a finished task: what was done, what was decided and why, and what would save time next time.",
         [("task", "string", WORD, "A one-line title."),
          ("result", "string", OPTIONAL_WORD, "The outcome, in Markdown."),
          ("tags", "array", "tag", "Tags to add to the automatic ones."),
          ("shared", "boolean", "shared", "Show it to other agents too."),
          ("priority", "string", "priority", "P0 never fades, P1 (the default) after 90 days, P2 after 30."),
          ("supersedes", "string", "supersedes", "The id of an older entry that this one corrects."),
          ("global", "boolean", "global", "Save it for every project, when it is not about this one.")]),
    Tool("memory_search", "search", "reads",
         "Search saved notes and past sessions by keywords, and get the passages that answer, with ids for memory_show."
         " Try it before you ask the user or debug from scratch.",
         [("query", "string", OPTIONAL_WORD, "Keywords or a question. Without it, since or file lists the latest."),
          ("top", "integer", "top", "The most results; 5 by default."),
          ("includeShared", "boolean", "no-shared", "Include what other agents shared; true by default."),
          ("since", "string", "since", "The first day, as YYYY-MM-DD or a phrase such as last week."),
          ("until", "string", "until", "The last day, as YYYY-MM-DD."),
          ("file", "string", "file", "Only what was saved, said and done about this file of the project."),
          ("by", "string", "by", "Only what this party wrote. Commands, output and errors are the tool's."),
          ("in", "string", "in", "Only this session: its id, or that of any of its turns."),
          ("sort", "string", "sort", "With new, the good matches come newest first."),
          ("literal", "boolean", "literal", "Find the exact text instead of ranking."),
          ("regex", "boolean", "regex", "Find a Python regular expression instead of ranking."),
          ("allProjects", "boolean", "all-projects", "Search the user's other projects too, when they ask for it.")]),
    Tool("memory_build", "build", "adds",
         "Check the whole index and write links and summaries. Search does not need it.",
         [("agentId", "string", "agent-id", "The agent whose links are built; the caller by default.")]),
    Tool("memory_dag_link", "dag-link", "adds",
         "Link two saved entries, so that recalling one also shows the other.",
         [("fromId", "string", WORD, "The id of the first entry."),
          ("toId", "string", WORD, "The id of the entry that it leads to."),
          ("reason", "string", OPTIONAL_WORD, "How they are related, such as follow-up.")]),
    Tool("memory_show", "show", "reads",
         "Read whole entries or turns, the section around a passage, or the outline of a session.",
         [("id", "string", WORD, "An id, FILE:LINE or session, as printed. Give several with spaces between.")]),
    Tool("memory_checkpoint", "checkpoint", "adds",
         "Record where the work stands, so that it survives a reset. Give only the parts that changed.",
         [("objective", "string", "objective", "The goal of the work."),
          ("step", "string", "step", "What is being done now."),
          ("decision", "string", "decision", "A decision to add, with its reason."),
          ("next", "string", "next", "The next action."),
          ("blocker", "string", "blocker", "What is in the way; empty to clear."),
          ("result", "string", "result", "A result that the user has not been told; empty to clear."),
          ("done", "boolean", "done", "The work is finished."),
          ("session", "string", "session", "The session's name; by default the current one.")]),
    Tool("memory_remember", "remember", "adds",
         "Keep a lasting fact or preference in a section of MEMORY.md, which every session loads.",
         [("section", "string", WORD, "Such as People, Environment or Conventions & Preferences."),
          ("text", "string", WORD, "The fact."),
          ("replace", "boolean", "replace", "Replace the whole section instead of adding to it."),
          ("supersedes", "string", "supersedes", "The id of a fact that this one corrects, in its place."),
          ("global", "boolean", "global", "Keep it for every project: a fact about the user, not this project.")]),
    Tool("memory_forget", "forget", "destroys",
         "Hide a wrong or unwanted memory. Only purge it when the user asks for it to be erased.",
         [("id", "string", OPTIONAL_WORD, "The id that recall or search printed. Leave it out to list what is hidden."),
          ("purge", "boolean", "purge", "Erase it and its copies for good."),
          ("undo", "boolean", "undo", "Bring a forgotten memory back."),
          ("dryRun", "boolean", "dry-run", "Change nothing, and only name the files that would be reached."),
          ("global", "boolean", "global", "Needed for a memory that is marked global; it holds in every project.")]),
    Tool("memory_summary", "summary", "reads",
         "What was worked on, done, decided and left open in a period.",
         [("period", "string", OPTIONAL_WORD, "Such as yesterday, last week, in March, 2026-03-02 or 2026-W10.")]),
    Tool("memory_pending", "pending", "reads",
         "List what is still open in past sessions and notes, with its age and source.",
         [("top", "integer", "top", "The most items; 30 by default."),
          ("since", "string", "since", "The first day, as YYYY-MM-DD or a phrase such as last week.")]),
]  # fmt: skip
TOOLS = {tool.name: tool for tool in _TABLE}


def run(context: Context, tool: Tool, given: Arguments) -> str:
    if tool.command == "after-task":  # The result is text here, never the name of a file.
        reply = save_result(context, given, given.word(1))
    else:
        reply = find(tool.command)[1](context, given)
    finish(context, is_heard=context.leaves_project)
    if context.leaves_project and tool.effect == "reads" and (context.store.is_empty() or not reply.data):
        point_elsewhere(context)
    return reply.all_said or "Nothing relevant is saved."


def as_result(text: str, failed: bool = False) -> Json:
    return {"content": [{"type": "text", "text": text}], "isError": failed}


def complaint(error: Exception) -> str:
    return str(error) if isinstance(error, UsageError) else explain(error)


def with_warnings(text: str, warnings: list[str]) -> str:
    return "\n".join([text, *(f"Warning: {warning}" for warning in warnings)])


def arguments(tool: Tool, parameters: Json) -> Arguments:
    names = [name for name, *_ in tool.parameters]
    unknown = parameters.keys() - names
    if unknown:  # Ignoring it could drop the very text that was to be saved.
        raise Failure(f"{tool.name} has no parameter {min(unknown)}; use {', '.join(names)}")
    given = Arguments()
    for name, kind, target, _ in tool.parameters:
        passed = parameters.get(name)
        # Some models fill in every parameter, with nothing where they have no value. In a checkpoint, that clears.
        is_blank = passed == "" and (tool.command != "checkpoint" or name in ("done", "session"))
        if (passed is None or is_blank) and target != WORD:
            continue
        if isinstance(passed, str) and kind != "string":
            passed = _meant_by(passed, kind)
        if isinstance(passed, float) and passed.is_integer():  # To JSON Schema, 3.0 is an integer.
            passed = int(passed)
        _check_type(tool, name, kind, passed)
        if target in (WORD, OPTIONAL_WORD):
            given.words.append(str(passed))
        elif kind == "boolean":
            sets_flag = not passed if target.startswith("no-") else passed
            if sets_flag:
                given.options[target] = [""]
        elif isinstance(passed, list):
            given.options[target] = [str(item) for item in passed]
        else:
            given.options[target] = [str(passed)]
    return given


def _meant_by(text: str, kind: str) -> object:
    """Some clients send every argument as a string: its JSON, or for a list its items with commas between."""
    try:
        parsed = jsonfile.parse(text.lower() if kind == "boolean" else text, "the argument")
    except Failure:
        parsed = text
    if kind == "array" and not isinstance(parsed, list):
        return [item.strip() for item in text.split(",") if item.strip()]
    return parsed


def _check_type(tool: Tool, name: str, kind: str, passed: object) -> None:
    if kind == "integer":
        if type(passed) is not int or passed < 1:
            raise Failure(f"{tool.name} needs {name} as an integer above 0")
    elif type(passed) is not _PYTHON_TYPES[kind]:
        raise Failure(f"{tool.name} needs {name} as a JSON {kind}")
    elif name in _CHOICES and passed not in _CHOICES[name]:
        raise Failure(f"{tool.name} needs {name} as one of {', '.join(_CHOICES[name])}")
