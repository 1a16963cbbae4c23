"""Loads a script, then fits and evaluates on request. wire.go describes the messages."""

import importlib.machinery
import inspect
import os
import platform
import random
import re
import struct
import sys
import traceback
import types
from collections.abc import Mapping

FIT, EVALUATE, VALUES, READY, FUNCTION, GRID, ERROR, LOADED, NOISE = range(1, 10)
HEAD = struct.Struct("<3d")


class Misuse(Exception):
    """The script broke a rule, which the message states in full."""


class Channel:
    def __init__(self, address):
        if address == "pipes":
            os.set_inheritable(3, False)
            os.set_inheritable(4, False)
            self.requests, self.replies = open(3, "rb"), open(4, "wb")
            return
        import socket

        port, token = address.split()
        connection = socket.create_connection(("127.0.0.1", int(port)))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.sendall(token.encode())
        self.requests, self.replies = connection.makefile("rb"), connection.makefile("wb")

    def send(self, kind, numbers=b"", fields=()):
        text = "".join(f + "\x1f" for f in fields).encode("utf-8", "replace")
        self.replies.write(HEAD.pack(kind, len(numbers) // 8, len(text)) + numbers + text)
        self.replies.flush()

    def receive(self):
        """Returns the kind, the numbers and the text, or a kind of None at the end."""
        head = self.requests.read(HEAD.size)
        if len(head) < HEAD.size:
            return None, None, None
        kind, count, length = HEAD.unpack(head)
        numbers = np.empty(int(count), "<f8")
        self.requests.readinto(numbers)
        return kind, numbers, self.requests.read(int(length))


class Ledger:
    """Gathers the code that is loaded: installed packages whole, and other files singly."""

    installed = re.compile(r"^(.*[/\\](?:site|dist)-packages[/\\]([^/\\.]+)[^/\\]*)")
    standard = os.path.dirname(os.__file__) + os.sep

    def __init__(self):
        self.news = ["interpreter", "Python", platform.python_version()]
        self.modules, self.paths = set(sys.modules), set()
        self.count = 0
        if hasattr(sys, "addaudithook"):
            sys.addaudithook(self.audit)

        # Bytecode counts as fresh if its source has the same size and second,
        # which a quick edit keeps. The user's own modules are compiled anew.
        loader = importlib.machinery.SourceFileLoader
        cached = loader.get_code

        def get_code(it, name):
            path = it.get_filename(name)
            return it.source_to_code(it.get_data(path), path) if self.is_own(path) else cached(it, name)

        loader.get_code = get_code

    def is_own(self, path):
        library = os.path.join(sys.base_prefix, "DLLs")
        return not (self.installed.match(path) or path.startswith((self.standard, library)))

    def audit(self, event, args):
        """Sees files that are run without an import, and imports that fail."""
        if event == "open" and isinstance(args[0], (str, os.PathLike)) and args[1] == "r":
            path = os.path.abspath(args[0])
            if isinstance(path, str) and path.endswith(".py") and self.is_own(path):
                self.note("file", path)

    def note(self, role, path):
        new = path not in self.paths
        if new:
            self.paths.add(path)
            self.news += [role, path, ""]
        return new

    def take(self):
        """Returns what was loaded since the last call, as triples."""
        if len(sys.modules) != self.count:
            for name in sorted(set(sys.modules) - self.modules):
                self.modules.add(name)
                self.note_module(name)
            self.count = len(sys.modules)
        news, self.news = self.news, []
        return news

    def note_module(self, name):
        try:
            # Plain attribute access would wake a lazy module.
            attributes = object.__getattribute__(sys.modules[name], "__dict__")
            path = os.path.abspath(attributes["__file__"])
        except (AttributeError, KeyError, TypeError):
            return
        package = self.installed.match(path)
        if package:
            self.note("directory", package[1])
        elif self.is_own(path):
            archive = getattr(attributes.get("__loader__"), "archive", None)
            self.note("file", os.path.abspath(archive or path))
        else:
            return
        if "." not in name and not name.startswith("_"):
            version = attributes.get("__version__") or package and self.version(name)
            if version:
                self.news += ["package", name, str(version)]

    @staticmethod
    def version(name):
        try:
            from importlib import metadata

            return metadata.version(name)
        except Exception:
            return None


class Noise(dict):
    """A dict whose entries are attributes too."""

    def __getattr__(self, name):
        try:
            return self[name]
        except KeyError:
            raise AttributeError("the noise has no %s, only %s" % (name, ", ".join(self))) from None


def doubles(values, what):
    array = np.asarray(values)
    if array.dtype.kind == "O" and not any(v is None for v in array.flat):
        array = array.astype(float)
    if array.dtype.kind not in "fiub":
        kind = array.dtype if isinstance(values, np.ndarray) else type(values).__name__
        raise Misuse("%s must be real numbers, not %s" % (what, kind))
    return array.astype("<f8", copy=False).ravel()


def member(estimate, name):
    return estimate.get(name) if isinstance(estimate, Mapping) else getattr(estimate, name, None)


def seed(number):
    random.seed(number)
    np.random.seed(number)


class Worker:
    readers = {"text": str, "integer": int, "number": float.fromhex, "boolean": "true".__eq__}

    def __init__(self, channel, script):
        self.channel, self.script, self.ledger = channel, script, Ledger()
        self.density = None  # the latest function

    def load(self):
        global np
        try:
            import numpy as np
        except ImportError as error:
            raise Misuse(
                "%s cannot import NumPy (%s); install it, or give the path of another Python in RATEBENCH_PYTHON or as interpreter="
                % (sys.executable, error)
            ) from None
        # default_rng() with no seed draws its entropy here, in place of the system's.
        np.random.bit_generator.randbits = random.getrandbits
        seed(1)

        name = os.path.splitext(os.path.basename(self.script))[0]
        if name in sys.modules or not name.isidentifier():
            name = "_script"
        module = types.ModuleType(name)
        module.__file__ = self.script
        sys.argv = [self.script]
        sys.path.insert(0, os.path.dirname(self.script))
        # Pickles need the module by name, but a script named after a package must still import it.
        if not importlib.machinery.PathFinder.find_spec(name, sys.path[1:]):
            sys.modules[name] = module
        with open(self.script, "rb") as source:
            exec(compile(source.read(), self.script, "exec"), module.__dict__)

        self.user_fit = getattr(module, "fit", None)
        if not callable(self.user_fit):
            raise Misuse("%s defines no function fit(x, ...)" % os.path.basename(self.script))
        roles = self.roles()
        self.takes_noise = "noise" in roles[3::2]
        return READY, b"", roles

    def roles(self):
        try:
            parameters = list(inspect.signature(self.user_fit).parameters.values())
        except (TypeError, ValueError):  # it is not written in Python
            return ["open", ""]
        if not parameters:
            raise Misuse("fit must take the sample as its first argument")
        roles = ["sample", parameters[0].name]
        for p in parameters[1:]:
            if p.kind == p.VAR_KEYWORD:
                roles += ["open", ""]
            elif p.kind != p.VAR_POSITIONAL:
                roles += ["required" if p.default is p.empty else "named", p.name]
        return roles

    def noise_density(self, z):
        self.channel.send(NOISE, doubles(z, "the points").tobytes())
        return self.channel.receive()[1].reshape(np.shape(z))[()]

    def arguments(self, text):
        fields, arguments, noise = text.decode("utf-8", "replace").split("\x1f"), {}, Noise()
        for key, kind, form in zip(fields[0::3], fields[1::3], fields[2::3]):
            (noise if key[0] == "$" else arguments)[key.lstrip("$")] = self.readers[kind](form)
        if self.takes_noise:
            arguments["noise"] = Noise(noise, density=self.noise_density) if noise else None
        return arguments

    def fit(self, numbers, text):
        self.density = None
        seed(int(numbers[0]))
        estimate = self.user_fit(numbers[4:], **self.arguments(text))
        parameters = member(estimate, "params")
        parameters = parameters if isinstance(parameters, Mapping) else {}
        names, values = [str(k) for k in parameters], np.array([float(v) for v in parameters.values()], "<f8")
        if callable(estimate):
            self.density = estimate
            probes = self.evaluate(numbers[[1, 2, 3]]) + self.evaluate(numbers[[2, 1]])[:8]
            return FUNCTION, values.tobytes() + probes, names
        x, y = member(estimate, "x"), member(estimate, "y")
        if x is None and isinstance(estimate, (tuple, list)) and len(estimate) == 2:
            x, y = estimate
        if x is None or y is None:
            raise Misuse("fit returned a %s, and must return a density function or a pair (x, y)" % type(estimate).__name__)
        x, y = doubles(x, "the grid's x"), doubles(y, "the grid's y")
        if len(x) != len(y):
            raise Misuse("the grid's x and y differ in length: %d and %d" % (len(x), len(y)))
        return GRID, values.tobytes() + x.tobytes() + y.tobytes(), names

    def evaluate(self, x):
        advice = "it must be vectorised (see numpy.vectorize)"
        try:
            y = doubles(self.density(x), "the values of the density function")
        except (TypeError, ValueError) as error:
            if re.search("arrays can be converted|truth value of an array", str(error)):
                raise Misuse("%s; the density function gets an array, so %s" % (self.describe(error), advice)) from None
            raise
        if len(y) != len(x):
            raise Misuse("the density function returned %d values for %d points; %s" % (len(y), len(x), advice))
        return y.tobytes()

    def describe(self, error):
        """Returns the exception's message, with the last line of the user's code that it passed."""
        if isinstance(error, Misuse):
            return str(error)
        places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        text = "%s: %s" % (type(error).__name__, error)
        if isinstance(error, SyntaxError):
            places.append((error.filename or "<string>", error.lineno))
            text = "%s: %s" % (type(error).__name__, error.msg)
        for path, line in reversed(places):
            if path != __file__ and os.path.isfile(path) and self.ledger.is_own(path):
                return "%s (%s, line %s)" % (text, os.path.basename(path), line)
        return text

    def answer(self, method, *args):
        """Replies with what the method returns, and reports whether it did return."""
        try:
            reply = method(*args)
        except (Exception, SystemExit) as error:
            reply = ERROR, b"", [self.describe(error)[:10000]]
        news = self.ledger.take()
        if news:
            self.channel.send(LOADED, fields=news)
        self.channel.send(*reply)
        return reply[0] != ERROR

    def values(self, x, _):
        return VALUES, self.evaluate(x)

    def serve(self):
        if not self.answer(self.load):
            return
        while True:
            kind, numbers, text = self.channel.receive()
            if kind is None:
                return
            self.answer(self.fit if kind == FIT else self.values, numbers, text)


if __name__ == "__main__":
    Worker(Channel(os.environ.pop("RATEBENCH_CHANNEL")), os.environ.pop("RATEBENCH_SCRIPT")).serve()
