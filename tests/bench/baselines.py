"""What agent-memory is measured against. Each ranks a list of texts for a question, best first."""

import re
import sqlite3

STOP_WORDS = set(
    """a about an and any are as at be been but by can could did do does for from had has have he her him his how i if
    in into is it its me my no not of on or our s she so t that the their them then there these they this to was we
    were what when where which who why will with would you your""".split()
)


def fts5(texts):
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE t USING fts5(x, tokenize='porter unicode61')")
    db.executemany("INSERT INTO t(rowid, x) VALUES(?, ?)", enumerate(texts))

    def rank(question):
        match = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question.lower()) if word not in STOP_WORDS)
        return [row[0] for row in db.execute("SELECT rowid FROM t(?) ORDER BY rank LIMIT 200", (match or '""',))]

    return rank


def bm25(texts):
    import bm25s
    import Stemmer

    def tokens(some):
        return bm25s.tokenize(some, stopwords="en", stemmer=Stemmer.Stemmer("english"), show_progress=False)

    index = bm25s.BM25()
    index.index(tokens(texts), show_progress=False)
    most = min(200, len(texts))
    return lambda question: list(index.retrieve(tokens(question), k=most, show_progress=False)[0][0])


class MiniLM:
    """all-MiniLM-L6-v2, as ONNX: mean-pooled, normalised, 256 tokens."""

    def __init__(self):
        import onnxruntime
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer

        self.tokenizer = Tokenizer.from_file(hf_hub_download("Xenova/all-MiniLM-L6-v2", "tokenizer.json"))
        self.tokenizer.enable_truncation(256)
        self.tokenizer.no_padding()
        self.model = onnxruntime.InferenceSession(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
        self.known = {}

    def embed(self, text):
        import numpy

        if text not in self.known:
            ids = numpy.array([self.tokenizer.encode(text).ids])
            feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            vector = self.model.run(None, feed)[0][0].mean(axis=0)
            self.known[text] = vector / numpy.linalg.norm(vector)
        return self.known[text]

    def __call__(self, texts):
        import numpy

        vectors = numpy.array([self.embed(text) for text in texts])
        return lambda question: list(numpy.argsort(-vectors @ self.embed(question)))


def fused(*orders):
    """Reciprocal rank fusion."""
    scores = {}
    for order in orders:
        for place, item in enumerate(order):
            scores[item] = scores.get(item, 0) + 1 / (60 + place)
    return sorted(scores, key=lambda item: -scores[item])
