import ctypes as _c
import enum as _enum  # noqa: F401
import functools as _functools
import inspect as _inspect
import operator as _operator
import os as _os
from collections.abc import Callable as _Callable
from typing import Any as _Any

import numpy as _np


def _load(name: bytes) -> _c.CDLL:
    """A relative path is from this file's folder, or else for the system to search."""
    path = _os.fsdecode(name)
    beside = _os.path.join(_os.path.dirname(_os.path.abspath(__file__)), path)
    return _c.CDLL(beside if _os.path.exists(beside) else path)


def _rows(element: _Any, count: int) -> _Any:
    inner = _np.dtype(element)
    return _np.dtype((inner.base, (count, *inner.shape)))


class _Pointer:
    """The address of elements of a type: any, if that is None."""

    def __init__(self, element: _Any, writes: bool, alignment: int = 1, least: int = 0) -> None:
        self.element, self.writes, self.alignment, self.least = element, writes, alignment, least
        self.dtype = None if element is None else _np.dtype(element)

    def check(self, array: _Any) -> None:
        wanted, given = self.dtype, array.dtype
        if given.hasobject:
            raise TypeError("the array holds Python objects")
        if wanted is not None:
            is_text = self.element is _c.c_char and given.itemsize == 1 and given.kind in "iuS"
            if given != wanted.base and not is_text:
                raise TypeError(f"expected an array of {wanted.base}, not of {given}")
            if wanted.shape and array.shape[-len(wanted.shape) :] != wanted.shape:
                raise ValueError(f"the array's shape, {array.shape}, must end with {wanted.shape}")
            if array.nbytes < self.least * wanted.itemsize:
                raise ValueError(f"the array needs at least {self.least} elements")
        if not array.flags.c_contiguous:
            raise ValueError(
                "the array is not contiguous in C's order; see numpy.ascontiguousarray"
            )
        if self.writes and not array.flags.writeable:
            raise ValueError("the array is read-only, and the pointer is not const")
        if array.size and array.ctypes.data % self.alignment:
            raise ValueError(f"the array is not aligned to {self.alignment} bytes")

    def address(self, value: _Any) -> _Any:
        if value is None or isinstance(value, _c.c_void_p):
            return value
        if isinstance(value, (_c.Structure, _c.Union, _c._SimpleCData, _c.Array)):
            value = _np.frombuffer(value, _np.dtype(type(value)))
        elif isinstance(value, (bytes, bytearray)):
            value = _np.frombuffer(value, _np.uint8)
        if not isinstance(value, _np.ndarray):
            raise TypeError(f"expected a NumPy array, not {type(value).__name__}")
        self.check(value)
        return value.ctypes.data


class _Fields:
    """A field that is a pointer takes what such a parameter does, and keeps it alive."""

    _pointers_: _Any = {}  # noqa: RUF012

    def __setattr__(self, name: str, value: _Any) -> None:
        if name in self._pointers_:
            held, value = value, _convert(f"field '{name}'", self._pointers_[name], value)
            self.__dict__["_held_" + name] = held
        elif not hasattr(type(self), name):
            raise AttributeError(f"{type(self).__name__} has no field '{name}'")
        object.__setattr__(self, name, value)


class _Bits:
    """A bit-field. Those of ctypes are not laid out as the compilers' are."""

    def __init__(self, start: int, width: int, is_signed: bool) -> None:
        self.start, self.mask, self.sign = start, (1 << width) - 1, is_signed << width - 1

    def __get__(self, record: _Any, owner: _Any) -> _Any:
        if record is None:
            return self
        bits = int.from_bytes(bytes(record), "little") >> self.start & self.mask
        return (bits ^ self.sign) - self.sign

    def __set__(self, record: _Any, value: int) -> None:
        rest = int.from_bytes(bytes(record), "little") & ~(self.mask << self.start)
        whole, size = rest | (int(value) & self.mask) << self.start, _c.sizeof(record)
        _c.memmove(_c.addressof(record), whole.to_bytes(size, "little"), size)


def _convert(label: str, kind: _Any, value: _Any) -> _Any:
    try:
        if isinstance(kind, _Pointer):
            return kind.address(value)
        if isinstance(value, kind):
            return value
        if issubclass(kind, _c._CFuncPtr) and (value is None or callable(value)):
            return kind() if value is None else kind(value)
        if not issubclass(kind, _c._SimpleCData):
            raise TypeError(f"expected {kind.__name__}, not {type(value).__name__}")
        if kind._type_ in "fdg?":
            return kind(value)
        number = _operator.index(value)
        if kind(number).value != number:
            raise OverflowError(f"{number} does not fit {_np.dtype(kind)}")
        return number
    except (TypeError, ValueError, OverflowError) as fault:
        raise type(fault)(f"{label}: {fault}") from None


def _bind(symbol: _Any, result: _Any, *kinds: _Any) -> _Callable[[_Any], _Any]:
    """Gives a function the body of a symbol, after checks of its arguments."""
    symbol.restype = result
    symbol.argtypes = [_c.c_void_p if isinstance(kind, _Pointer) else kind for kind in kinds]

    def decorate(function: _Any) -> _Any:
        signature = _inspect.signature(function)
        labels = [f"argument '{name}' of {function.__name__}" for name in signature.parameters]

        @_functools.wraps(function)
        def call(*values: _Any, **named: _Any) -> _Any:
            if named or len(values) != len(kinds):
                values = signature.bind(*values, **named).args
            answer = symbol(*[_convert(*each) for each in zip(labels, kinds, values, strict=True)])
            return _c.c_void_p(answer) if result is _c.c_void_p and answer else answer

        return call

    return decorate
