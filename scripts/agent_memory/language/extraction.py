"""Decisions, open items and wishes, in the speaker's own words. A missed one is better than a false one."""

from __future__ import annotations

import re

from ..formats.session_log import Exchange
from ..text import markdown
from ..text.strings import one_line, sentences
from ..value import value
from .closing import subject
from .cues import says

_LIMIT = 300
_READ = 20_000  # Characters at each end of a message.
_ITEM = r"\s{0,8}(?:[-*+•]\s|\d{1,2}[.)]\s|\d{1,2}、)\s*(\[[ xX]\] )?"
_QUOTED = r"\"[^\"\n]{1,400}\"|“[^”\n]{1,400}”|「[^」\n]{1,400}」|`[^`\n]{1,200}`"
_POINTS_BACK = r"\b(?:with|do|doing|use) (?:that|this|it)(?:[.,!]|$)"  # It says nothing without the sentence before.
_ASSENT = "yes yep yeah ok okay agreed sounds right good fine easy guess definitely obviously 就 吧 听 选 用"
_REASON = ("because ", "reason:", "that way", "this avoids", "this keeps", "it avoids", "因为", "原因", "理由")


@value
class Statements:
    decisions: list[str] = []
    pending: list[str] = []
    wishes: list[str] = []
    reports: list[str] = []  # The other sentences, which may tell that something is finished.

    def all(self) -> list[str]:
        return self.decisions + self.pending


def statements(text: str, by_user: bool = False) -> Statements:
    found = Statements()
    lines = (text if len(text) <= 2 * _READ else f"{text[:_READ]}\n{text[-_READ:]}").split("\n")
    listing = ""  # What the heading or lead-in above says that its items are.
    for line, code in zip(lines, markdown.fenced(lines)):
        if code or not line.strip() or line.lstrip().startswith((">", "|", "//")):
            continue
        item = re.match(_ITEM, line)
        plain = line[item.end() if item else 0 :].replace("**", "").strip()
        if item and item[1]:
            (found.pending if item[1] == "[ ] " else found.reports).append(one_line(plain, _LIMIT))
        elif item and listing:
            if not plain.endswith(("?", "？")) and plain.lower().strip(".。") not in ("none", "nothing", "n/a", "无"):
                getattr(found, listing).append(one_line(plain, _LIMIT))
        elif not item and (markdown.heading(line) or plain.endswith((":", "：")) or _is_bold(line)):
            *earlier, lead_in = sentences(plain.lstrip("# ")) or [""]
            title = lead_in.strip(":： ")
            listing = "pending" if says("pending list", title) else "decisions" if says("decision list", title) else ""
            listing = "" if says("not pending", title) else listing
            _classify(found, earlier + ([] if listing or markdown.heading(line) else [lead_in]), by_user)
        else:
            listing = listing if item or line.startswith(" ") else ""
            _classify(found, sentences(plain), by_user)
    return found


def picked_option(prompt: str, previous: Exchange) -> list[str]:
    """After alternatives were laid out, a reply that only names one of them ("yep, toml") chooses it."""
    offer = f"{previous.user} {previous.assistant}"
    if len(prompt) > 300 or not any(says("choice", each) for each in sentences(offer)):
        return []
    for sentence in sentences(prompt)[:2]:
        named = subject(sentence) - subject(_ASSENT)
        bare = len(sentence.split()) <= 6 and not (sentence.endswith(("?", "？")) or says("finished", sentence))
        if bare and 0 < len(named) <= 2 and named <= subject(previous.assistant) and not says("not decision", sentence):
            return [] if says("unfinished", sentence) else [sentence]
    return []


def _is_bold(line: str) -> bool:
    return line.startswith("**") and line.rstrip().endswith("**") and line.count("**") == 2 and len(line) < 40


def _classify(found: Statements, parts: list[str], by_user: bool) -> None:
    masked = re.sub(_QUOTED, lambda quote: "x" * len(quote[0]), "\n".join(parts), flags=re.DOTALL)
    open_quote = False
    for number, (sentence, own) in enumerate(zip(parts, masked.split("\n"))):
        # What stands in quotation marks is someone else's, also when it runs over several sentences.
        toggles = sum(own.count(mark) for mark in '"“”') % 2 == 1
        quoted, open_quote = open_quote or toggles, open_quote != toggles
        if quoted or own.endswith(("?", "？", "吗", "呢")) or len(sentence) < 4:
            continue
        chosen = says("decision", own) or (by_user and says("user decision", own))
        chosen = chosen and (says("firm decision", own) or not says("not decision", _main_clause(own)))
        waits = (says("pending", own) or (not chosen and says("plan", own))) and not says("not pending", own)
        if waits or says("firm pending", own):
            found.pending.append(one_line(re.sub(r"(?i)^next(?: steps?)?: ", "", sentence), _LIMIT))
            if not (chosen and "decided" in own.lower()):
                continue
        if chosen:
            following = parts[number + 1] if number + 1 < len(parts) else ""
            reason = following if following.lower().startswith(_REASON) else ""
            meant = parts[number - 1] if number and re.search(_POINTS_BACK, own) else ""
            found.decisions.append(one_line(f"{meant} {sentence} {reason}", _LIMIT))
        elif by_user and says("wish", own):
            found.wishes.append(one_line(sentence, _LIMIT))
        else:
            found.reports.append(sentence)


def _main_clause(sentence: str) -> str:
    """A reason may well say "would" or "if" without making the choice uncertain."""
    return re.split(r"(?i)\b(?:because|since|so that)\b(?<=.{20})|, (?:so|as|which) |因为", sentence[:600])[0]
