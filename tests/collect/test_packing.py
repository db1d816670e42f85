import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samecase.store.packing import Packer, unpacked

PIECES = st.builds(bytes.__mul__, st.binary(max_size=6), st.sampled_from([1, 2, 150]))


@given(PIECES, PIECES, PIECES, PIECES)
def test_a_request_comes_back_exactly(start, one, other, end):
    base, request = start + one + end, start + other + end
    assert unpacked(Packer(base).pack(request), base) == request


@pytest.mark.parametrize("times_named", [1, 5])
def test_another_name_takes_little_room(times_named):
    text = " ".join(f"word{n * n}" for n in range(100))
    base, request = (f"{name} {text}".encode() * times_named for name in ("Ann Lee", "Jamal Diaz"))
    assert len(Packer(base).pack(request)) < len(request) / 20


def test_a_cut_request_counts_as_damage():
    with pytest.raises(zlib.error):
        unpacked(b"\0", b"base")
