"""What a command is, how its arguments are read, and the list of them all."""

from __future__ import annotations

from functools import partial

from ..value import TYPE_CHECKING, value

if TYPE_CHECKING:
    from typing import Any, Callable, NoReturn, TypeVar

    from ..store.context import Context

    Handler = Callable[[Context, "Arguments"], "Reply"]
    Function = TypeVar("Function")

COMMON = "[--workspace PATH] [--agent-id ID] [--json] [--help|-h]"
_NUMBERS = ("N", "CHARS")
_MAX_DIGITS = 9
_TEXT = "\0"
_ERROR_WIDTH = 200
_ECHO_WIDTH = 60  # Of a bad argument, in its error.

# The commands as `help` groups them, each with the folder whose commands.py declares it.
_GROUPS = {
    "Every day": "recall/before-task notes/after-task search/search notes/remember briefing/checkpoint",
    "Set up": "install/install sessions/import store/doctor store/settings install/uninstall",
    "Look back": """search/show search/recall summaries/pending summaries/summary sessions/sessions recall/context
        links/tags viewer/view links/export""",
    "Add and tidy notes": "notes/note forget/forget notes/distill links/dag-link",
    "Manage the work state": """briefing/state briefing/history briefing/restore briefing/clear briefing/compact
        briefing/subagents""",
    "Look after stores": "store/projects recall/stats store/build store/merge store/migrate",
    "Run by hosts": "cli/hook cli/mcp",
}
FOLDERS = {name: folder for group in _GROUPS.values() for folder, name in (each.split("/") for each in group.split())}
_DECLARED: dict[str, tuple[Command, Any]] = {}


@value
class Reply:
    data: object  # For --json.
    text: str
    aside: str = ""  # For stderr, such as why there is no text.
    code: int = 0

    @property
    def all_said(self) -> str:
        """For a tool or a chat, which have one stream."""
        return "\n".join(filter(None, (self.text, self.aside)))


class UsageError(Exception):
    """The command line is malformed."""


@value
class Command:
    name: str
    usage: str  # As in `TASK [FILE] [WORD...] [--flag] [--option|-o VALUE] [--choice a|b]`.
    about: str
    example: str

    def help(self, program: str) -> str:
        name = f"{program} {self.name}".strip()
        return f"Usage: {name} {self.usage}\n\n{self.about}\n\nAlso: {COMMON}\nExample: {name} {self.example}".rstrip()


@value
class Arguments:
    words: list[str] = []
    options: dict[str, list[str]] = {}

    def has(self, name: str) -> bool:
        return name in self.options

    def all(self, name: str) -> list[str]:
        return self.options.get(name, [])

    def text(self, name: str) -> str:
        return self.options.get(name, [""])[-1]

    def number(self, name: str, default: int = 0) -> int:
        return int(self.text(name)) if self.has(name) else default

    def store_and_agent(self) -> list[str]:
        """Those two options as they were given, for a command that we suggest."""
        names = filter(self.has, ("workspace", "agent-id"))
        return [word for name in names for word in (f"--{name}", self.text(name))]

    def word(self, position: int) -> str:
        return self.words[position] if position < len(self.words) else ""


def parse(command: Command, argv: list[str]) -> Arguments:
    """A line without options has nothing to parse, so a hook and the usual `before-task` never load argparse."""
    end = argv.index("--") if "--" in argv else len(argv)
    positional, _, flags = f"{command.usage} {COMMON}".partition("[--")
    given = _with_options(flags, argv[:end]) if any(map(_looks_like_option, argv[:end])) else Arguments(argv[:end])
    given.words += argv[end + 1 :]
    _check_count(given, positional)
    return given


