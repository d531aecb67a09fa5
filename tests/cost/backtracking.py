"""A model of Python's regex engine that counts its steps, and texts that make a pattern work hard.

A clock would tell the same, but not alike on every run.
"""

import random
import re
import sys
from functools import cache

if sys.version_info >= (3, 11):
    from re import _compiler as compiler
    from re import _parser as parser
else:
    import sre_compile as compiler
    import sre_parse as parser

ALPHABET = " \n\ta0A-_./`*#[(<\"'\\:,{$!>|=)]\r~。"
REPEATS = ("MAX_REPEAT", "MIN_REPEAT")
CHARACTERS = ("LITERAL", "NOT_LITERAL", "IN", "ANY")
# The texts are short, so a repeat of at most hundreds stands in as one of at most a few.
SHORT_BOUND = 3
# The first is quick. The second tells growth from a cost that comes in cycles.
SIZES = (4, 60)
MAX_STEPS = 300_000


class TooManyStepsError(Exception):
    pass


class Model:
    """A pattern as a tree of (kind, detail), each leaf of which the real engine decides."""

    def __init__(self, pattern, flags=0, bound=SHORT_BOUND):
        parsed = parser.parse(pattern, flags)
        self.bound = bound
        self.tree = self._tree(parsed, parsed.state.flags)

    def _tree(self, parsed, flags):
        return tuple(self._node(op, value, flags) for op, value in parsed)

    def _node(self, op, value, flags):
        if op.name in (*CHARACTERS, "AT"):
            state = parser.State()
            state.flags = flags
            leaf = compiler.compile(parser.SubPattern(state, [(op, value)]), flags)
            letters = ALPHABET + _named_letters(op, value)
            fits = [c for c in dict.fromkeys(letters) if leaf.fullmatch(c)]
            return "leaf", (leaf.match, "".join(fits))
        if op.name == "BRANCH":
            return "branch", tuple(self._tree(branch, flags) for branch in value[1])
        if op.name == "SUBPATTERN":
            return "group", (value[0], self._tree(value[3], (flags | value[1]) & ~value[2]))
        if op.name in REPEATS:
            least, most, body = value
            most = None if most == parser.MAXREPEAT else min(most, least + self.bound)
            return "repeat", (least, most, op.name == "MAX_REPEAT", self._tree(body, flags))
        if op.name in ("ASSERT", "ASSERT_NOT"):
            back = value[1].getwidth()[0] if value[0] < 0 else 0
            return "look", (op.name == "ASSERT", back, self._tree(value[1], flags))
        assert op.name == "GROUPREF", f"the model lacks {op.name}"
        return "again", value

    def run(self, text, method):
        """The spans that `match`, `fullmatch` or `finditer` finds. It sets `steps`."""
        self.text = text
        self.steps = 0
        self.groups = {}
        spans = []
        at = 0
        while at <= len(text):
            ends = self._ends(self.tree, at)
            if method == "fullmatch":
                ends = (end for end in ends if end == len(text))
            if spans and spans[-1] == (at, at):
                ends = (end for end in ends if end > at)
            end = next(ends, None)
            if end is not None:
                spans.append((at, end))
            if method != "finditer":
                break
            at = at + 1 if end is None else end
        return spans

    def _ends(self, nodes, at):
        """Each offset at which these nodes can end, in the order that the engine tries them."""
        for index, (kind, detail) in enumerate(nodes):
            self.steps += 1
            if self.steps > MAX_STEPS:
                raise TooManyStepsError
            if kind != "leaf":
                for end in getattr(self, f"_{kind}")(detail, at):
                    yield from self._ends(nodes[index + 1 :], end)
                return
            if not (match := detail[0](self.text, at)):
                return
            at = match.end()
        yield at

    def _branch(self, branches, at):
        for branch in branches:
            yield from self._ends(branch, at)

    def _group(self, detail, at):
        for end in self._ends(detail[1], at):
            self.groups[detail[0]] = self.text[at:end]
            yield end

    def _again(self, number, at):
        if number in self.groups and self.text.startswith(self.groups[number], at):
            yield at + len(self.groups[number])

    def _look(self, detail, at):
        is_wanted, back, body = detail
        if is_wanted == (at >= back and next(self._ends(body, at - back), None) is not None):
            yield at

    def _repeat(self, detail, at):
        least, most, is_greedy, body = detail
        if not is_greedy and least == 0:
            yield at
        stack = [(at, self._ends(body, at))]
        while stack:
            start, ends = stack[-1]
            done = len(stack) - 1
            end = next(ends, None) if most is None or done < most else None
            if end is None:
                stack.pop()
                if is_greedy and done >= least:
                    yield start
            elif end > start or done < least:
                stack.append((end, self._ends(body, end)))
                if not is_greedy and done + 1 >= least:
                    yield end


