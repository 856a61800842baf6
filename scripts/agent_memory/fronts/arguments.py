"""Command lines, parsed by their own usage text. Importing argparse would add a quarter to every call."""

from __future__ import annotations

from ..value import value

COMMON = "[--workspace PATH] [--agent-id ID] [--json] [--help|-h]"
_NUMBERS = ("N", "CHARS")
_MAX_DIGITS = 9
_ECHO_WIDTH = 60  # Of a bad argument, in its error.


class UsageError(Exception):
    """The command line is malformed."""


@value
class Command:
    name: str
    usage: str  # As in `TASK [FILE] [WORD...] [--flag] [--option|-o VALUE] [--choice a|b]`.
    about: str
    example: str
    module: str = ""

    def help(self, program: str = "") -> str:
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
    positional, _, flags = f"{command.usage} {COMMON}".partition("[--")
    known = _options_in(flags)
    given = Arguments()
    rest = iter(argv)
    for word in rest:
        flag, equals, attached = word.partition("=")
        if word == "--":
            given.words += rest
        elif flag and flag in known:
            name, placeholder = known[flag]
            text = attached if equals or not placeholder else next(rest, None)
            given.options.setdefault(name, []).append(_checked(flag, placeholder, text))
        elif _looks_like_option(flag):
            raise UsageError(f"unknown option {flag}; put -- before text that starts with a dash")
        else:
            given.words.append(word)
    _check_count(given, positional)
    return given


def _options_in(flags: str) -> dict[str, tuple[str, str]]:
    """Each spelling of an option, with its long name and the placeholder of its value."""
    known = {}
    for spec in flags.split("[--"):
        names, _, placeholder = spec.strip()[: -len("]")].partition(" ")
        long, _, short = names.partition("|")
        known[f"--{long}"] = known[short] = (long, placeholder)
    return known


def _looks_like_option(flag: str) -> bool:
    """A negative number or a phrase that starts with a dash does not."""
    return flag.startswith("-") and flag.lstrip("-")[:1].isalpha() and len(flag.split()) == 1


def _check_count(given: Arguments, positional: str) -> None:
    slots = positional.split()
    required = [slot for slot in slots if not slot.startswith("[")]
    if len(given.words) < len(required) and not given.has("help"):
        raise UsageError(f"{required[len(given.words)].rstrip('.')} is missing")
    if len(given.words) > len(slots) and "..." not in positional:
        raise UsageError(f"{given.words[len(slots)][:_ECHO_WIDTH]!r} is one argument too many; put text in quotes")


def _checked(flag: str, placeholder: str, text: str | None) -> str:
    if text is None or (text and not placeholder):
        raise UsageError(f"{flag} needs {placeholder or 'no value'}")
    if placeholder in _NUMBERS and not is_number(text, least=0 if flag == "--days" else 1):
        raise UsageError(f"{flag} needs a whole number above 0, not {text[:_ECHO_WIDTH]!r}")
    if "|" in placeholder and text.lower() not in placeholder.lower().split("|"):
        raise UsageError(f"{flag} needs one of {placeholder.replace('|', ', ')}, not {text[:_ECHO_WIDTH]!r}")
    return text.lower() if "|" in placeholder else text


def is_number(text: str, least: int) -> bool:
    return text.isdecimal() and len(text) <= _MAX_DIGITS and int(text) >= least
