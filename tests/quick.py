"""Chooses the tests of `pytest -m quick`: the first case of every test that needs no other process."""

import inspect
import re

#: A test is slow if its source starts a process, or if it uses one of these fixtures.
STARTS_A_PROCESS = re.compile(r"\.spawn\(|\.start\(|subprocess|ATOMC\b|jobs|\"-j|scheduler")
SLOW_FIXTURES = {"browser", "corpora", "installed_example", "reference_encoding", "talk"}
SLOW_FILES = {"test_interruption.py", "test_streams.py", "test_live.py"}
SLOW_TESTS = {"test_a_megabyte_of_spaces_is_counted", "test_one_new_sentence_repeats_only_a_few_calls"}


def quick_tests(items):
    first_cases = {}
    for item in items:
        first_cases.setdefault(item.function, item)
    return [item for item in first_cases.values() if not is_slow(item)]


def is_slow(item):
    return (
        item.path.name in SLOW_FILES
        or item.originalname in SLOW_TESTS
        or not SLOW_FIXTURES.isdisjoint(item.fixturenames)
        or any(item.get_closest_marker(name) for name in ("installs", "live"))
        or STARTS_A_PROCESS.search(inspect.getsource(item.function)) is not None
    )
