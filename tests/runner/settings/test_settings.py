from pathlib import Path

import pytest

from runner.settings import DEFAULT_SUBMIT_URL, SettingsError, load_sources, submit_settings

ENV, CONFIG = Path(".env"), Path("balatro.config.json")


def settings(**environment):
    return submit_settings(load_sources(environment))


def test_by_default_submission_is_on_and_to_the_local_board():
    assert settings().enabled
    assert settings().url == DEFAULT_SUBMIT_URL == "http://127.0.0.1:3001"


def test_the_environment_wins_over_dotenv_which_wins_over_the_config():
    CONFIG.write_text('{"submitterHandle": "config", "submit": false, "_note": 1, "_note": 2}')
    assert settings().submitter == "config"
    ENV.write_text("SUBMITTER=dotenv\nSUBMIT=\n")
    assert settings().submitter == settings(SUBMITTER="").submitter == "dotenv"
    assert settings(SUBMITTER="shell").submitter == "shell"
    assert settings().turned_off_by == "submit in balatro.config.json, line 1"


def test_the_config_can_be_moved():
    Path("other.json").write_text('{"submit": false}')
    ENV.write_text("BALATRO_CONFIG=other.json")
    assert not settings().enabled
    with pytest.raises(SettingsError, match=r"BALATRO_CONFIG in the environment: there is no file gone\.json"):
        settings(BALATRO_CONFIG="gone.json")


@pytest.mark.parametrize("word", ["false", "FALSE", "0", "No", "oFF", " off "])
def test_words_for_off(word):
    assert not settings(SUBMIT=word).enabled


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_they_are_saved(encoding, newline):
    ENV.write_text("submit=no\nA=1\n", encoding=encoding, newline=newline)
    CONFIG.write_text('{\n"submitterHandle": "Zoë"\n}', encoding=encoding, newline=newline)
    assert (settings().enabled, settings().submitter) == (False, "Zoë")


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("export  A = b  # why", "b"),
        ('A="b # c" # why', "b # c"),
        ("A='b \"c\"'", 'b "c"'),
        ("A=b#c", "b#c"),
        ("A= # fill this in", ""),
        ("A=${HOME}", "${HOME}"),
        ('A="C:\\new\\tools\\"', "C:\\new\\tools\\"),
        (r"A='\\host\share'", r"\\host\share"),
        ("A=1\nA=2", "2"),
    ],
)
def test_dotenv_values_are_literal(line, value):
    ENV.write_text(line)
    assert load_sources({}).env_file["A"].value == value


@pytest.mark.parametrize("path", [r"C:\new\tools", r"C:\\new\\tools"])
def test_the_config_may_hold_comments_trailing_commas_and_windows_paths(path):
    CONFIG.write_text(f'{{ // mine\n"path": "{path}", /* a\nb */ "url": "http://a//b,]",\n"m": [{{"url": 1}},],}}')
    config = load_sources({}).config
    assert (config["path"].value, config["url"].value) == (r"C:\new\tools", "http://a//b,]")
    assert config["url"].place.endswith("line 3")


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        (ENV, b"A=1\n\n\nBASE_KEY s3cret", r"\.env, line 4: expected NAME=value"),
        (ENV, b"s3cret", "line 1: expected NAME=value"),
        (ENV, b"$env:SUBMIT='s3cret'", "line 1: expected NAME=value"),
        (ENV, b'BASE_KEY="s3cret\nA=1', "line 1: .*quotes closed"),
        (ENV, b'BASE_KEY="s3cret\nSUBMIT=false\nA=b"', "line 1: a quote is not closed"),
        (ENV, b"A=1\nB=s3cret\xe9", "line 2: not valid UTF-8"),
        (ENV, b"A=s3cret\n" + "SUBMIT=false".encode("utf-16-le"), "line 2: the file mixes encodings"),
        (ENV, b"\nSUBMIT=s3cret", r"SUBMIT in \.env, line 2: the value is not recognised"),
        (ENV, b"SUBMIT_URL=s3cret@localhost:3001", "must start with http"),
        (ENV, b"SUBMIT_URL=http://me:s3cret", "bad host or port"),
        (ENV, b"SUBMIT_URL=http://me:s3cret@localhost:99999", "bad host or port"),
        (ENV, b"SUBMIT_URL=http://me:12/s3cret@localhost", "stray @"),
        (ENV, b"SUBMIT_URL=http://s3cret..test", "bad host or port"),
        (ENV, b"SUBMITTER=" + b"s3cret" * 7, "at most 40"),
        (CONFIG, b'{\n"key": s3cret}', r"balatro\.config\.json, line 2: not JSON"),
        (CONFIG, b'{"path": "games\\s3cret"}', "write each backslash"),
        (CONFIG, b"```json\n{}\n```", "remove the Markdown fence"),
        (CONFIG, b'["s3cret"]', "expected one object"),
        (CONFIG, b'{"submit": false, "submit": "s3cret"}', "set twice"),
        (CONFIG, b'{\n\n"submitUrl": ["s3cret"]}', "submitUrl in .*line 3: expected text"),
    ],
)
def test_errors_name_the_place_and_the_cause_but_no_value(file, content, cause):
    file.write_bytes(content)
    with pytest.raises(SettingsError, match=cause) as error:
        settings()
    assert "s3cret" not in str(error.value)


@pytest.mark.parametrize(
    ("url", "is_here"),
    [
        ("http://127.0.0.1:3001", True),
        ("http://LOCALHOST/ingest", True),
        ("http://[::1]:3001", True),
        ("http://[::ffff:127.0.0.1]", True),
        ("https://board.test", False),
        ("http://192.0.2.1:3001", False),
        ("http://localhost.board.test", False),
        ("http://127.0.0.1@board.test", False),
        ("not a url", False),
    ],
)
def test_with_submission_off_only_this_machine_may_be_sent_to(url, is_here):
    assert settings(SUBMIT="false").may_send_to(url) == is_here
    assert settings().may_send_to(url)
