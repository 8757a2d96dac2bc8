"""load and save: suffix dispatch, corrupt files and failed writes."""

import json
import os
import pickle
from pathlib import Path

import numpy as np
import pytest

import fuzzywidgets as fw
from fuzzywidgets.core.array_access import get_arrays
from fuzzywidgets.formats import errors, files
from tests.formats.random_systems import KINDS, compute_outputs
from tests.formats.sample_files import get_sample_text, load_sample

SAVED_DIRECTORY = Path(__file__).parent / "saved"


@pytest.fixture
def fan():
    return load_sample("fan.fuzzy")


@pytest.mark.parametrize("kind", KINDS)
def test_load_opens_format_version_1(kind):
    """Never regenerate these fixtures: they represent files that users have saved."""
    system = fw.load(SAVED_DIRECTORY / f"{kind}.json")
    table = np.loadtxt(SAVED_DIRECTORY / f"{kind}.csv", delimiter=",")
    rows, expected = np.hsplit(table, [len(system.inputs)])
    np.testing.assert_allclose(compute_outputs(system, rows), expected, atol=2e-3)
    assert (get_arrays(system) is not None) == kind.endswith("arrays")


VERSION_2 = json.loads((SAVED_DIRECTORY / "version_2_expected.json").read_text())


@pytest.mark.parametrize("name", VERSION_2["results"])
def test_load_opens_format_version_2(name):
    """Never regenerate these fixtures either."""
    system = fw.load(SAVED_DIRECTORY / "version_2" / f"{name}.json")
    X, expected = VERSION_2["inputs"], VERSION_2["results"][name]
    assert system.predict(X).tolist() == pytest.approx(expected["predictions"])
    if system.output.levels:
        np.testing.assert_allclose(system.predict_proba(X), expected["probabilities"])


@pytest.mark.parametrize("name", ["a.json", "a.b.JSON", "é a.fuzzy", "a.fis", "a.FCL", "a.fll"])
def test_save_and_load_select_format_by_suffix(fan, tmp_path, name):
    fw.save(fan, tmp_path / name)
    assert fw.load(str(tmp_path / name)).rules == fan.rules
    assert os.listdir(tmp_path) == [name]
    assert fw.loads(fw.dumps(fan, Path(name)), Path(name)).rules == fan.rules


def test_save_and_load_reject_invalid_arguments(fan, tmp_path):
    with pytest.raises(ValueError, match=r"a\.pkl.*\.json"):
        fw.save(fan, tmp_path / "a.pkl")
    with pytest.raises(ValueError, match=r"Cannot read a\.py"):
        fw.load("a.py")
    with pytest.raises(TypeError, match="Expected a FuzzySystem"):
        fw.save(fan.rules, tmp_path / "a.json")
    with pytest.raises(TypeError, match="arguments are swapped"):
        fw.save(tmp_path / "a.json", fan)
    with pytest.raises(ValueError, match="dialect applies only to"):
        fw.dumps(fan, "fll", dialect="fuzzylite")
    with pytest.raises(FileNotFoundError, match=r"nowhere.a\.json"):
        fw.save(fan, tmp_path / "nowhere" / "a.json")
    assert not os.listdir(tmp_path)


def test_failed_save_preserves_existing_file(fan, tmp_path, monkeypatch):
    path = tmp_path / "a.fis"
    path.write_text("old")
    with pytest.raises(ValueError, match="cannot express"):
        fw.save(fan.update_rule(0, enabled=False), path)

    def raise_disk_full(descriptor):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as read_only, pytest.raises(PermissionError, match="read-only"):
        read_only.setattr(os, "access", lambda path, mode: mode != os.W_OK)  # root ignores modes
        fw.save(fan, path)
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(OSError, match=r"No space.*a\.fis"):
        fw.save(fan, path)
    assert path.read_text() == "old"
    assert os.listdir(tmp_path) == ["a.fis"]


def test_interrupted_save_removes_temporary_file(fan, tmp_path, monkeypatch):
    def raise_interrupt(descriptor):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", raise_interrupt)
    with pytest.raises(KeyboardInterrupt):
        fw.save(fan, tmp_path / "a.json")
    assert not os.listdir(tmp_path)


@pytest.mark.skipif(os.name == "nt", reason="needs links and modes")
def test_save_preserves_symlinks_and_permissions(fan, tmp_path):
    target, link = tmp_path / "a.json", tmp_path / "link.json"
    target.touch(mode=0o600)
    link.symlink_to(target)
    fw.save(fan, link)
    assert link.is_symlink()
    assert target.stat().st_mode & 0o777 == 0o600
    assert fw.load(target) == fan


