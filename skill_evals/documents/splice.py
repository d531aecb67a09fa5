"""Many edits of one text, made in one pass."""

from collections.abc import Iterable

from skill_evals.documents.source import DROP_BOM, Edit, Source


def spliced(source: Source, edits: Iterable[Edit]) -> Source:
    """The text with these edits, none of which overlap. Those at one offset keep their order."""
    bom = source.bom
    pieces = []
    done = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if edit == DROP_BOM:
            bom = b""
        else:
            pieces += [source.text[done : edit.start], edit.text]
            done = edit.end
    return Source("".join([*pieces, source.text[done:]]), source.encoding, bom)
