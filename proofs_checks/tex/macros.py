"""A paper's tokens, with its macros expanded, its files read in, and what TeX skips left out."""

import os
import re
from collections import ChainMap, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from boundkit.errors import InputError
from boundkit.io import read_text
from boundkit.symbolic.tex import Token, argument, tokenize

MAX_BYTES = 5_000_000
MAX_TOKENS = 2_000_000

DIRECTIVE = re.compile(r"%+\s*(boundkit\s*(:|assume|skip)|b\w{5,8}\s*:\s*(assume|skip))", re.I)
UNREAD = "%unread "

_VERBATIM = re.compile(
    r"\\begin\s*\{([vV]erbatim\*?|lstlisting|minted|comment|filecontents\*?)\}.*?(?:\\end\{\1\}|\Z)"
    r"|\\(?:verb\*?|lstinline)([^a-zA-Z\s{\[])[^\n]*?\2|\\(?:url|href)\{[^}\n]*\}|^\\endinput\b.*"
    r"|(\\.|%[^\n]*)",
    re.S | re.M,
)
_COMMAND = re.compile(r"\\((re)?new|provide|DeclareRobust)([cC]ommand|environment)")
_OTHER = re.compile(
    r"\\((New|Renew|Provide|Declare)DocumentCommand|(re)?newcommandx|DeclarePairedDelimiterX(PP)?)"
)
_INTERNAL = re.compile(r"ª|\\(expandafter|csname|relax|[egx]?def|let|unskip)$")
_TESTS = "if ifx ifnum ifdim ifodd ifcase ifcat ifdefined ifcsname ifmmode ifvmode ifhmode ifpdf"
_IMPORTS = (r"\import", r"\subimport", r"\inputfrom", r"\includefrom")
_FILES = dict.fromkeys((r"\input", r"\include", r"\subfile", *_IMPORTS), ".tex")
_FILES |= {r"\usepackage": ".sty", r"\RequirePackage": ".sty", r"\documentclass": ".cls"}
_ARGUMENTS = {r"\sqrt": 1} | dict.fromkeys((r"\frac", r"\tfrac", r"\dfrac", r"\binom"), 2)


class Macro(NamedTuple):
    """`default` is that of an optional first argument. A delimiter takes a star or a size."""

    body: list[Token]
    arity: int = 0
    default: list[Token] | None = None
    is_delimiter: bool = False


