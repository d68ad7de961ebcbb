"""Calls library.c through its module."""

import ctypes
import unittest

import library
import numpy as np


class Calls(unittest.TestCase):
    def test_numbers_and_arrays(self):
        values, out = np.arange(37, dtype=np.float32), np.zeros(37, np.float32)
        library.combine(37, library.MODE_ADD, 2, values, out)
        self.assertEqual(list(out), list(values + 2))
        library.combine(n=np.int64(37), mode=library.mode.MODE_SCALE, a=0.5, in_=values, out=out)
        self.assertEqual(list(out), list(values / 2))
        self.assertEqual(library.sum(1000, np.full(1000, 255, np.uint8)), 255000)
        self.assertEqual(library.sum(2, b"\1\2"), 3)
        self.assertEqual(library.MODE_NONE, -1)

    def test_rows(self):
        pixels = np.ones((2, 5, 3), np.float32)
        library.brighten(10, pixels, np.float32([1, 2, 3]))
        self.assertEqual(list(pixels[1, 4]), [1, 2, 3])
        self.assertEqual(library.trace(3, np.arange(9.0).reshape(3, 3)), 12)
        waves = np.complex64([1 + 2j, 3 - 1j])
        library.conjugate(2, waves)
        self.assertEqual(list(waves), [1 - 2j, 3 + 1j])

    def test_structs(self):
        points = np.array([(1, 2), (3, 6)], library.point)
        centre = library.centre(2, points, library.point(y=10))
        self.assertEqual((centre.x, centre.y), (2, 14))
        node = library.node(weight=(0, 100))
        series = library.series(3, np.float32([1, 2, 3]), node, library.LARGE, real=0.5)
        self.assertEqual(library.total_of(series), 107.5)

    def test_odd_layouts(self):
        flags = library.flags(level=5, offset=-3, far=-(1 << 50), after=4)
        tight, spaced = np.zeros(2, library.tight), np.zeros(1, library.spaced)
        tight["tag"], tight["last"] = [1, 7], [True, False]
        library.odd_layouts(flags, 2, tight, spaced)
        self.assertEqual((flags.level, flags.offset, flags.far), (5, -12, -(1 << 51)))
        self.assertEqual([*tight["value"], *spaced["value"]], [2, 7, 1])

    def test_callbacks_and_handles(self):
        values, count = np.int32([1, 2, 3]), ctypes.c_int()
        library.map(3, values, lambda x: x * x, count)
        self.assertEqual([*values, count.value], [1, 4, 9, 3])
        self.assertEqual(library.len_(b"ab", library.len_(b"a\2", None)).value, ord("b") + 2)

    def test_refusals(self):
        good, frozen = np.zeros(8, np.float32), np.frombuffer(bytes(32), np.float32)
        unaligned = np.frombuffer(bytearray(33), np.float32, offset=1)
        for fault, text, out in [
            (
                TypeError,
                "'out' of combine: expected an array of float32, not of float64",
                np.ones(8),
            ),
            (TypeError, "not of >f4", good.astype(">f4")),
            (TypeError, "expected a NumPy array, not list", [0.0] * 8),
            (ValueError, "not contiguous", good[::2]),
            (ValueError, "not contiguous", good.reshape(2, 4).T),
            (ValueError, "read-only", frozen),
            (ValueError, "not aligned", unaligned),
        ]:
            self.assertRaisesRegex(fault, text, library.combine, 4, 0, 1, frozen, out)
        self.assertRaisesRegex(OverflowError, "'n'", library.combine, 1 << 31, 0, 1, good, good)
        self.assertRaisesRegex(TypeError, "'n'", library.combine, 1.5, 0, 1, good, good)
        self.assertRaisesRegex(TypeError, "missing", library.combine, 1, 0, 1, good)
        self.assertRaisesRegex(ValueError, "must end with", library.brighten, 1, good, good)
        self.assertRaisesRegex(ValueError, "at least 3", library.brighten, 0, None, good[:2])
        self.assertRaisesRegex(TypeError, "field 'values'", library.series, 1, np.ones(1))
        self.assertRaisesRegex(TypeError, "expected point", library.centre, 0, None, (1, 2))
        self.assertRaisesRegex(AttributeError, "no field 'z'", library.point, z=1)


unittest.main()
