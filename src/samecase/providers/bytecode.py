"""What a function's bytecode reads and writes."""

import dis
from collections.abc import Iterator
from types import CodeType

_WRITING_METHODS = {
    *("add", "append", "appendleft", "extend", "insert", "setdefault", "update"),
    *("clear", "discard", "pop", "popitem", "popleft", "remove"),
}
_WRITES_INSIDE = ("STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR", "STORE_ATTR", "DELETE_ATTR")
_WRITES_A_NAME = ("STORE_GLOBAL", "STORE_ATTR")
_READS_A_NAME = ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_FAST", "LOAD_FAST_BORROW")
_READS_AN_ATTRIBUTE = ("LOAD_ATTR", "LOAD_METHOD")
_HANDS_ON = ("RETURN_VALUE", "PRECALL", "CALL")


def with_inner_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from with_inner_code(constant)


def labels_in(code: CodeType) -> set[int]:
    """The ids of the constants that only name things: keyword arguments, imports, and the keys of
    a dictionary that is handed on. They are no table, so they give a function no new key."""
    labels = set()
    steps = list(dis.get_instructions(code))
    for step, then, after in zip(steps, steps[1:], steps[2:], strict=False):
        is_handed_on = then.opname == "BUILD_CONST_KEY_MAP" and after.opname in _HANDS_ON
        names_things = then.opname in ("CALL_KW", "IMPORT_NAME") or is_handed_on
        if step.opname == "KW_NAMES" or (step.opname == "LOAD_CONST" and names_things):
            constant = code.co_consts[step.arg or 0]
            if isinstance(constant, tuple):
                labels.add(id(constant))
    return labels


def globals_read(outer: CodeType) -> set[str]:
    names = set()
    for code in with_inner_code(outer):
        for instruction in dis.get_instructions(code):
            if instruction.opname == "LOAD_GLOBAL":
                names.add(instruction.argval)
    return names


def names_written(code: CodeType) -> Iterator[str]:
    """As `log` in `log.append(x)` and `cache` in `self.cache[x] = y`.

    All parts of such an expression start at one place in the source, which ties them together.
    """
    last_name_at: dict[tuple[int | None, int | None], str] = {}
    for instruction in dis.get_instructions(code):
        operation, name, where = instruction.opname, instruction.argval, instruction.positions
        start = (where.lineno, where.col_offset) if where else (None, None)
        calls_a_writer = operation in _READS_AN_ATTRIBUTE and name in _WRITING_METHODS
        if operation in _WRITES_A_NAME or (operation == "STORE_DEREF" and name in code.co_freevars):
            yield name
        elif (operation in _WRITES_INSIDE or calls_a_writer) and start in last_name_at:
            yield last_name_at[start]
        elif operation in _READS_A_NAME or operation in _READS_AN_ATTRIBUTE:
            last_name_at[start] = name
