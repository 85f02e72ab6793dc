"""A digest of the code that can run when given functions are called.

It follows names from one top-level definition to the next, so it ignores what those functions
never mention, as well as comments, layout and docstrings.
"""

import ast
import hashlib
import importlib.metadata
import importlib.util
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import l2hd

PACKAGE = Path(l2hd.__file__).parent
DISTRIBUTIONS = {"RNA": "ViennaRNA", "sklearn": "scikit-learn"}
Reader = Callable[[Path], bytes]
# A module's name, and one of its top-level names or "" for them all.
Symbol = tuple[str, str]


@dataclass(frozen=True)
class Code:
    """`roots` and what they use, short of `skipped` modules; `files` count byte for byte.

    `places` has users' top-level modules and packages, with the folder that holds each.
    """

    roots: tuple[Symbol, ...]
    skipped: tuple[str, ...] = ()
    places: tuple[tuple[str, Path], ...] = ()
    files: tuple[Path, ...] = ()

    def digest(self, read: Reader = Path.read_bytes) -> str:
        facts = {hashlib.sha256(read(file)).hexdigest() for file in self.files}
        seen, todo = set[Symbol](), list(self.roots)
        find, read = cache(self._find), cache(read)
        while todo:
            module, name = symbol = todo.pop()
            if symbol in seen or module in self.skipped:
                continue
            seen.add(symbol)
            path, head, rest = find(module), *name.partition(".")[::2]
            is_package = path is None or path.stem == "__init__"
            if head and is_package and find(f"{module}.{head}"):
                todo.append((f"{module}.{head}", rest))
            elif path is None:
                facts.add(_library_version(module.partition(".")[0]))
            else:
                package = module if is_package else module.rpartition(".")[0]
                for text, uses in _parse(read(path), module, package).reached_by(name):
                    facts.add(f"{module} {text}")
                    todo += uses
        return hashlib.sha256("\n".join(sorted(facts)).encode()).hexdigest()[:16]

    def _find(self, module: str) -> Path | None:
        parts = module.split(".")
        if folder := PACKAGE.parent if parts[0] == "l2hd" else dict(self.places).get(parts[0]):
            base = folder.joinpath(*parts)
            for path in (base / "__init__.py", base.with_name(f"{base.name}.py")):
                if path.is_file():
                    return path
        return None


@cache
def _library_version(module: str) -> str:
    with suppress(ValueError, importlib.metadata.PackageNotFoundError):
        # A build's suffix, as in +cpu, may differ between the machines of one cluster.
        version = importlib.metadata.version(DISTRIBUTIONS.get(module, module))
        return f"{module} {version.partition('+')[0]}"
    return ""


class _Module:
    def __init__(self, source: bytes, module: str, package: str) -> None:
        try:
            tree = ast.parse(source)
        except SyntaxError:
            tree = ast.Module([ast.Expr(ast.Constant(source))], [])
        self._imports: dict[str, list[Symbol]] = defaultdict(list)
        for node in ast.walk(tree):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                node.body = node.body[ast.get_docstring(node) is not None :]
            for alias, target in _imported(node, package):
                self._imports[alias].append(target)
        # Under "": statements that run for their effect, on which every name may depend.
        self._statements: dict[str, list[tuple[str, list[Symbol]]]] = defaultdict(list)
        for statement in tree.body:
            if not isinstance(statement, ast.Import | ast.ImportFrom):
                uses = [(module, name) for name in set(_mentions(statement))]
                self._statements[_defined(statement)].append((ast.dump(statement), uses))

    def reached_by(self, name: str) -> Iterator[tuple[str, list[Symbol]]]:
        """Statements and imports as text, each with the symbols that it uses."""
        head, _, rest = name.partition(".")
        for defined in ["", head] if name else list(self._statements):
            yield from self._statements.get(defined, [])
        for alias in ["*", head] if name else list(self._imports):
            for module, imported in self._imports.get(alias, []):
                target = "" if alias == "*" else ".".join(filter(None, [imported, rest]))
                yield f"{alias} = {module}.{imported}", [(module, target)]


_parse = cache(_Module)


def _imported(node: ast.AST, package: str) -> Iterator[tuple[str, Symbol]]:
    if isinstance(node, ast.ImportFrom):
        module = importlib.util.resolve_name("." * node.level + (node.module or ""), package or "_")
        yield from ((alias.asname or alias.name, (module, alias.name)) for alias in node.names)
    elif isinstance(node, ast.Import):
        for alias in node.names:
            top = alias.name.partition(".")[0]
            yield (alias.asname, (alias.name, "")) if alias.asname else (top, (top, ""))


def _defined(statement: ast.stmt) -> str:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return ""


def _mentions(node: ast.AST) -> Iterator[str]:
    """Dotted names, each as long as it is written."""
    attributes: list[str] = []
    while isinstance(node, ast.Attribute):
        attributes.insert(0, node.attr)
        node = node.value
    if isinstance(node, ast.Name):
        yield ".".join([node.id, *attributes])
    else:
        for child in ast.iter_child_nodes(node):
            yield from _mentions(child)
