from io import BytesIO

import pytest

from base.errors import InvalidArgument
from operations.transfer.sources.archives import upload_source
from operations.transfer.sources.decoding import decode, decode_start

CJK = {
    "gbk": "# 会议\n\n缓存失效后需要重启服务。",
    "shift_jis": "# 会議\n\n明日リリースします。",
    "euc_kr": "# 회의\n\n내일 배포합니다.",
}


@pytest.mark.parametrize("encoding", CJK)
def test_chinese_japanese_and_korean_notes_from_windows_are_read(encoding):
    assert decode(CJK[encoding].encode(encoding)).text == CJK[encoding]


@pytest.mark.parametrize(
    "text",
    [
        "é",
        "café",
        "Größe",
        "informações",
        "¿Qué?",
        "5 €",
        "it’s",
        "«l’été»",
        "hääyö",
        "BMW Größe",
        "\x1b[31mété",
    ],
)
def test_a_short_note_in_windows_1252_is_read(text):
    assert decode(text.encode("cp1252")) == (text, "Windows-1252")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "\ufeffMarked",
        "BM25 ranks café first",
        "\x1b[31mred\x1b[0m",
        "ESC \x1b$B starts JIS",
        '<meta charset="gbk"> café',
        "1 +AGE- 2",
        "plain " * 100 + "\x1b[0m",
        "plain " * 100_000 + "é",
    ],
    ids=lambda text: repr(text[:20]),
)
def test_utf8_is_read_as_utf8_whatever_it_looks_like(text):
    assert decode(text.encode()) == (text, "UTF-8")


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_the_start_of_a_file_may_end_inside_a_character(encoding):
    assert decode_start(CJK["gbk"].encode(encoding)[:-1]) == CJK["gbk"][:-1]


def test_utf8_with_a_stray_byte_is_refused():
    with pytest.raises(InvalidArgument, match="Line 2 is not valid UTF-8"):
        decode("Le café est déjà prêt.\n".encode() + b"\xff ok")


@pytest.mark.parametrize("saved_as", ["cp1251", "utf-8", "utf-16"])
@pytest.mark.parametrize("text", ["Перезапустить сервер", "BM25 и поиск"])
def test_a_named_encoding_is_for_the_files_that_are_not_unicode(text, saved_as):
    assert upload_source(BytesIO(text.encode(saved_as)), "a.md", "cp1251").single.text() == text


@pytest.mark.parametrize("name", ["klingon", "base64", "rot13", "idna", "a\0b"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(InvalidArgument, match="is not a known encoding"):
        upload_source(BytesIO(b"A"), "a.md", name)
