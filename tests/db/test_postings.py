"""Finding the files that hold a word."""

from bindnav.server.db.inputs.postings import WordPostings
from bindnav.server.db.jobs.job import Scan
from bindnav.server.db.jobs.word_filter import word_filter
from hypothesis import given
from hypothesis import strategies as st

WORDS = st.text("abß_", min_size=1, max_size=4)


def scan_of(words):
    return Scan(words=f" {' '.join(sorted(words))} ", word_filter=word_filter(words))


@given(st.lists(st.sets(WORDS), max_size=6), WORDS)
def test_exactly_the_files_with_the_word_are_found(files, word):
    postings = WordPostings({f"{number}.py": scan_of(words) for number, words in enumerate(files)})
    assert postings[word] == [f"{number}.py" for number, words in enumerate(files) if word in words]


def test_a_file_whose_filter_is_full_is_found_by_its_own_words_alone():
    names = [f"fire{number}" for number in range(20_000)] + ["long" * 700, "long" * 701]
    postings = WordPostings({"large.py": scan_of(names[::2])})
    assert [name for name in ("a", *names, "z") if postings[name]] == names[::2]
