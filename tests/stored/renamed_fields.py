"""Completes the renaming of fields in a copy of the package that `mutation.py` made.

Fields have names such as `name` and `id`, which libraries' objects have too, so their uses cannot
be renamed without knowing types. Attribute access and keyword arguments are redirected at run time
instead. Reflection, such as `vars`, `asdict` and msgspec's encoder, sees only the new names.
"""

import dataclasses
import sys
from functools import partialmethod
from operator import attrgetter
from pathlib import Path

import msgspec

PREFIX = "renamed_"
replace_struct_fields = msgspec.structs.replace


def get_field_names(cls):
    if dataclasses.is_dataclass(cls):
        return cls.__dataclass_fields__.keys()
    return cls.__struct_fields__


def rename_keywords(cls, keywords):
    """Only keys written in source code are interned, so keys read from a file are not renamed."""
    names = get_field_names(cls)
    renamed = {key for key in keywords if PREFIX + key in names and key is sys.intern(key)}
    unchanged = {key: value for key, value in keywords.items() if key not in renamed}
    return unchanged | {PREFIX + key: keywords[key] for key in renamed}


class Meta(msgspec.StructMeta):
    def __call__(cls, /, *arguments, **keywords):
        return super().__call__(*arguments, **rename_keywords(cls, keywords))


def initialize(instance, original_init, /, *arguments, **keywords):
    original_init(instance, *arguments, **rename_keywords(type(instance), keywords))


def replace(struct, /, **changes):
    return replace_struct_fields(struct, **rename_keywords(type(struct), changes))


def redirect(cls):
    """Make each old name of a field of `cls` a property, and record that `cls` was loaded."""
    for name in get_field_names(cls):
        if name.startswith(PREFIX):
            alias = property(attrgetter(name), lambda self, value, n=name: setattr(self, n, value))
            setattr(cls, name.removeprefix(PREFIX), alias)
            Path(__file__).with_name("loaded").joinpath(cls.__name__).touch()
    if dataclasses.is_dataclass(cls):
        cls.__init__ = partialmethod(initialize, cls.__init__)
    else:
        cls.__replace__ = replace
    return cls


msgspec.structs.replace = replace
