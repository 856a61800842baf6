"""The weights of the ranking and the gate. `tests/bench/recall.py --ablate` measures what each signal adds."""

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
    "tools": 0.3,  # Taken off tool calls too, whose paths and commands share words with any question.
    "unanswered": 0.6,  # Taken off a question that got no reply.
    "captured": 0.3,  # Taken off transcripts and summaries.
    "variant": 0.5,  # What a longer or shorter form of a word counts for.
    "spread": 0.5,  # The part of a term's rarity that is counted by notes instead of passages.
    "framing": 0.6,  # Taken off words that only frame a question.
    "pasted": 0.7,  # Taken off the words in the body of a long prompt.
    "length": 0.1,  # In a conversation, a passage that says more is likelier to hold the answer.
    "opening": 0.3,  # In a written note, the first passage says what it is about.
    "everyday": 0.4,  # Taken off the commonest words of the language, and less off rarer ones.
    "rare": 0.3,  # Added to the power of a term's IDF: one rare word says more than two common ones.
}

TIER_WEIGHTS = (0.2, 0.4, 0.8, 0.8)  # Derived, captured, written, saved.
PERMANENT_WEIGHT = 1.0  # Of P0.
LIFETIMES = {"P1": 90, "P2": 30}  # Days until the weight starts to fade.
FADE = {"entry": 0.5, "other": 0.1}  # The most that age takes from it.

PRECEDENCE = {
    "changed": 0.2,  # Taken off a hit whose files have changed.
    "gone": 0.45,  # Taken off one whose file or branch is gone.
    "as much": 0.85,  # To pass another hit, one must hold this share of what that one holds of the question,
    "with a change": 0.45,  # or this share, if it tells of a change.
    "alike": 0.3,  # Two texts speak of one thing if they share this much of the shorter.
}

# In points of rarity, as `text/rarity.py` counts them.
GATE = {
    "share": 25,  # For holding all of the prompt.
    "size": 2.5,  # Needed for each e-fold growth of the store.
    "long": 4,  # Taken off for each e-fold of a long prompt.
    "date": 6,  # Added on the days that the prompt names.
    "note": 3.5,  # Needed beyond that for a written note,
    "talk": 8,  # for a pasted conversation or a summary,
    "turn": 18,  # and for a turn, which has the five signals below to help it.
    "later": 14,  # Needed on top once a session has its subject,
    "later note": 10,  # or this for a written note.
    "whole": 10,  # A written note that holds all of a subject this rare passes in any store.
    "least": 5,  # What must be found, however short the prompt,
    "points back": 6,  # and on top, if a later one speaks of "it" or "this".
    "named": 5,  # Times the rarity of each file that the prompt names and the turn edited.
    "in hand": 0.4,  # The same, for a file that this session has used.
    "passage": 8,  # Times what the best passage of its reply shares with the prompt.
    "reply": 6,  # The same, for all of the reply.
    "recent": 10,  # For a turn of today; half of it for yesterday's, and so on.
    "read": 0.5,  # What a file counts for that the turn only read.
}
