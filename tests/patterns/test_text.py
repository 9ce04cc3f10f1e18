import pytest
from bindnav.patterns import needles
from bindnav.patterns.limits import UnusableFile
from bindnav.patterns.text import Lines, decode
from hypothesis import given
from hypothesis import strategies as st

CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@given(st.text("a é😀\n\f\u2028"), st.sampled_from(sorted(CODECS)), st.data())
def test_positions_count_code_units_and_lead_back(text, encoding, data):
    offset = data.draw(st.integers(0, len(text)))
    *above, last = text[:offset].split("\n")
    codec, width = CODECS[encoding]
    position = Lines(text).position(offset, encoding)
    assert position == (len(above), len(last.encode(codec)) // width)
    assert Lines(text).offset(*position, encoding) == offset


def test_a_position_past_the_end_is_the_end():
    assert Lines("ab\ncd").offset(0, 99) == 2
    assert Lines("ab\ncd\n").offset(7, 3) == 6


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_decodes_what_editors_save(encoding, newline):
    text = "// glaçure\nint x;\n"
    assert decode(text.replace("\n", newline).encode(encoding)) == text


@pytest.mark.parametrize(("encoding", "cause"), [("utf-16-le", "UTF-16 without"), ("utf-32", "UTF-32")])
def test_an_encoding_that_cannot_be_read_is_named(encoding, cause):
    with pytest.raises(UnusableFile, match=cause):
        decode("int x;".encode(encoding))


def test_follows_a_coding_line():
    text = "#!/usr/bin/env python\n# -*- coding: shift_jis -*-\nname = '窯'\n"
    assert decode(text.encode("shift_jis")) == text


def test_refuses_binary_data():
    with pytest.raises(UnusableFile, match="binary"):
        decode(b"\x7fELF\x02\x01\x01\0\0\0" + bytes(range(256)))


@given(st.lists(st.text("ab(é", min_size=1, max_size=3)), st.text(st.sampled_from("ab(é\ud800")))
def test_needles_are_found(wanted, text):
    assert needles.Needles(wanted).found_in(text) == {needle for needle in wanted if needle in text}
