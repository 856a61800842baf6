"""Every command: its arguments, help and example. `NAME` runs the function of that name in `commands/MODULE.py`.

The help uses the words of the README's glossary. `help.py` gives each command its place in the list.
"""

from __future__ import annotations

import sys

from ..hosts import MODULES
from ..value import TYPE_CHECKING
from .arguments import Command

if TYPE_CHECKING:
    from .running import Handler

_HOSTS = ", ".join(MODULES)

_KINDS = "state|archive|session|daily|weekly|entry|note"
_TABLE = {
    "notes": [
        ("before-task", "TASK... [--budget CHARS] [--top N]",
         "Print the work state, then the notes that bear on a task.\n"
         "The block fits --budget (4,000 characters) and quotes at most --top notes.",
         '"fix invoice rounding"'),
        ("search", f"[QUERY...] [--top N] [--since DATE] [--until DATE] [--file PATH] [--tag TAG] [--kind {_KINDS}] "
         "[--shared] [--no-shared] [--literal] [--explain] [--all-projects]",
         "Search the notes, and list the best passage of each file.\n"
         "With no QUERY, it lists the latest notes that pass the filters. --file keeps what is about that file.\n"
         "--literal finds exact text, ignoring case. --explain shows how each hit was scored.\n"
         "--no-shared leaves out what other agents shared. --all-projects searches every project's store.",
         '"staging port" --since 2026-03-01 --top 10'),
        ("recall", "TOPIC... [--top N]", "List the ten best notes on a topic, a line each.", "ledger backfill"),
        ("show", "ID|FILE:LINE", "Print a whole entry, or the section around a passage.", "2026-03-02.md:12"),
    ],
    "saving": [
        ("after-task", "TASK [FILE] [--tag TAG] [--shared] [--priority P0|P1|P2] [--supersedes ID] [--global]",
         "Save a finished task as an entry.\n"
         "TASK is its title. Its text comes from FILE, or from stdin if FILE is -.\n"
         "--shared shows it to other agents.\n"
         "With age, --priority P1 (the default) ranks lower after 90 days, P2 after 30, and P0 never.\n"
         "--supersedes hides an older entry or passage that this one corrects, and takes over its tags and links.\n"
         "--global saves it in the global store, for every project.",
         '"Fix invoice rounding" result.md --tag billing'),
        ("note", "TEXT...", "Add a passing remark to today's daily log.\nIf TEXT is -, it comes from stdin.",
         '"Staging moved to port 8443"'),
        ("remember", "SECTION TEXT... [--replace] [--supersedes ID] [--global]",
         "Add a lasting fact to a section of MEMORY.md.\n"
         "If TEXT is -, it comes from stdin.\n"
         "--supersedes corrects that fact in place, and --replace replaces the whole section.\n"
         "--global keeps it for every project.",
         'People "Mira prefers short answers"'),
    ],
    "state": [
        ("checkpoint", "[--objective TEXT] [--step TEXT] [--decision TEXT] [--next TEXT] [--blocker TEXT] "
         "[--result TEXT] [--done] [--session NAME]",
         "Set the objective, next action or other parts of the work state.\n"
         "Decisions add up, an empty TEXT clears its part, and --done closes the work.",
         '--objective "Move the ledger" --next "Backfill March"'),
        ("state", "[AGENT] [--all]", "Print the work state; with --all, a line for each agent.", "--all"),
        ("history", "[AGENT]", "List earlier work states, newest first.", ""),
        ("restore", "N [AGENT] [--session NAME]", "Make number N of `history` the work state.", "1"),
        ("clear", "[AGENT] [--session NAME]", "Archive the work state, then blank it.", ""),
        ("compact", "[AGENT] [--session NAME]", "Archive the work state, then shorten each section.", ""),
        ("subagents", "", "List each agent's objective and results not yet passed on.", ""),
    ],
    "curate": [
        ("context", "[--budget CHARS]",
         "Print identity files, facts, work state and recent daily logs.\n"
         "It fits --budget (15,000 characters).",
         "--budget 8000"),
        ("distill", "[--days N] [--budget CHARS] [--done]",
         "Print a batch of old daily logs, to pick lasting facts from.\n"
         "Logs over --days (30) old qualify. --done marks the printed batch as distilled.",
         "--days 60"),
        ("forget", "[ID] [--purge] [--undo] [--dry-run] [--global]",
         "Hide a note, or erase it for good.\n"
         "With no ID, it lists what is hidden. --undo brings a hidden note back.\n"
         "--purge erases the note and its copies. --dry-run only names the files.\n"
         "--global is for a note of the global store, and holds in every project.",
         "4be81fa0"),
        ("dag-link", "FROM TO [REASON...]", "Link two entries, so that recalling one shows the other.",
         "4be81fa0 9c01d2e7 follow-up"),
    ],
    "overview": [
        ("sessions", "[DATE] [AGENT]", "List 14 days of sessions, or print the end of one day's.",
         "2026-03-02"),
        ("summary", "[daily|weekly] [PERIOD...] [AGENT]",
         "Print what was done in a day or week, or list the summaries.\n"
         "PERIOD: a day, a week (2026-W10), a month (2026-03), FIRST..LAST, or a phrase such as 3 days ago.",
         "last week"),
        ("pending", "[--top N] [--since DATE]",
         "List what is still open, with its age and where it was said.", "--since 2026-03-01"),
        ("stats", "[--last N]",
         "Say how much the hooks injected, and which notes most often.\n"
         "--last prints the latest blocks exactly as they were injected.",
         "--last 3"),
        ("tags", "[AGENT] [--top N]", "List the 30 most used tags, with their days and latest date.", ""),
        ("projects", "", "List every project's store.", "--json"),
        ("export", "[AGENT|all] [--from DATE] [--to DATE] [--tag TAG] [--out FILE]",
         "Write the memory as one Markdown file.\n--out - prints it.", "--from 2026-03-01 --out march.md"),
    ],
    "viewing": [
        ("view", "[--out FILE] [--global]",
         "Write the memory as one HTML page, to browse offline.\n"
         "A page written with --out has no global notes, unless you add --global.",
         "--out memory.html"),
    ],
    "upkeep": [
        ("build", "[--index-only] [--status]",
         "Check the whole index, then write links, summaries and tags.\n"
         "It also writes index.json.\n"
         "--index-only stops at the index and index.json. --status only reports the last build.",
         "--workspace ~/project"),
        ("settings", "[NAME] [VALUE] [--global]",
         "List the settings, print one, or set one in config.json.\n--global means the defaults for every project.",
         "recallBudget 2000"),
        ("migrate", "[--from PLATFORM] [--to PLATFORM] [--src PATH] [--dst PATH] [--dry-run]",
         "Copy a store to another platform, overwriting nothing.\n"
         "PLATFORM: workbuddy, codebuddy, openclaw, qclaw, zeroclaw, copaw, autoclaw or nanoclaw.",
         "--from workbuddy --to openclaw --src ~/project --dst ~/.openclaw/workspace --dry-run"),
        ("merge", "[STORE...] [--dry-run]",
         "Merge other stores into the one in use, losing nothing.\n"
         "With no STORE, it takes each second store that `doctor` warns of. It is safe to run again.",
         "~/.agent-memory/projects/app-4be81fa0/memory --dry-run"),
    ],
    "health": [
        ("doctor", "[--fix]",
         "Check the store and the installed hooks.\n"
         "Exits 0, 1 or 2 for healthy, warning or critical. --fix makes the repairs that cannot lose anything.",
         "--fix"),
    ],
    "setup": [
        ("install", "[HOST] [--here] [--dry-run]",
         "Set up the hooks, tools and skill in one host, or all it finds.\n"
         f"HOST: {_HOSTS}.\n"
         "For any other it prints the MCP settings to paste. `install cron` prints a crontab line for `build`.\n"
         "--here keeps this project's store in its own folder instead of under ~/.agent-memory.\n"
         "If a store came with the repository, --here adopts that one.",
         "claude-code --dry-run"),
        ("uninstall", "HOST [--dry-run]", "Undo `install HOST`, keeping every note.", "claude-code"),
    ],
    "importing": [
        ("import", "[HOST] [--all-projects] [--from PATH] [--since DATE] [--dry-run]",
         "Add this project's past sessions from the hosts' own history.\n"
         f"HOST: {_HOSTS}; by default all. It is safe to run again.\n"
         "--all-projects puts every session into its own project's store. --from reads a copy of a history.",
         "claude-code --since 2026-03-01"),
    ],
    "serving": [
        ("hook", "HOST [--unless-installed]", "Answer one host event, given as JSON on stdin.\n"
         f"HOST: {_HOSTS}.\n"
         "--unless-installed is for a plugin: it does nothing where `install HOST` has set up hooks too.",
         "claude-code < event.json"),
        ("mcp", "[--unless-installed HOST]", "Serve the memory tools over MCP on stdin and stdout.\n"
         "--unless-installed is for a plugin: it offers no tools where `install HOST` has set them up too.",
         "--workspace ~/project"),
    ],
}  # fmt: skip
COMMANDS = {
    name: Command(name, usage, about, example, module)
    for module, rows in _TABLE.items()
    for name, usage, about, example in rows
}


def handler_of(command: Command) -> Handler:
    module = f"{__package__}.commands.{command.module}"
    __import__(module)
    function = "import_" if command.name == "import" else command.name.replace("-", "_")
    handler: Handler = getattr(sys.modules[module], function)
    return handler
