"""Writes text/rarity.txt: how rare the commonest stems of everyday and technical English are.

    python3.11 tests/make_rarity_table.py T5_TOKENIZER XLM_TOKENIZER

Everyday English comes from the word probabilities in `tokenizer.json` of google-t5/t5-small (Google, Apache-2.0).
Technical English is counted in the docstrings and comments of the running Python's standard library (PSF licence).
The commonest words of other languages come from `tokenizer.json` of FacebookAI/xlm-roberta-base (Meta, MIT).
Run it again when stemming changes.
"""

import ast
import json
import math
import sys
import sysconfig
import tokenize
from collections import Counter
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[1] / "scripts"
sys.path.insert(0, str(SCRIPTS))

from agent_memory.search import rarity  # noqa: E402
from agent_memory.search.terms import is_unspaced, terms  # noqa: E402

STEMS = 8000
FOREIGN_PIECES = 1500  # The likeliest.
LONGEST_FUNCTION_WORD = 4
LANGUAGES = 20  # A word is this many times commoner in its own language than in the mix.
WORD_START = "\u2581"
NOT_THE_LIBRARY = {"site-packages", "test", "tests", "idle_test", "encodings"}
DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


def everyday(tokenizer, most=None):
    shares = Counter()
    for piece, log_probability in json.loads(Path(tokenizer).read_text(encoding="utf-8"))["model"]["vocab"][:most]:
        if piece.startswith(WORD_START):
            for term in terms(piece[1:].lower()):
                shares[term] += math.exp(log_probability)
    return shares


def technical():
    counts = Counter()
    library = Path(sysconfig.get_path("stdlib"))
    for path in sorted(library.rglob("*.py")):
        if NOT_THE_LIBRARY.isdisjoint(path.relative_to(library).parts):
            with tokenize.open(path) as file:
                prose = [
                    token.string for token in tokenize.generate_tokens(file.readline) if token.type == tokenize.COMMENT
                ]
            nodes = ast.walk(ast.parse(path.read_bytes()))
            prose += [ast.get_docstring(node) or "" for node in nodes if isinstance(node, DOCUMENTED)]
            own = Counter(terms(" ".join(prose)))
            counts.update(
                {term: math.sqrt(count) for term, count in own.items()}
            )  # One module's subject is not common.
    return counts


def main(english, multilingual):
    sources = everyday(english), technical()
    shares = Counter()
    for counts in sources:
        total = sum(counts.values()) * len(sources)
        shares.update({term: count / total for term, count in counts.items() if term.isalpha()})
    for term, share in everyday(multilingual, FOREIGN_PIECES).items():
        if term.isalpha() and not is_unspaced(term[0]) and len(term) <= LONGEST_FUNCTION_WORD:
            shares[term] = max(shares[term], share * LANGUAGES)
    by_first_byte = {}
    for term in sorted(sorted(shares, key=lambda term: (-shares[term], term))[:STEMS]):
        by_first_byte.setdefault(term.encode()[0], []).append(f"{term}:{round(rarity.of_share(shares[term]))}")
    lines = [f" {' '.join(stems)} ." for stems in by_first_byte.values()]
    Path(rarity.TABLE).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
