"""The words, file names and to-dos in steps, as the scores and the baselines see them."""

import re

from .steps import CWD, strings_in

SHORTEST_TERM = 4  # Letters.
SCANNED_CHARS = 20_000  # Of a step's text, which may be a tool's whole output.
COMMAND_CHARS = 600  # Of a call's paths and commands, in which file names are looked for.
EDITORS = {"edit", "write", "multiedit", "notebookedit", "apply_patch"}
PLANNERS = {"todowrite", "update_plan", "taskcreate", "exitplanmode"}

CJK = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(f"[{CJK}]|[^\\W{CJK}]+")
EXTENSIONS = "go|[cm]?[jt]sx?|py|rs|mdx?|jsonc?|ya?ml|toml|sh|s?css|html|sql|txt"
FILE = re.compile(rf"(?<![\w.-])[\w-][\w.-]{{0,80}}\.(?:{EXTENSIONS})\b", re.A)
PATCHED_FILE = re.compile(r"\*\*\* (?:Add|Update) File: (.+)")


def words(text):
    return WORD.findall(text.replace(CWD, "").lower())


def triples(tokens):
    return set(zip(tokens, tokens[1:], tokens[2:]))


def is_cjk(token):
    return "\u3040" <= token <= "\u9fff"


def placed_terms(tokens):
    """(term, first, last) for each long enough word, and each pair of Chinese or Japanese characters."""
    for place, token in enumerate(tokens):
        if len(token) >= SHORTEST_TERM and not token.isdigit():
            yield token, place, place
        elif place and is_cjk(token) and is_cjk(tokens[place - 1]):
            yield tokens[place - 1] + token, place - 1, place


def terms(text):
    return {term for term, _, _ in placed_terms(words(text))}


def prose(step):
    """What was said in words: a prompt, a reply, a plan or a to-do list."""
    if step.kind == "prompt":
        return step.typed
    if step.kind == "say" or step.tool in PLANNERS:
        return step.text
    return ""


def files_used(steps):
    """The names of the files that tool calls name, without their folders, in order and with repeats."""
    names = []
    for step in steps:
        if step.kind == "call":
            named = strings_in([step.args.get(key) for key in ("file_path", "path", "command", "cmd")])
            names += FILE.findall("\n".join([named[:COMMAND_CHARS], *PATCHED_FILE.findall(step.text)]))
    return names


def files_edited(steps):
    return files_used(step for step in steps if step.tool in EDITORS)


def open_todos(steps):
    todos, created = {}, 0
    for step in steps:
        if step.tool in ("todowrite", "update_plan"):
            items = step.args.get("todos") or step.args.get("plan") or []
            todos = {
                place: item.get("content") or item.get("step")
                for place, item in enumerate(items)
                if isinstance(item, dict) and item.get("status") != "completed"
            }
        elif step.tool == "taskcreate":
            created += 1
            todos[str(created)] = step.args.get("subject")
        elif step.tool == "taskupdate" and step.args.get("status") in ("completed", "deleted"):
            todos.pop(str(step.args.get("taskId")), None)
    return [text for text in todos.values() if text]
