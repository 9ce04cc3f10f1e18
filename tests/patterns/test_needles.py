"""Searching a text for many strings at once."""

from bindnav.patterns.needles import Needles


def test_whole_words_are_not_found_inside_others():
    needles = Needles(["N", "FIRE", "GLÜH", "ÖL"], whole_words=True)
    assert needles.found_in("FIRE_KILN(N) GLÜH ÖL") == {"N", "GLÜH", "ÖL"}
    assert needles.found_in("KILN FIRE") == {"FIRE"}