def _named_letters(op, value):
    """Some of the characters that a leaf spells out."""
    if op.name == "IN":
        return "".join(_named_letters(*member) for member in value[:3])
    if op.name == "RANGE":
        return chr(value[0])
    return chr(value) if op.name == "LITERAL" else ""


def sample(nodes, chance):
    """A text that these nodes may match. Lookarounds are not always kept to."""
    pieces = []
    for kind, detail in nodes:
        if kind == "leaf" and detail[1]:
            pieces.append(chance.choice(detail[1][:4]))
        elif kind == "branch":
            pieces.append(sample(chance.choice(detail), chance))
        elif kind == "group":
            pieces.append(sample(detail[1], chance))
        elif kind == "repeat":
            pieces += [sample(detail[3], chance) for _ in range(detail[0])]
        elif kind == "look" and detail[0] and detail[1]:
            pieces.append(sample(detail[2], chance))
    return "".join(pieces)


def pumps(nodes, chance, before=""):
    """For each repeat with no bound: texts that lead up to it, each with a piece to repeat."""
    for index, (kind, detail) in enumerate(nodes):
        if kind == "branch":
            for branch in detail:
                yield from pumps(branch, chance, before)
        elif kind in ("group", "repeat", "look"):
            yield from pumps(detail[-1], chance, before)
        if kind == "repeat" and detail[1] is None:
            body = detail[3]
            following = sample(nodes[index + 1 :], chance)
            letters = body[0][1][1] if len(body) == 1 and body[0][0] == "leaf" else ""
            pieces = [sample(body, chance), *letters[:3], *letters[-1:]]
            yield from ((before, piece) for piece in pieces)
            yield from ((before, following[:end]) for end in (1, 2, 8))
            yield from ((before, pieces[0] + other) for other in (*letters[-1:], following[:1]))
            yield from ((before, letter + "-") for letter in letters[:1] if "-" in letters)
            yield from (("", before[-20:] + piece) for piece in ("", pieces[0]))
        before += sample(nodes[index : index + 1], chance)


@cache
def hard_text(pattern, flags, method, seed=0):
    """A start, a piece to repeat and an end on which steps outgrow the length, if one is found."""
    model = Model(pattern, flags)
    for start, piece in dict.fromkeys(pumps(model.tree, random.Random(seed))):
        for end in ("\0", "\n\0x") if piece else ():
            if all(_outgrows(model, method, start, piece, end, size) for size in SIZES):
                return start, piece, end
    return None


def _outgrows(model, method, start, piece, end, size):
    """Whether each `size` more pieces cost more steps than the last did."""
    steps = []
    try:
        for times in (1, 2, 3):
            model.run(start + piece * size * times + end, method)
            steps.append(model.steps)
    except TooManyStepsError:
        return True
    return steps[2] - steps[1] > steps[1] - steps[0]


def real_spans(pattern, flags, text, method):
    found = getattr(re.compile(pattern, flags), method)(text)
    return [match.span() for match in (found if method == "finditer" else filter(None, [found]))]
