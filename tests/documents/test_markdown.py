from skill_evals.documents.markdown import read_outline
from skill_evals.documents.source import Source

TEXT = """\
skipped
# One
  ## **Two** `code` [link](x) &amp; ##

Three
-----
```
## fenced
1. fenced
```
<!--
## commented
-->
<steps>
## In a tag
</steps>

> ### Quoted
"""


def test_headings_and_their_places():
    for newline in ("\n", "\r\n"):
        source = Source(TEXT.replace("\n", newline))
        outline = read_outline(source, source.line_starts[1])
        assert [
            (h.level, h.text, h.span.line, h.span.column, h.nested) for h in outline.headings
        ] == [
            (1, "One", 2, 1, False),
            (2, "Two code link &", 3, 3, False),
            (2, "Three", 5, 1, False),
            (2, "In a tag", 15, 1, False),
            (3, "Quoted", 18, 3, True),
        ]
        assert not outline.has_numbered_list


def test_numbered_list():
    assert read_outline(Source("Steps:\n1. One\n")).has_numbered_list
