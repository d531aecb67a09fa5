"""The separate commands of a shell line, so that a stub can take the place of only one."""

from skill_evals.util.regex import lazy

Offsets = tuple[int, int]

# Agents write a commit's message so. It is one word, whatever it holds.
_MESSAGE_START = lazy(r"\"\$\(cat <<'(\w{1,40})'\n")
_TOKEN = lazy(
    r"(?s)(?P<joiner>&&|\|\||[;\n])|(?P<pipe>\|)|(?P<quote>[\"'])"
    r"|\\.|[<>]&|&>|\$\{\w{1,99}\}|(?P<unknown><<|[&(){}`#]|\$')"
)
_IN_DOUBLE_QUOTES = lazy(r"(?s)\\.|\"|(?P<unknown>`|\$\()")
_KEYWORD = lazy(r"(?:if|for|while|until|case|select|function|\[\[)(?!\S)")


def commands_in(line: str, split_pipes: bool = False) -> list[Offsets] | None:
    """Where each command of a list is, or None if the line is more than a plain list.

    A wrong split could run what was to be stubbed, so any doubtful syntax gives None.
    """
    spans = []
    start = at = 0
    while token := _TOKEN.search(line, at):
        end = _end_of_quote(line, token.start()) if token["quote"] else token.end()
        if end is None or token["unknown"]:
            return None
        at = end
        is_continued = token[0] == "\n" and line[start : token.start()].rstrip().endswith("|")
        if (token["joiner"] and not is_continued) or (split_pipes and token["pipe"]):
            spans.append(_trimmed(line, start, token.start()))
            start = at
    spans.append(_trimmed(line, start, len(line)))
    spans = [(start, end) for start, end in spans if start < end]
    is_doubtful = (
        _KEYWORD.match(line, start, end) or line[end - 1] == "\\" for start, end in spans
    )
    return None if any(is_doubtful) else spans


def _end_of_quote(line: str, start: int) -> int | None:
    if line[start] == "'":
        return line.find("'", start + 1) + 1 or None
    if message := _MESSAGE_START.match(line, start):
        closing = f"\n{message[1]}\n"
        end = line.find(closing, message.end() - 1)
        bracket = line.find(')"', end)
        is_closed = 0 <= end < bracket and not line[end + len(closing) : bracket].strip()
        return bracket + 2 if is_closed else None
    for token in _IN_DOUBLE_QUOTES.finditer(line, start + 1):
        if token[0] == '"' or token["unknown"]:
            return None if token["unknown"] else token.end()
    return None


def _trimmed(line: str, start: int, end: int) -> Offsets:
    text = line[start:end]
    return end - len(text.lstrip()), start + len(text.rstrip())