def test_loads_accepts_reformatted_json(fan):
    text = json.dumps(json.loads(fw.dumps(fan)), sort_keys=True, indent=1)
    assert str(fw.loads(text, "json")) == str(fan)


def test_loads_rejects_truncated_json(fan):
    text = fw.dumps(fan).rstrip()
    for end in range(0, len(text), 7):
        with pytest.raises(ValueError, match=r"a\.json, line \d+: Invalid or truncated JSON"):
            fw.loads(text[:end], "a.json")


@pytest.mark.parametrize(
    ("mutate", "cause"),
    [
        (lambda data: data.pop("format"), "Not a saved system"),
        (lambda data: data.update(version=4), "version 4.*Upgrade"),
        (lambda data: data.update(version="1"), "must be a positive integer"),
        (lambda data: data.pop("rules"), "'rules' is missing"),
        (
            lambda data: data["rules"][0].update(enabled="false"),
            "'enabled' must be a bool; got 'false'",
        ),
        (lambda data: data["rules"][1].update(colour=1), "Rule 2: .*colour"),
        (lambda data: data["inputs"][1].pop("range"), "Input 2: The key 'range' is missing"),
        (lambda data: data["inputs"][0]["sets"][0].update(kind="os.system"), "shape"),
    ],
)
def test_loads_rejects_invalid_json_schema(fan, mutate, cause):
    data = json.loads(fw.dumps(fan))
    mutate(data)
    with pytest.raises(ValueError, match=rf"a\.json: .*{cause}"):
        fw.loads(json.dumps(data), "a.json")


@pytest.mark.parametrize(
    ("name", "mark"),
    [("fan.fis", "%"), ("fan.fcl", "//"), ("fan.fll", "#"), ("fan.fuzzy", "#")],
)
@pytest.mark.parametrize(("comment", "encoding"), [("Saída", "cp1252"), ("表示", "cp932")])
def test_comment_may_have_any_encoding(name, mark, comment, encoding):
    content = f"{mark} {comment}\n{get_sample_text(name)}".encode(encoding)
    assert fw.loads(content, name) == load_sample(name)


@pytest.mark.parametrize("name", ["fan.fis", "fan.fcl", "fan.fll", "fan.fuzzy"])
@pytest.mark.parametrize("old", ["speed", "brisk"])
def test_undecodable_name_raises_encoding_error(name, old, tmp_path):
    text, path = get_sample_text(name, old, "Saída"), tmp_path / name
    path.write_bytes(text.encode("cp1252"))
    with pytest.raises(fw.EncodingError, match=rf"{name}, line \d+: .*UTF-8.*encoding=") as raised:
        fw.load(path)
    assert "Saída" in text.splitlines()[raised.value.line - 1]
    assert "encoding=" not in raised.value.summary
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)
    assert fw.load(path, encoding="cp1252") == fw.loads(text, name)


@pytest.mark.parametrize("suffix", files.READERS)
def test_utf16_requires_its_encoding(fan, suffix):
    content = fw.dumps(fan, suffix).encode("utf-16")
    with pytest.raises(fw.EncodingError):
        fw.loads(content, suffix)
    with pytest.raises(fw.EncodingError, match="UTF-16"):
        fw.loads(content[:-1], suffix, encoding="utf-16")
    assert fw.loads(content, suffix, encoding="utf-16").rules == fan.rules


def test_undecodable_comment_does_not_hide_syntax_error():
    content = get_sample_text("fan.fis", "controller", "contrôleur", "trapmf", "mymf")
    with pytest.raises(fw.FormatError, match="Unsupported shape 'mymf'"):
        fw.loads(content.encode("cp1252"), "fis")


@pytest.mark.parametrize("encoding", files.ENCODINGS)
def test_offered_encoding_exists(fan, encoding):
    assert fw.loads(fw.dumps(fan).encode(encoding), "json", encoding=encoding) == fan


def test_size_limit_applies_to_load_parse_and_save(fan, tmp_path, monkeypatch):
    path = tmp_path / "a.json"
    fw.save(fan, path)
    monkeypatch.setattr(errors, "MAX_SIZE", 100)
    monkeypatch.setattr(files, "MAX_SIZE", 100)
    for action in (lambda: fw.load(path), lambda: fw.parse(str(fan)), lambda: fw.save(fan, path)):
        with pytest.raises(ValueError, match="MB"):
            action()


def test_loads_defaults_to_format_of_dumps():
    system = load_sample("fan.fis")
    assert fw.loads(fw.dumps(system)) == system


def test_tilde_in_path_is_home_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    system = load_sample("fan.fis")
    fw.save(system, "~/fan.json")
    assert fw.load(tmp_path / "fan.json") == fw.load(Path("~/fan.json")) == system
