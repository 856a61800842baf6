"""One item of a stand-up: a session, an entry, or a section or line of a note."""

from __future__ import annotations

from ...language import prompts, topics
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
    gist: Cited | None = None  # What stands for it in a week, where its details are not shown. None if nothing can.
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


def name_after(work: Work, requests: list[Cited]) -> Work:
    """People often open with how to work, and not what on. Then what the agent reported says more."""
    telling: dict[str, Cited] = {}
    for at, request in enumerate(requests):
        text = topics.without_run_up(request.text)
        if topics.stands_alone(text, opens_session=at == 0):
            telling.setdefault(topic_key(text), Cited(text, request.source))
    asked = list(telling.values())
    results = [*work.commits, *work.done, *work.open, *work.files]
    outcome = set().union(*(topics.subject_terms(item.text) for item in results))
    bearing = [request for request in asked if topics.bears_on(request.text, outcome)]
    opener = [request for request in asked[:1] if request.source == requests[0].source]
    sure = [request for request in opener if topics.is_a_title(request.text)] + bearing
    subjects = [Cited(commit.text.partition(": ")[2], commit.source) for commit in work.commits]
    reported = [item for item in subjects + work.done if topics.stands_alone(item.text, opens_session=True)]
    weak = [request for request in requests if prompts.names_anything(request.text)] + subjects + work.done
    fullest = sorted(weak, key=lambda item: -len(topics.subject_terms(item.text)))
    work.topic = next(iter(sure + asked + reported + fullest), None)
    work.gist = next(iter(sure + reported + (opener if results else asked)), None)
    work.asked = [request for request in (opener + bearing if bearing else asked) if request is not work.topic]
    return work