class Expander:
    """Gives each \\begin{name} and \\end{name} as one token, and no comments but directives."""

    def __init__(self, file: Path) -> None:
        self.folder, self.lines = Path(os.path.realpath(file.parent)), dict[str, list[str]]()
        self.macros, self.groups = ChainMap[str, Macro](), list[str]()
        self.flags: dict[str, bool | None] = {rf"\{name}": None for name in _TESTS.split()}
        self.flags |= {r"\iftrue": True, r"\iffalse": False}
        self.branches: list[bool | None] = []  # None where only TeX could tell
        self.count, self.at = 0, Token()  # the tokens so far, and the last one from a file

    def tokens(self, path: Path, name: str) -> list[Token]:
        """Those of one file."""
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{name} is larger than the limit of {MAX_BYTES:,} bytes")
        text = read_text(path)
        self.lines[name] = text.split("\n")
        text = _VERBATIM.sub(lambda found: found[3] or "\n" * found[0].count("\n"), text)
        # In a package's commands @ is a letter, and so is ª for the tokenizer.
        text = re.sub(r"\\[a-zA-Z@]+", lambda found: found[0].replace("@", "ª"), text)
        self.flags = dict.fromkeys(re.findall(r"\\ifª\w+", text)) | self.flags
        return [x for x in tokenize(text, name) if x[0] != "%" or DIRECTIVE.match(x)]

    def expand(self, tokens: Iterable[Token]) -> Iterator[Token]:
        """A macro is not expanded within itself, so the reader meets it and refuses it."""
        stream = deque(tokens)
        while stream:
            token = stream.popleft()
            self.at = token if token.file else self.at
            if token in (r"\begin", r"\end"):
                token = token.but(f"{token}{{{''.join(argument(stream))}}}")
            if token in self.macros and token not in token.within:
                self._push(self._replacement(token, stream), stream)
            elif token[0] != "\\" or not self._obey(token, stream):
                self._group(token)
                yield token

    def _push(self, tokens: list[Token], stream: deque[Token]) -> None:
        self.count += len(tokens) + 1
        if self.count > MAX_TOKENS:
            raise InputError(f"macros and files expand past the limit of {MAX_TOKENS:,} tokens")
        stream.extendleft(reversed(tokens))

    def _replacement(self, name: Token, stream: deque[Token]) -> list[Token]:
        macro, args = self.macros[name], []
        if macro.is_delimiter and not _take(stream, "*"):
            argument(stream, "[")
        if macro.default is not None:
            args.append(argument(stream, "[") if stream and stream[0] == "[" else macro.default)
        args += [argument(stream) for _ in range(macro.arity - len(args))]
        found, body, inside = [], deque(macro.body), name.within | {name}
        while body:
            token = body.popleft()
            if token == "#" and body and body[0] in map(str, range(1, len(args) + 1)):
                found += args[int(body.popleft()) - 1]
            elif token != "#" or _take(body, "#"):
                within = inside | token.within if token.file == "\0" else inside
                found.append(token.but(file=name.file, line=name.line, within=within))
        return found

    def _group(self, token: Token) -> None:
        """A definition ends with its group or environment."""
        opener = "{" if token == "}" else token.replace(r"\end{", r"\begin{", 1)
        if token == "{" or token.startswith(r"\begin{"):
            self.groups.append(token)
            self.macros.maps.insert(0, {})
        elif opener in (self.groups[-1:] if token == "}" else self.groups):
            while self.macros.maps.pop(0) is not None and self.groups.pop() != opener:
                pass

    def _obey(self, token: Token, stream: deque[Token]) -> bool:
        """Carry out a command that defines, chooses or reads in. Say whether it was one."""
        if token in _ARGUMENTS:  # These take a macro whole, before it is expanded.
            order = argument(stream, "[")
            start = [token.but("["), *order, token.but("]")] if order else []
            for _ in range(_ARGUMENTS[token]):
                is_one = bool(stream) and stream[0] != "{" and stream[0] not in self.macros
                arg = argument(stream)
                start += arg if is_one else [token.but("{"), *arg, token.but("}")]
            stream.extendleft(reversed(start))
            return False
        if token in _FILES:
            self._include(token, stream)
            return token != r"\documentclass"
        if token in self.flags or token in (r"\else", r"\fi"):
            self._branch(token, stream)
        elif (flag := re.sub(r"\\(\w+)(true|false)$", r"\\if\1", token)) in self.flags:
            self.flags[flag] = None if None in self.branches else token.endswith("true")
        elif token == r"\ªifstar":
            starred, plain = argument(stream), argument(stream)
            self._push(starred if _take(stream, "*") else plain, stream)
        elif token == r"\newif":
            self.flags["".join(argument(stream))] = False
        else:
            return self._definition(token, stream)
        return True

    def _branch(self, token: Token, stream: deque[Token]) -> None:
        if token in self.flags:
            self.branches.append(
                False if token == r"\if" and _take(stream, "0") else self.flags[token]
            )
        elif self.branches and token == r"\fi":
            self.branches.pop()
            return
        elif self.branches and self.branches[-1] is not None:
            self.branches[-1] = not self.branches[-1]
        depth = 0
        while self.branches[-1:] == [False] and stream:
            if not depth and stream[0] in (r"\else", r"\fi"):
                return
            skipped = stream.popleft()
            depth += (skipped in self.flags) - (skipped == r"\fi")
        if self.branches[-1:] == [False]:
            raise InputError(f"this {token} has no \\fi")

    def _include(self, token: Token, stream: deque[Token]) -> None:
        _take(stream, "*")
        argument(stream, "[")
        is_bare, name, suffix = stream and stream[0] != "{", argument(stream), _FILES[token]
        while is_bare and stream and not stream[0].blank and stream[0][0] != "\\":
            name.append(stream.popleft())
        name += [Token("/"), *argument(stream)] if token in _IMPORTS else []
        text = (
            "".join(" " * x.blank + x for x in self.expand(name)).replace('"', "").replace("\0", "")
        )
        for each in map(str.strip, reversed(text.split(",")) if suffix == ".sty" else [text]):
            paths = [Path(os.path.realpath(self.folder / (each + end))) for end in (suffix, "")]
            inside = [path for path in paths if path.is_relative_to(self.folder)]
            path = next(filter(os.path.isfile, inside), None)
            if path is None and (suffix == ".tex" or "/" in each or inside != paths):
                why = "is not there" if inside == paths else "is outside the paper's folder"
                stream.appendleft(token.but(f"{UNREAD}{each} {why}, so it was not read."))
            elif path and (key := path.relative_to(self.folder).as_posix()) not in token.within:
                within = token.within | {key}
                tokens = [x.but(within=within) for x in self.tokens(path, key)]
                target = stream if suffix == ".tex" else deque[Token]()
                self._push(tokens, target)
                if target is not stream:
                    self._skim(target)
            elif path and suffix == ".tex":
                raise InputError(f"{each} includes itself")

    def _skim(self, stream: deque[Token]) -> None:
        """Take a package's definitions. The rest of it is a program that only TeX can follow."""
        groups, branches = len(self.groups), [*self.branches]
        with suppress(InputError):
            while stream:
                token = stream.popleft()
                if token in ("{", "}") and (token == "{" or len(self.groups) > groups):
                    self._group(token)
                elif token[0] == "\\":
                    self._obey(token, stream)
        self.branches = branches
        while len(self.groups) > groups:
            self._group(Token("}"))

    def _definition(self, token: Token, stream: deque[Token]) -> bool:
        is_def = token in (r"\def", r"\gdef", r"\edef", r"\xdef")
        others = (r"\let", r"\DeclareMathOperator", r"\DeclarePairedDelimiter")
        if not (is_def or token in others or _COMMAND.fullmatch(token) or _OTHER.fullmatch(token)):
            return False
        _take(stream, "*")
        name = "".join(argument(stream))
        macro = unknown = Macro([token.but(f"{name} as it is defined")])
        if is_def:
            pattern = ""
            while stream and stream[0] != "{":
                pattern += stream.popleft()
            body = argument(stream)
            if "#1#2#3#4#5#6#7#8#9".startswith(pattern) and token in (r"\def", r"\gdef"):
                macro = Macro(body, len(pattern) // 2)
        elif token == r"\let":
            _take(stream, "=")
            old = stream.popleft() if stream else token
            macro = self.macros.get(old) or Macro([old.but(file="\0", within=frozenset([old]))])
        elif token == r"\DeclareMathOperator":
            macro = Macro([*tokenize(r"\operatorname{"), *argument(stream), token.but("}")])
        elif token == r"\DeclarePairedDelimiter":
            left, right = argument(stream), argument(stream)
            body = [token.but(r"\left"), *left, *tokenize(r"#1\right"), *right]
            macro = Macro(body, 1, is_delimiter=True)
        elif _COMMAND.fullmatch(token):
            count = "".join(argument(stream, "["))
            default = argument(stream, "[") if stream and stream[0] == "[" else None
            arity = int(count) if re.fullmatch("[1-9]", count) else 0
            macro = Macro(argument(stream), arity, default)
            if token.endswith("environment"):
                name, end = rf"\begin{{{name}}}", rf"\end{{{name}}}"
                macro.body.insert(0, token.but(name))
                closing = argument(stream)
                if any(map(_INTERNAL.search, macro.body + closing)):
                    return True
                self.macros[end] = Macro([*closing, token.but(end)])
        # A package that sets a command by TeX's internals changes its looks, not its meaning.
        is_internal = any(map(_INTERNAL.search, macro.body)) and r"\ªifstar" not in macro.body
        is_internal |= (macro is unknown and is_def) or not name[1:2].isalpha()
        is_kept = name in self.macros and token == r"\providecommand"
        if name[:1] != "\\" or is_kept or (is_internal and token.file.endswith((".sty", ".cls"))):
            return True
        is_unsure = None in self.branches and self.macros.get(name, macro) != macro
        for scope in self.macros.maps if token in (r"\gdef", r"\xdef") else self.macros.maps[:1]:
            scope[name] = unknown if is_unsure else macro
        return True


def _take(stream: deque[Token], word: str) -> bool:
    return bool(stream and stream[0] == word and stream.popleft())
