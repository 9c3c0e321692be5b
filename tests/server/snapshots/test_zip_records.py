import zipfile
from datetime import datetime

import pytest

from server.snapshots.store import deflated
from server.snapshots.streaming import ZipMember, directory_end, directory_entry, member_header

AT = datetime(2026, 12, 25, 21, 4, 58)


@pytest.mark.parametrize(("start", "entries"), [(0, 1), (0, 0xFFFF + 1), (2**32, 1)])
def test_zipfile_reads_them_past_both_limits_of_a_plain_zip(tmp_path, start, entries):
    content = deflated(b"content")
    member = ZipMember("runs/a.json", content.crc, len(content.body), content.size)
    directory = directory_entry(member, AT, start) * entries
    with (tmp_path / "sparse.zip").open("w+b") as file:
        file.seek(start)
        file.write(member_header(member, AT) + content.body)
        file.write(directory + directory_end(entries, file.tell(), len(directory)))
        with zipfile.ZipFile(file) as archive:
            assert len(archive.infolist()) == entries
            assert archive.infolist()[0].date_time == AT.timetuple()[:6]
            assert entries > 1 or archive.read(member.path) == b"content"
