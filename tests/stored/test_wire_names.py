import ast

from tests.stored.command_runner import SOURCE_DIRECTORY
from tests.stored.mutation import find_fields, find_structs


def has_wire_name(field):
    keywords = field.value.keywords if isinstance(field.value, ast.Call) else []
    return any(k.arg == "name" and isinstance(k.value, ast.Constant) for k in keywords)


def test_every_struct_field_names_its_key():
    sources = (path.read_bytes() for path in SOURCE_DIRECTORY.glob("autograder/**/*.py"))
    fields = {
        f"{struct.name}.{field.target.id}": field
        for source in sources
        if b"Struct" in source
        for struct in find_structs(ast.parse(source))
        for field in find_fields(struct)
    }
    assert fields
    assert [name for name, field in fields.items() if not has_wire_name(field)] == []
