"""FourQ in affine coordinates: -x^2 + y^2 = 1 + d x^2 y^2 over GF(p^2), with p = 2^127 - 1.

A field element is a pair (a0, a1), meaning a0 + a1 i. A point is a pair (x, y) of those.
"""

from functools import cache

P = 2**127 - 1
Q = 0x29CBC14E5E0A72F05397829CBC14E5DFBD004DFE0F79992FB2540EC7768CE7
D = (0xE40000000000000142, 0x5E472F846657E0FCB3821488F1FC0C8D)
ZERO, ONE = (0, 0), (1, 0)
IDENTITY = (ZERO, ONE)
G = (
    (0x1A3472237C2FB305286592AD7B3833AA, 0x1E1F553F2878AA9C96869FB360AC77F6),
    (0x0E3FEE9BA120785AB924A2462BCBB287, 0x6E1C4AF8630E024249A7C344844C8B5C),
)


def _plus(a, b):
    return (a[0] + b[0]) % P, (a[1] + b[1]) % P


def _minus(a, b):
    return (a[0] - b[0]) % P, (a[1] - b[1]) % P


def _times(a, b):
    return (a[0] * b[0] - a[1] * b[1]) % P, (a[0] * b[1] + a[1] * b[0]) % P


def _over(a, b):
    scale = pow(b[0] ** 2 + b[1] ** 2, -1, P)
    return _times(a, (b[0] * scale, -b[1] * scale))


def _root(a):
    """A square root, or None."""
    norm = pow(a[0] ** 2 + a[1] ** 2, (P + 1) // 4, P)
    for sign in 1, -1:
        real = pow((a[0] + sign * norm) * (P + 1) // 2, (P + 1) // 4, P)
        imaginary = a[1] * pow(2 * real, -1, P) % P if real else pow(-a[0], (P + 1) // 4, P)
        if _times((real, imaginary), (real, imaginary)) == a:
            return real, imaginary
    return None


def add(first, second):
    (x1, y1), (x2, y2) = first, second
    xx, yy = _times(x1, x2), _times(y1, y2)
    dxxyy = _times(D, _times(xx, yy))
    x = _over(_plus(_times(x1, y2), _times(y1, x2)), _plus(ONE, dxxyy))
    return x, _over(_plus(yy, xx), _minus(ONE, dxxyy))


@cache
def _doublings(point):
    points = [point]
    while len(points) < 256:
        points.append(add(points[-1], points[-1]))
    return points


def mul(k, point=G):
    """k * point, for 0 <= k < 2^256."""
    result = IDENTITY
    for bit in range(k.bit_length()):
        if k >> bit & 1:
            result = add(result, _doublings(point)[bit])
    return result


def encode(point):
    x, y = point
    sign = (x[0] or x[1]) >> 126
    return (y[0] | y[1] << 128 | sign << 255).to_bytes(32, "little")


def decode(data):
    """The point, if `data` is the one encoding of a point in the group of order Q; else None."""
    y = int.from_bytes(data[:16], "little") % P, int.from_bytes(data[16:], "little") % 2**127 % P
    yy = _times(y, y)
    x = _root(_over(_minus(yy, ONE), _plus(_times(D, yy), ONE)))
    if x is None:
        return None
    for point in (x, y), (_minus(ZERO, x), y):
        if encode(point) == data and mul(Q, point) == IDENTITY:
            return point
    return None
