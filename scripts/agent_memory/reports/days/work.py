"""One item of a stand-up: a session, an entry, or a section or line of a note."""

from __future__ import annotations

from ...language import prompts, reporting
from ...text.essence import essence
from ...value import value

_TOPIC_START = 50  # Characters. Topics that start alike are one, however they were cut.


@value
class Cited:
    text: str
    source: str


@value
class Work:
    topic: Cited | None = None  # None for the lines of a list such as "TODO", which belong to no one topic.
    title: str = ""  # The heading that the topic starts with.
    asked: list[Cited] = []  # A session's further requests.
    told: list[Cited] = []  # What a note says besides.
    commits: list[Cited] = []
    done: list[Cited] = []
    files: list[Cited] = []
    decided: list[Cited] = []
    open: list[Cited] = []
    is_request: bool = False  # Then its topic says what was wanted, and not what came of it.

    @property
    def has_details(self) -> bool:
        return any((self.told, self.commits, self.done, self.files, self.decided, self.open))


def topic_key(topic: str) -> str:
    return essence(topic[:_TOPIC_START])


def topic_among(requests: list[Cited], otherwise: list[Cited]) -> tuple[Cited | None, list[Cited]]:
    """The first request that can be understood alone, and the later ones. `otherwise` beat one that cannot."""
    telling: dict[str, Cited] = {}
    for at, request in enumerate(requests):
        text = reporting.without_run_up(request.text)
        if reporting.stands_alone(text, opens_session=at == 0):
            telling.setdefault(topic_key(text), Cited(text, request.source))
    asked = list(telling.values())
    weak = [request for request in requests if prompts.names_anything(request.text)]
    weak.sort(key=lambda request: -len(prompts.telling_words(request.text)))
    topic = asked.pop(0) if asked else next(iter([*otherwise, *weak]), None)
    return topic, asked
