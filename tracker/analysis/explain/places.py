"""Say where something grew: at which of the user's lines, and in which module or line of a library."""

import re
from dataclasses import replace
from functools import partial
from itertools import count

from tracker.analysis.explain.growth import Growth, Weight, one
from tracker.domain.work import Action, Explanation, Site

MOST_OF_IT = 0.7  # A place is named only if it holds this share of the growth.


def placed(found: Explanation, growth: Growth, weight: Weight = one) -> Explanation:
    least = MOST_OF_IT * growth.total(weight)
    functions = growth.functions(weight)
    is_in_one_function = bool(functions) and functions[0].total(weight) >= least / 2
    site = growth.site(weight) if is_in_one_function else Site()
    module = _module(growth, weight, least)
    library = Site() if module or site.in_optimiser else _library(growth, weight, least)
    if site.function.startswith(f"{module}."):  # The line names that class already.
        module = ""
    return replace(found, site=site, module=module, library=library)


def is_same(one: Explanation, other: Explanation) -> bool:
    places = {(each.site, each.module, each.library.function) for each in (one, other)}
    return bool(one.site.file) and len(places) == 1


def _module(growth: Growth, weight: Weight, least: float) -> str:
    """The innermost one. Where that is only "every layer", the class of those that grew says more."""
    found = ""
    for depth in count(1):
        names = (
            name
            for is_any_layer in (False, True)
            for name, grown in growth.by(partial(_outer_name, depth, is_any_layer), weight).items()
            if name and grown >= least
        )
        if (name := next(names, None)) is None:
            break
        found = name
    if "." in found and not found.endswith("*"):
        return found
    classes = growth.by(lambda action: action.inside.module and action.inside.module_class, weight)
    is_named = found in growth.keys(lambda action: action.inside.module) and found != ""
    return next((kind for kind, grown in classes.items() if kind and grown >= least and not is_named), found)


def _outer_name(depth: int, is_any_layer: bool, action: Action) -> str:
    """That of the module so many levels down on the way to the action. It is empty if there is none."""
    parts = action.inside.module.split(".")
    name = ".".join(parts[:depth]) if len(parts) >= depth else ""
    return re.sub(r"\b\d+\b", "*", name) if is_any_layer else name


def _library(growth: Growth, weight: Weight, least: float) -> Site:
    """Inside a model's modules, the library's lines only pass the work on."""
    outside = growth.where(lambda action: not action.inside.module)
    inner = outside.changed(lambda action: replace(action, site=action.inside.library))
    functions = inner.functions(weight)
    return functions[0].site(weight) if functions and functions[0].total(weight) >= least else Site()
