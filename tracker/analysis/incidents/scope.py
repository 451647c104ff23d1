"""Describe a set of cases by the words of their names, which are the matrix's values."""

import re
from functools import cache, lru_cache

from tracker.domain.incidents import Scope


@lru_cache(maxsize=256)  # a young incident asks again every night, and mostly the same
def describe(touched: frozenset[str], spared: frozenset[str]) -> Scope:
    """The fewest words that cover the touched cases and as few of the others as any could."""
    sets = {name: _word_set(name) for name in {*touched, *spared}}
    first = _words(min(touched))

    of_model = [words for words in sets.values() if words.issuperset(first[:1])]

    def covered(terms: list[str]) -> int:
        return sum(each.issuperset(terms) for each in of_model)

    if any(_words(name)[:1] != first[:1] for name in touched):  # several models
        return Scope((), len(sets))
    terms = [word for word in dict.fromkeys(first) if all(word in sets[name] for name in touched)]
    cases = covered(terms)
    for word in reversed(terms[:]):
        fewer = [term for term in terms if term != word]
        if word != first[0] and covered(fewer) == cases:  # the first word is the model, and reads well
            terms = fewer
    labels: dict[str, int] = {}
    for name in sorted(set(spared) - set(touched)):
        depth = next((n for n, term in enumerate(terms) if term not in sets[name]), None)
        if depth is not None and (place := first.index(terms[depth])) < len(_words(name)):
            labels[" ".join([*terms[:depth], _words(name)[place]])] = depth
    return Scope(tuple(terms), cases, tuple(sorted(labels, key=lambda label: -labels[label])))


@cache
def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\s_/,:\[\]]+", name))


@cache
def _word_set(name: str) -> frozenset[str]:
    return frozenset(_words(name))
