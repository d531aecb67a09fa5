"""From bytes to text, and back to the same bytes."""

import random

import pytest

from skill_evals.documents.source import DocumentError, decode

ENCODINGS = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("bom", ["", "\ufeff"])
def test_each_form_of_unicode_is_read_and_written_back_unchanged(encoding, bom):
    rng = random.Random(3)
    for _ in range(50):
        text = "a:" + "".join(rng.choices("ab é字😀\r\n", k=rng.randrange(20)))
        data = (bom + text).encode(encoding)
        assert decode(data).text == text
        assert decode(data).encode() == data


@pytest.mark.parametrize(
    ("data", "message", "line"),
    [
        (b"a\ncaf\xe9", "the file is not UTF-8: byte 0xE9 at offset 5", 2),
        (b"\xef\xbb\xbfcaf\xe9", "the file is not UTF-8: byte 0xE9 at offset 6", 1),
        (b"\xff\xfea\0\n\0b", "the file is not UTF-16-LE: byte 0x62 at offset 6", 2),
    ],
)
def test_what_cannot_be_decoded_is_named_by_its_byte(data, message, line):
    with pytest.raises(DocumentError) as raised:
        decode(data)
    assert raised.value.message == message
    assert raised.value.at.line == line
