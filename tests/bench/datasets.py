"""Public retrieval data, written out as a user's dated Markdown notes."""

import json
import lzma
import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path


@dataclass
class Question:
    text: str
    now: datetime
    notes: set  # Names of the notes that hold the evidence.
    turns: list = field(default_factory=list)  # The evidence, word for word.
    is_update: bool = False  # Its answer changes from one evidence note to the next.


@dataclass
class Corpus:
    notes: dict  # File name to paragraphs.
    questions: list

    def write(self, workspace):
        store = Path(workspace, "memory")
        store.mkdir(parents=True)
        for name, paragraphs in self.notes.items():
            (store / name).write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")


def load(path):
    """The corpora in a LoCoMo, LongMemEval or SQuAD-style (CMRC) file, told apart by shape."""
    with (lzma.open if str(path).endswith(".xz") else open)(path, "rt", encoding="utf-8") as file:
        data = json.load(file)
    if isinstance(data, dict):
        return [_paragraphs(data)]
    if "qa" in data[0]:
        return [_locomo(sample) for sample in data]
    return [_longmemeval(sample) for sample in data if not sample["question_id"].endswith("_abs")]


def _locomo(sample):
    conversation, notes, turns, days = sample["conversation"], {}, {}, []
    for key, session in conversation.items():
        if re.fullmatch(r"session_\d+", key):
            days.append(datetime.strptime(conversation[key + "_date_time"], "%I:%M %p on %d %B, %Y"))
            name = f"{days[-1]:%Y-%m-%d}-{len(days):03d}.md"
            notes[name] = []
            for turn in session:
                caption = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
                text = " ".join((turn["text"] + caption).split())
                notes[name].append(f"{turn['speaker']}: {text}")
                turns[turn["dia_id"]] = name, text
    questions = []
    for asked in sample["qa"]:
        evidence = [turns[key] for key in re.findall(r"D\d+:\d+", " ".join(asked["evidence"])) if key in turns]
        if evidence and asked["category"] <= 4:
            names, texts = zip(*evidence)
            questions.append(Question(asked["question"], max(days) + timedelta(days=1), set(names), list(texts)))
    return Corpus(notes, questions)


def _longmemeval(sample):
    def moment(text):
        return datetime.strptime(re.sub(r" \(\w+\)", "", text), "%Y/%m/%d %H:%M")

    notes, question = {}, Question(sample["question"], moment(sample["question_date"]), set())
    question.is_update = sample["question_type"] == "knowledge-update"
    for day, key, session in zip(sample["haystack_dates"], sample["haystack_session_ids"], sample["haystack_sessions"]):
        name = f"{moment(day):%Y-%m-%d}-{len(notes) + 1:03d}.md"
        notes[name] = [f"{turn['role'].title()}: {turn['content']}" for turn in session]
        if key in sample["answer_session_ids"]:
            question.notes.add(name)
            question.turns += [turn["content"] for turn in session if turn.get("has_answer")]
    return Corpus(notes, [question])


def _paragraphs(data):
    corpus = Corpus({}, [])
    for paragraph in (each for article in data["data"] for each in article["paragraphs"]):
        name = f"2026-01-01-{len(corpus.notes) + 1:03d}.md"
        corpus.notes[name] = [paragraph["context"]]
        corpus.questions += [Question(qa["question"], datetime(2026, 1, 2), {name}) for qa in paragraph["qas"]]
    return corpus


def share_quoted(turns, output):
    """The mean share of each turn's word triples that the output holds."""

    def triples(text):
        words = re.findall(r"\w+", text.lower())
        return set(zip(words, words[1:], words[2:]))

    shown = triples(output)
    shares = [len(wanted & shown) / len(wanted) for wanted in map(triples, turns) if wanted]
    return sum(shares) / len(shares) if shares else None
