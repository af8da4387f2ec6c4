from weakref import WeakSet

from isophone.analytics.threads import FEWEST_LANGUAGES, MOST_THREADS, side_by_side


class Large:
    def __init__(self, number):
        self.number = number


def test_results_keep_their_order_and_only_a_few_items_stay_in_memory():
    alive, counts = WeakSet(), []

    def items():
        for number in range(100):
            alive.add(item := Large(number))
            counts.append(len(alive))
            yield item

    assert list(side_by_side(lambda item: item.number, items(), FEWEST_LANGUAGES)) == list(
        range(100)
    )
    assert max(counts) <= 2 * MOST_THREADS + 4
