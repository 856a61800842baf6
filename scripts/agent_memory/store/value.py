"""`@value`: a dataclass to the type checker, without the import that would cost 15 ms a call."""

__all__ = ["TYPE_CHECKING", "replace", "value"]

TYPE_CHECKING = False  # Importing it from `typing` is slow too.

if TYPE_CHECKING:
    from dataclasses import dataclass as value
    from dataclasses import replace
else:

    def replace(original, **changes):
        """A copy with some fields changed. It shares the lists."""
        return type(original)(**{**vars(original), **changes})

    def value(cls):
        names = tuple(cls.__annotations__)
        defaults = {name: getattr(cls, name) for name in names if hasattr(cls, name)}
        mutable = [name for name in defaults if isinstance(defaults[name], (list, dict, set))]

        def __init__(self, *args, **fields):
            own = self.__dict__
            own.update(defaults)
            for name in mutable:
                own[name] = own[name].copy()
            own.update(zip(names, args), **fields)

        cls.__init__ = __init__
        cls.__eq__ = lambda self, other: type(other) is cls and vars(self) == vars(other)
        cls.__repr__ = lambda self: f"{cls.__name__}({vars(self)})"
        return cls
