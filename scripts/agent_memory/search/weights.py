"""Every number that shapes the ranking. `tests/bench/recall.py --ablate` measures what each signal adds."""

K1, B = 1.2, 0.6  # BM25: how fast repeats stop counting, and how much length does.
MIX = {"bm25": 0.6, "weight": 0.2, "overlap": 0.2}

# Zero turns a signal off.
SIGNALS = {
    "previous": 0.5,  # The passage before lends its terms: an answer follows its question.
    "following": 0.3,
    "second": 0.3,  # Two passages away.
    "note": 0.3,  # How well the whole note matches.
    "date": 0.6,  # Written on the days that the question names.
    "speaker": 0.33,  # Taken off when the question names another speaker.
    "assistant": 0.5,  # Taken off a model's words, unless the question asks for them.
    "captured": 0.3,  # Taken off transcripts and summaries.
    "variant": 0.5,  # What a longer or shorter form of a word counts for.
    "spread": 0.5,  # The part of a term's rarity that is counted by notes instead of passages.
    "framing": 0.6,  # Taken off words that only frame a question.
    "pasted": 0.7,  # Taken off the words in the body of a long prompt.
    "length": 0.1,  # A passage that says more is likelier to hold the answer.
}

TIER_WEIGHTS = (0.2, 0.4, 0.8, 1.0)  # Derived, captured, written, permanent.
LIFETIMES = {"P1": 90, "P2": 30}  # Days until the weight starts to fade.
FADE = {"entry": 0.5, "other": 0.1}  # The most that age takes from it.

GATE = {
    "threshold": 0.44,  # The share of one sentence of a prompt that a hit must cover.
    "floor": 0.5,  # Added to each term's rarity: in a small store, its main subject is in every note.
    "assistant": 0.3,  # Taken off a model's words, which touch on many things.
    "written": 0.2,  # Added for two telling words in a note, which chats less than a conversation does.
    "date": 0.2,  # Added on the days that the prompt names.
}
