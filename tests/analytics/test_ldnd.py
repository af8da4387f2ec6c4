import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from isophone.analytics.languages.ldnd import Word, ldnd, sounds

forms = st.lists(st.sampled_from(["a", "k", "t", "a*", "kw~", "ndy$"]), min_size=1, max_size=4)
words = st.builds(Word, st.sampled_from("ABCD"), forms.map("".join), st.booleans())
word_lists = st.lists(st.lists(words, max_size=8), min_size=2, max_size=4)


def between(first, second, keep_loans=False):
    distances, shared = ldnd([first, second], np.array([[0, 1]]), keep_loans)
    return distances[0], shared[0]


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ('kw~at"a', ["kw~", "a", 't"', "a"]),
        ("a*n ndy$o", ["a*", "n", "ndy$", "o"]),
        ('k"w~a', ['k"w~', "a"]),
        ("~E", ["~", "E"]),
    ],
)
def test_modifiers_join_symbols_into_one_sound(form, expected):
    assert sounds(form) == expected


def test_a_case_worked_by_hand():
    first = [Word("one", "an"), Word("two", "tu"), Word("eye", "ai")]
    second = [Word("one", "an"), Word("one", "en"), Word("one", "xxx"), Word("two", "du")]
    # Same concept: one is (0 + 1/2) / 2 and two is 1/2. Different concepts: 1 for one-two, two-one
    # and eye-two, and (1/2 + 1) / 2 for eye-one.
    assert between(first, second) == (pytest.approx((3 / 8) / (15 / 16)), 2)


def test_a_dropped_loan_is_not_replaced_by_the_third_synonym():
    first = [Word("one", "an"), Word("two", "tu")]
    second = [
        Word("one", "xx", True),
        Word("one", "yy", True),
        Word("one", "an"),
        Word("two", "du"),
    ]
    assert between(first, second) == (0.5, 1)
    assert between(first, second, keep_loans=True) == (0.75, 2)


@pytest.mark.parametrize("second", [[], [Word("two", "tu")], [Word("one", "an", True)]])
def test_lists_that_share_no_concept_have_no_distance(second):
    distance, shared = between([Word("one", "an")], second)
    assert np.isnan(distance)
    assert shared == 0


@settings(derandomize=True, database=None, deadline=None)
@given(word_lists, st.booleans())
def test_symmetric_and_blind_to_other_lists_and_to_concept_names_and_order(lists, keep_loans):
    pairs = np.array([(a, b) for a in range(len(lists)) for b in range(len(lists))])
    together = np.column_stack(ldnd(lists, pairs, keep_loans))
    renamed = [
        sorted(
            (word._replace(concept=str(-ord(word.concept))) for word in words),
            key=lambda word: word.concept,
            reverse=True,
        )
        for words in lists
    ]
    alone = [between(renamed[b], renamed[a], keep_loans) for a, b in pairs]
    np.testing.assert_allclose(together, alone, atol=1e-12)
