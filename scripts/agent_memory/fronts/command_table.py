"""Every command: its arguments, help and example. `NAME` runs the function of that name in `commands/MODULE.py`."""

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
         "Print the work state, then the passages that bear on TASK.\n"
         "The block fits --budget (4,000 characters) and quotes at most --top notes.",
         '"fix invoice rounding"'),
        ("search", f"[QUERY...] [--top N] [--since DATE] [--until DATE] [--file PATH] [--tag TAG] [--kind {_KINDS}] "
         "[--shared] [--no-shared] [--literal] [--explain] [--all-projects]",
         "List the best passage of each matching file.\n"
         "With no QUERY, it lists the latest notes that pass the filters. --file keeps what is about that file.\n"
         "--literal finds exact text, case-blind. --explain shows each hit's signals.\n"
         "--no-shared leaves out what other agents shared. --all-projects searches every project's store.",
         '"staging port" --since 2026-03-01 --top 10'),
        ("recall", "TOPIC... [--top N]", "List the ten best notes on a topic, a line each.", "ledger backfill"),
        ("show", "ID|FILE:LINE", "Print a whole entry, or the section around a passage.", "2026-03-02.md:12"),
    ],
    "saving": [
        ("after-task", "TASK [FILE] [--tag TAG] [--shared] [--priority P0|P1|P2] [--supersedes ID] [--global]",
         "Save a finished task, with its result from FILE, or from stdin if FILE is -.\n"
         "--shared shows it to other agents. P0 never fades; P1 (the default) fades after 90 days, P2 after 30.\n"
         "--supersedes hides an older entry or passage that this one corrects, and takes over its tags and links.\n"
         "--global saves it in your own store, for every project.",
         '"Fix invoice rounding" result.md --tag billing'),
        ("note", "TEXT...", "Append a note to today's log.", '"Staging moved to port 8443"'),
        ("remember", "SECTION TEXT... [--replace] [--supersedes ID] [--global]",
         "Add a lasting fact to a section of MEMORY.md.\n"
         "--supersedes corrects that fact in place, and --replace replaces the whole section.\n"
         "--global keeps it for every project.",
         'People "Mira prefers short answers"'),
    ],
    "state": [
        ("checkpoint", "[--objective TEXT] [--step TEXT] [--decision TEXT] [--next TEXT] [--blocker TEXT] "
         "[--result TEXT] [--done] [--session NAME]",
         "Set parts of the work state.\n"
         "Decisions add up, an empty TEXT clears its part, and --done closes the work.",
         '--objective "Move the ledger" --next "Backfill March"'),
        ("state", "[AGENT] [--all]", "Print the work state; with --all, a line for each agent.", "--all"),
        ("history", "[AGENT]", "List earlier work states, newest first.", ""),
        ("restore", "N [AGENT] [--session NAME]", "Make number N of `history` the work state.", "1"),
        ("clear", "[AGENT] [--session NAME]", "Archive the work state, then blank it.", ""),
        ("compact", "[AGENT] [--session NAME]", "Shorten each section of the work state, archiving the full text.", ""),
        ("subagents", "", "List each agent's objective and unsurfaced results.", ""),
    ],
    "curate": [
        ("context", "[--budget CHARS]",
         "Print identity, MEMORY.md, the work state and the latest daily logs.\nIt fits --budget (15,000 characters).",
         "--budget 8000"),
        ("distill", "[--days N] [--budget CHARS] [--done]",
         "Print the next batch of old daily logs, to pick lasting facts from.\n"
         "Logs over --days (30) old qualify. --done marks the printed batch as distilled.",
         "--days 60"),
        ("forget", "[ID] [--purge] [--undo] [--dry-run] [--global]",
         "Hide an entry or passage from every reader; with no ID, list what is hidden.\n"
         "--undo brings it back. --purge erases it and its copies for good. --dry-run only names the files.\n"
         "--global is for an item of your own store, and holds in every project.",
         "4be81fa0"),
        ("dag-link", "FROM TO [REASON...]", "Link two entries, so that recalling one shows the other.",
         "4be81fa0 9c01d2e7 follow-up"),
    ],
    "overview": [
        ("sessions", "[DATE] [AGENT]", "List 14 days of captured sessions, or print the end of one day's log.",
         "2026-03-02"),
        ("summary", "[daily|weekly] [PERIOD...] [AGENT]",
         "List the summaries, or print one.\n"
         "PERIOD: a day, a week (2026-W10), a month (2026-03), FIRST..LAST, or a phrase such as 3 days ago.",
         "last week"),
        ("pending", "[--top N] [--since DATE]",
         "List what is still open in sessions and notes, with its age and source.", "--since 2026-03-01"),
        ("stats", "[--last N]",
         "Say how often the hooks spoke, what that cost, and which notes they recalled most.\n"
         "--last prints the latest blocks exactly as they were injected.",
         "--last 3"),
        ("tags", "[AGENT] [--top N]", "List the 30 most used tags, with their days and latest date.", ""),
        ("projects", "", "List every project's store.", "--json"),
        ("export", "[AGENT|all] [--from DATE] [--to DATE] [--tag TAG] [--out FILE]",
         "Write the memory as one Markdown file.\n--out - prints it.", "--from 2026-03-01 --out march.md"),
    ],
    "viewing": [
        ("view", "[--out FILE]", "Write the memory as one HTML page, to browse offline.", "--out memory.html"),
    ],
    "upkeep": [
        ("build", "[--index-only] [--status]",
         "Check the whole index, then write links, summaries, tags.md and index.json.\n"
         "--index-only stops at the index and index.json. --status only reports the last build.",
         "--workspace ~/project"),
        ("settings", "[NAME] [VALUE] [--global]",
         "List the settings, print one, or set one in config.json.\n--global means the defaults for every project.",
         "recallBudget 2000"),
        ("migrate", "[--from PLATFORM] [--to PLATFORM] [--src PATH] [--dst PATH] [--dry-run]",
         "Copy a memory between platforms, overwriting nothing.\n"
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
         "Set up the hooks, tools and skill in HOST, or in every host that is found.\n"
         f"HOST: {_HOSTS}.\n"
         "For any other it prints the MCP settings to paste. `install cron` prints a crontab line for `build`.\n"
         "--here keeps this project's store in its own folder instead of under ~/.agent-memory.",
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


def overview(program: str, names: list[str]) -> str:
    rows = "\n".join(f"  {name:<12} {COMMANDS[name].about.splitlines()[0]}" for name in names)
    return (
        f"Usage: {program} COMMAND [ARGUMENTS]\n\n{rows}\n\n`{program} COMMAND --help` has the details.\n"
        f'Example: {program} search "invoice rounding"'
    )