def _with_options(flags: str, argv: list[str]) -> Arguments:
    import argparse

    class Parser(argparse.ArgumentParser):
        def error(self, message: str) -> NoReturn:
            raise UsageError(message[:_ERROR_WIDTH])

    # Given a width, it does not load `shutil` to measure the terminal.
    parser = Parser(add_help=False, allow_abbrev=False, formatter_class=partial(argparse.HelpFormatter, width=80))
    with_value: list[str] = []
    for spec in flags.split("[--"):
        names, _, placeholder = spec.strip()[: -len("]")].partition(" ")
        spellings = f"--{names}".split("|")
        if placeholder:
            with_value += spellings
            parser.add_argument(*spellings, action="append", type=partial(_checked, spellings[0], placeholder))
        else:
            parser.add_argument(*spellings, action="append_const", const="")
    # Text may start with a dash too. Behind a NUL, which no argument can hold, argparse takes it for no option.
    words: list[str] = []
    for word in argv:
        is_text = (words and words[-1] in with_value) or not _looks_like_option(word)
        words.append(_TEXT + word if is_text else word)
    options, rest = parser.parse_known_args(words)
    if unknown := [word for word in rest if not word.startswith(_TEXT)]:
        raise UsageError(f"unknown option {unknown[0].partition('=')[0]}; put -- before text that starts with a dash")
    found = {name.replace("_", "-"): texts for name, texts in vars(options).items() if texts}
    return Arguments([word[len(_TEXT) :] for word in rest], found)


def _looks_like_option(word: str) -> bool:
    """A negative number or a phrase that starts with a dash does not."""
    flag = word.partition("=")[0]
    return flag.startswith("-") and flag.lstrip("-")[:1].isalpha() and len(flag.split()) == 1


def _check_count(given: Arguments, positional: str) -> None:
    slots = positional.split()
    required = [slot for slot in slots if not slot.startswith("[")]
    if len(given.words) < len(required) and not given.has("help"):
        raise UsageError(f"{required[len(given.words)].rstrip('.')} is missing")
    if len(given.words) > len(slots) and "..." not in positional:
        raise UsageError(f"{given.words[len(slots)][:_ECHO_WIDTH]!r} is one argument too many; put text in quotes")


def _checked(flag: str, placeholder: str, text: str) -> str:
    text = text[len(_TEXT) :] if text.startswith(_TEXT) else text
    if placeholder in _NUMBERS and not is_number(text, least=0 if flag == "--days" else 1):
        raise UsageError(f"{flag} needs a whole number above 0, not {text[:_ECHO_WIDTH]!r}")
    if "|" in placeholder and text.lower() not in placeholder.lower().split("|"):
        raise UsageError(f"{flag} needs one of {placeholder.replace('|', ', ')}, not {text[:_ECHO_WIDTH]!r}")
    return text.lower() if "|" in placeholder else text


def is_number(text: str, least: int) -> bool:
    return text.isdecimal() and len(text) <= _MAX_DIGITS and int(text) >= least


def command(name: str, usage: str, about: str, example: str = "") -> Callable[[Function], Function]:
    """Declares a function as a command. Its help uses the words of the README's glossary."""

    def declare(function: Function) -> Function:
        _DECLARED[name] = Command(name, usage, about, example), function
        return function

    return declare


def find(name: str) -> tuple[Command, Handler]:
    """Imports only the module that has it. Each way in, such as `hook`, has a module to itself."""
    __import__(f"agent_memory.cli.{name}" if FOLDERS[name] == "cli" else f"agent_memory.{FOLDERS[name]}.commands")
    return _DECLARED[name]


def overview(program: str, available: list[str]) -> str:
    parts = [f"Usage: {program} COMMAND [ARGUMENTS]"]
    for title, group in _GROUPS.items():
        names = (each.partition("/")[2] for each in group.split())
        if rows := [f"  {name:<12} {find(name)[0].about.splitlines()[0]}" for name in names if name in available]:
            parts.append("\n".join([f"{title}:", *rows]))
    parts.append(f'`{program} COMMAND --help` has the details.\nExample: {program} search "invoice rounding"')
    return "\n\n".join(parts)
