"""Runs one of Mesa's algebraic files and prints its rules as JSON.

usage: load-rules.py FILE NIR_FOLDER

The file gets a stand-in for nir_algebraic, which keeps the rules and generates no C. Opcodes come from
NIR_FOLDER, which is empty if there is no tree.
"""

import argparse
import ast
import contextlib
import enum
import json
import os
import sys
import traceback
import types

path, nir_folder = sys.argv[1:]
rules = []
# By id. The tuple is kept, so that no other can take its id.
lines = {}


class TestStatus(enum.Enum):
    PASS = enum.auto()
    XFAIL = enum.auto()
    UNSUPPORTED = enum.auto()


def ignore_exact(*expression):
    """It only changes which instructions count as exact, and none is taken to."""
    return expression


def encoded(value):
    if isinstance(value, tuple):
        return {"op": value[0], "args": [encoded(arg) for arg in value[1:]]}
    if isinstance(value, str):
        return {"variable": value}
    if isinstance(value, (bool, int, float)):
        return {"type": type(value).__name__, "text": repr(value)}
    return {"stray": repr(value)}


class AlgebraicPass:
    def __init__(self, name, transforms, *_args, **_options):
        caller = sys._getframe(1).f_lineno
        for rule in transforms:
            line = lines.get(id(rule), (caller,))[0]
            if not isinstance(rule, (tuple, list)) or len(rule) < 2:
                raise SyntaxError("a rule needs a search and a replacement", (path, line, 0, ""))
            search, replace, condition, status = (*rule, *("true", TestStatus.PASS)[len(rule) - 2 :])[:4]
            rules.append(
                {
                    "pass": name,
                    "line": line,
                    "search": encoded(search),
                    "replace": encoded(replace),
                    "condition": " ".join(str(condition).split()),
                    "expectedToFail": status is TestStatus.XFAIL,
                }
            )

    def render(self):
        return ""

    render_tests = render


def note_line(value, line):
    lines[id(value)] = (line, value)
    return value


def note_lines(values, line):
    """A rule that no literal made belongs to the call that returned it."""
    if isinstance(values, list):
        for value in values:
            lines.setdefault(id(value), (line, value))
    return values


def noting(function, node):
    """The function's name ends in two underscores, or Python would mangle it inside a class."""
    return ast.copy_location(ast.Call(ast.Name(function, ast.Load()), [node, ast.Constant(node.lineno)], []), node)


class NoteLines(ast.NodeTransformer):
    def visit_Call(self, node):
        return noting("__note_lines__", self.generic_visit(node))

    def visit_Tuple(self, node):
        self.generic_visit(node)
        return noting("__note_line__", node) if isinstance(node.ctx, ast.Load) else node


def stand_in_arguments(parser, *_args):
    """The build passes NIR's folder and files to write."""
    given = argparse.Namespace()
    for action in parser._actions:
        required = nir_folder if "path" in action.dest else os.devnull
        setattr(given, action.dest, required if action.required else action.default)
    return given


def run():
    stand_in = sys.modules["nir_algebraic"] = types.ModuleType("nir_algebraic")
    vars(stand_in).update(AlgebraicPass=AlgebraicPass, TestStatus=TestStatus, ignore_exact=ignore_exact)
    argparse.ArgumentParser.parse_args = stand_in_arguments
    sys.path[:1] = [os.path.dirname(path), nir_folder]
    sys.argv = [path]
    opcodes = __import__("nir_opcodes").opcodes if nir_folder else {}

    with open(path, "rb") as source:
        tree = ast.fix_missing_locations(NoteLines().visit(ast.parse(source.read(), path)))
    names = {"__name__": "__main__", "__file__": path, "__note_line__": note_line, "__note_lines__": note_lines}
    try:
        exec(compile(tree, path, "exec"), names)
    except SystemExit as stop:
        if stop.code:
            raise
    return {
        "rules": rules,
        "hasControlsPerInstruction": any(hasattr(op, "valid_fp_math_ctrl") for op in opcodes.values()) or not opcodes,
        "opcodes": {
            name: {
                "types": [*op.input_types, op.output_type],
                "sizes": [*op.input_sizes, op.output_size],
                "commutative": "2src_commutative" in op.algebraic_properties,
            }
            for name, op in opcodes.items()
        },
    }


def failure(error):
    if isinstance(error, SyntaxError):
        return {"error": f"{type(error).__name__}: {error.msg}", "file": error.filename, "line": error.lineno}
    frames = [it for it in traceback.extract_tb(error.__traceback__) if it.filename != __file__ and os.path.exists(it.filename)]
    own = [it for it in frames if it.filename == path] or frames
    place = {"file": own[-1].filename, "line": own[-1].lineno} if own else {}
    return {"error": f"{type(error).__name__}: {error}", **place}


try:
    with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):
        answer = run()
except (Exception, SystemExit) as error:
    answer = failure(error)
sys.stdout.write(json.dumps(answer))
