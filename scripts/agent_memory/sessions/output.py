"""Which of a command's output may be kept: none that shows files, the environment or credentials. Pure.

A command cannot be understood without running it, so any word of it that might print such things drops its output.
"""

from __future__ import annotations

import re

_PRINTS_FILES = """cat tac nl head tail less more most bat batcat sed awk gawk cut paste sort uniq rev tr fold
    column join comm look expand iconv grep egrep fgrep rg ag ack zgrep zcat zless bzcat xzcat zstdcat lz4cat gunzip
    unzip tar jq yq xq xmllint plutil xxd od hexdump strings base64 base32 dd tee diff sdiff cmp colordiff delta difft
    patch vi vim nano ed view pdftotext json.tool type gc get-content select-string sls findstr fc import-csv
    read mapfile show blame annotate cat-file format-patch range-diff diff-tree diff-index diff-files whatchanged reflog
    curl wget http https xh invoke-webrequest invoke-restmethod iwr irm pg_dump mysqldump dump capture-pane
    pbpaste xclip xsel wl-paste history crontab stdout stderr tty"""
# The last of these print this store, whose text must not come back into it.
_PRINTS_SETTINGS = """env printenv set export declare typeset compgen alias getenv launchctl ps pgrep config
    configure inspect describe defaults reg getent gpg openssl ssh-keygen ssh-add pass op bw sops age doppler security
    secret-tool keyring sts ssm kms iam login auth whoami api dotenv direnv get-childitem gci get-variable
    gopass lpass keepassxc-cli output values
    memory-hook memory-hook.sh memory_hook.sh bm25_search.py memory-indexer.py summarize.py"""
_PRINTERS = frozenset(f"{_PRINTS_FILES} {_PRINTS_SETTINGS}".split())
_HINTS = (
    "secret", "token", "passw", "credential", "vault", "keychain", "keygen", "genkey", "apikey", "api-key", "api_key",
    "access-key", "private", ".env", "env:", "/proc/", ".ssh", ".aws", "netrc", "kubeconfig", "configmap",
    "environ",
)  # fmt: skip
# After a pipe, and given no file, these only shorten what came before.
_FILTER = (
    r"""(?<!\|)\| *(?:head|tail|e?grep|rg|sort|uniq|cut|tr|sed|awk|cat|jq)"""
    r"""(?: +(?:-[\w-]+|[\w,+]+|"[^"$`\n]*"|'[^'\n]*'))* *(?=$|[|;&)\n])"""
)
_COMMIT_MESSAGE = r"""(?s) -[aq]{0,2}m +(?:"\$\(cat <<-?'(\w+)'\n.*?\n\1\n *\)"|"[^"$`]*"|'[^']*')"""
_UNKNOWABLE = (
    r"(?<![<\w])<(?!<)|\w<(?!<)"  # A file as its input.
    r"|\b(?:echo|printf|write-\w+)\b[^\n;&|]*(?:\$[\w{(]|%\w+%|`)|(?:^|[;&\n]) *\$\w"  # A variable.
    r"|\b(?:python[\d.]*|node|deno|bun|tsx|ts-node|ruby|perl|php|lua|osascript)\b[^\n;&|]*?(?: -\w?[cepr]\b|<<| eval\b)"
    r"|(?:^|[;&|(\n]) *(?:fmt|pr) "  # As arguments, as in `cargo fmt` and `gh pr`, these are common and print no file.
    r"|\bgit\b(?! push -u )[^\n;&|]* (?:-[pu]\b|--patch|-L|-vv?\b|--verbose)| -o ?=?(?:yaml|json)"
)
# A diff, a list of variables, a key, or numbered lines of a file.
_LOOKS_LIKE_THEM = (
    r"(?m)^(?:@@ -\d|diff --git )"
    r"|(?:^(?:export )?[A-Z][A-Z\d_]{2,60}=.*\n){3}|-----BEGIN |(?:^ *\d+\t.*\n){3}"
)
_COMPLAINT = (
    r"(?i)(?:[\w ./()-]{1,60}: ){1,4}.{0,200}?"
    r"(?:not found|no such file|permission denied|is a directory|not permitted|could not resolve|failed to connect)"
    r"|(?:fatal|curl|jq): |exit code \d+$"
    r"|[\w.]{0,60}(?:error|exception)(?:\[\w+]| \w{1,9})?: |\s{0,9}(?:--- )?fail(?:ed)?\b"
)
_LONGEST_COMMAND = 20_000
_LOOKED_AT = 20_000  # Characters at each end of the output.


def may_be_kept(command: str, output: str) -> bool:
    if len(command) > _LONGEST_COMMAND:
        return False
    rest = re.sub(_FILTER, "", re.sub(_COMMIT_MESSAGE, "", command) if "commit" in command else command).lower()
    words = {word.rpartition("/")[2] for word in re.findall(r"[\w./-]+", rest.replace(".exe", ""))}
    if not _PRINTERS.isdisjoint(words) or any(hint in rest for hint in _HINTS) or re.search(_UNKNOWABLE, rest):
        return False
    return not re.search(_LOOKS_LIKE_THEM, _ends(output) + "\n")


def error_of(command: str, output: str) -> str:
    """Of a command that failed. One that may have printed a file first keeps only the lines that plainly are errors."""
    if may_be_kept(command, output):
        return output
    return "\n".join(line for line in _ends(output).split("\n") if re.match(_COMPLAINT, line))


def _ends(output: str) -> str:
    return output if len(output) <= 2 * _LOOKED_AT else f"{output[:_LOOKED_AT]}\n{output[-_LOOKED_AT:]}"
