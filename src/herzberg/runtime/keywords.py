"""The keywords of public functions that pass theirs on to another."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


def keywords(*receivers: Callable[..., Any]) -> Callable[[F], F]:
    """Show the keywords of `receivers` in a function's signature, and refuse others in its name.

    A plural keyword also answers to its singular, which is how the command line spells it.
    """

    def decorate(function: F) -> F:
        own = inspect.signature(function)
        known = {k: x for k, x in own.parameters.items() if x.kind != x.VAR_KEYWORD}
        for receiver in receivers:
            passed = inspect.signature(receiver).parameters
            known |= {k: x for k, x in passed.items() if x.kind == x.KEYWORD_ONLY}

        @wraps(function)
        def checked(*args: Any, **options: Any) -> Any:
            for key in [key for key in options if key not in known]:
                if f"{key}s" not in known.keys() - options.keys():
                    cause = f"{checked.__name__}() got an unexpected keyword argument {key!r}"
                    raise TypeError(f"{cause}; it takes {', '.join(known)}")
                options[f"{key}s"] = options.pop(key)
            return function(*args, **options)

        vars(checked)["__signature__"] = own.replace(parameters=list(known.values()))
        return cast(F, checked)

    return decorate
