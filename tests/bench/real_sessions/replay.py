"""Plays a source's sessions in the order of the clock, and probes them with cuts that did not really happen."""

import math
from collections import defaultdict

from .steps import CWD

PROBES = {"clear": 12, "crash": 8, "midturn": 8}  # The most of each kind, for each source.
CALLS_AFTER_CLEAR = 3  # With fewer left in the session, there is nothing to resume.
LONG_TURN = 8  # Tool results. Only such a turn is cut in its middle.
CLEARED_WITHIN = 20  # Seconds. A session that starts this soon after another ends is taken for a /clear.
PROBE_DELAY = 1  # Seconds.
RESTART_DELAY = 60  # Seconds from a crash to the next session.


def turn_ends(steps):
    for place, step in enumerate(steps):
        if step.kind == "stop" and sum(later.kind == "call" for later in steps[place:]) >= CALLS_AFTER_CLEAR:
            yield place


def turn_middles(steps):
    """For each long turn, the place at which its middle tool result is in the transcript."""
    results = []
    for place, step in enumerate(steps):
        is_last = place == len(steps) - 1
        if step.kind == "result":
            line_follows = not is_last and steps[place + 1].kind == "line"
            results.append(place + 1 if line_follows else place)
        if step.kind in ("prompt", "compact") or is_last:
            if len(results) >= LONG_TURN:
                yield results[len(results) // 2]
            results = []


def choose_probes(sessions):
    """(session, place) to the kinds of cut made after that step: at most one place in a turn, spread evenly."""
    ends = [(session.number, place) for session in sessions for place in turn_ends(session.steps)]
    middles = [(session.number, place) for session in sessions for place in turn_middles(session.steps)]
    probes = defaultdict(list)
    for kind, most in PROBES.items():
        places = ends if kind == "clear" else middles
        count = min(most, len(places))
        for number in range(count):
            probes[places[number * len(places) // count]].append(kind)
    return probes


def probe(player, kind, at):
    """What the product injects after a cut, in a copy of the store."""
    home = player.world.fork()
    if kind == "clear":
        return player.clear(home, at + PROBE_DELAY)
    if kind == "midturn":
        return player.compact(home, at + PROBE_DELAY)
    return player.start(home, at + RESTART_DELAY, name="restarted")


def play(player, step):
    """Returns (kind, block) in a list if the step can bring an injection."""
    if step.kind == "prompt":
        return [("prompt", player.ask(player.world.home, step))]
    if step.kind == "compact":
        return [("compacted", player.real_compaction(step))]
    if step.kind == "line":
        player.record(step)
    elif step.kind == "say":
        player.reply = step.text
    elif step.kind == "stop":
        player.stop(player.world.home, step.at)
    return []


def ends_in_clear(session, sessions):
    ended = session.steps[-1].at
    return any(0 <= other.steps[0].at - ended < CLEARED_WITHIN for other in sessions if other is not session)


def replay(world, sessions):
    """Returns the cuts, the prompts and the session starts, each as a dict with its session, place and block."""
    probes = choose_probes(sessions)
    events = [(step.at, session.number, place) for session in sessions for place, step in enumerate(session.steps)]
    players, injections, last_clear = {}, [], -math.inf
    for at, number, place in sorted(events):
        session, blocks = sessions[number], []
        if place == 0:
            players[number] = world.player(session)
            source = "clear" if at - last_clear < CLEARED_WITHIN else "startup"
            blocks.append(("start", players[number].start(world.home, at, source)))
        player = players[number]
        blocks += play(player, session.steps[place])
        blocks += [(kind, probe(player, kind, at)) for kind in probes.get((number, place), ())]
        if place == len(session.steps) - 1:
            if ends_in_clear(session, sessions):
                player.end(world.home, at, "clear")
                last_clear = at
            else:
                player.end(world.home, at, "prompt_input_exit")
        for kind, block in blocks:
            block = block.replace(str(player.cwd), CWD)
            injections.append({"kind": kind, "session": number, "place": place, "at": at, "block": block})
    return injections
