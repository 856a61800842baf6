"""`@value`: a dataclass to the type checker, without the import that would cost 15 ms a call."""

__all__ = ["TYPE_CHECKING", "replace", "value"]

TYPE_CHECKING = False  # Importing it from `typing` is slow too.

if TYPE_CHECKING:
    from dataclasses import dataclass as value
    from dataclasses import replace
else:

    def replace(original, **changes):
        """A copy with some fields changed. It shares the lists."""
        kind, fields = type(original), vars(original)
        if not changes.keys() <= fields.keys():
            raise TypeError(_complaint(kind.__name__, tuple(fields), changes))
        copy = object.__new__(kind)
        vars(copy).update(fields, **changes)
        return copy

    def value(cls):
        names = tuple(cls.__annotations__)
        known = frozenset(names)
        defaults = {name: getattr(cls, name) for name in names if hasattr(cls, name)}
        required = len(names) - len(defaults)
        mutable = [name for name in defaults if isinstance(defaults[name], (list, dict, set))]

        def __init__(self, *args, **fields):
            own = self.__dict__
            if len(args) == len(names) and not fields:  # A search makes hundreds.
                own.update(zip(names, args))
                return
            own.update(defaults)
            for name in mutable:
                own[name] = own[name].copy()
            own.update(zip(names, args), **fields)
            if not fields and required <= len(args) <= len(names):
                return
            given_twice = not fields.keys().isdisjoint(names[: len(args)])
            if own.keys() != known or len(args) > len(names) or given_twice:
                raise TypeError(_complaint(cls.__name__, names, own))

        cls.__init__ = __init__
        cls.__eq__ = lambda self, other: type(other) is cls and vars(self) == vars(other)
        cls.__repr__ = lambda self: f"{cls.__name__}({vars(self)})"
        return cls

    def _complaint(kind, names, given):
        if unknown := [name for name in given if name not in names]:
            return f"{kind} has no field {', '.join(unknown)}"
        if missing := [name for name in names if name not in given]:
            return f"{kind} needs {', '.join(missing)}"
        return f"{kind} takes one value for each of {', '.join(names)}"
