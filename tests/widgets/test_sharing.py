import base64
import json
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

import fuzzywidgets as fw
from tests.core.systems import make_bird_classifier, make_tipper
from tests.workbench.factories import XSS_PAYLOAD, create_workbench, create_xss_workbench


class ParsedPage(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def read_export_content(path):
    page = path.read_text(encoding="utf-8")
    return json.loads(re.search(r'id="content">(.*?)</script>', page)[1])


@pytest.mark.parametrize(
    "view_class", [fw.explore, fw.MembershipEditor, fw.RuleTable, fw.History, fw.ParetoPlot]
)
def test_fallback_escapes_names(view_class):
    view = view_class(create_xss_workbench())
    data, _ = view._repr_mimebundle_()
    assert re.fullmatch(r"\w+\(\d+ rules?\)", data["text/plain"])
    page = ParsedPage(data["text/html"])
    text = page.text
    for attributes in [attributes for tag, attributes in page.tags if tag == "img"]:
        assert set(attributes) == {"src", "width", "alt"}
        svg = ElementTree.fromstring(base64.b64decode(attributes["src"].split(",")[1]))
        assert not svg.findall(".//{*}img")
        text += "".join(svg.itertext())
    assert ("held-out" if view_class is fw.ParetoPlot else XSS_PAYLOAD) in text


def test_export_includes_only_requested_rows(tmp_path):
    view = fw.explore(
        make_bird_classifier(), [[4321.25, "Dream"], [5678.5, "Biscoe"]], ["Adelie", "Gentoo"]
    )
    view.workbench.select_row(0)
    path = tmp_path / "page.html"
    view.export_html(path)
    assert "4321" not in path.read_text(encoding="utf-8")
    assert [v["histogram"] for v in read_export_content(path)["systems"][0]["variables"]] == [
        None,
        None,
    ]
    view.export_html(path, rows=[1])
    (row,) = read_export_content(path)["rows"]
    assert row["sentence"] == make_bird_classifier().explain([5678.5, "Biscoe"]).sentence
    assert "4321" not in path.read_text(encoding="utf-8")


def test_export_with_invalid_rows_keeps_existing_file(tmp_path):
    path = tmp_path / "page.html"
    path.write_text("old")
    view = fw.explore(create_workbench(make_tipper(), 1001))
    for rows, message in [(True, "at most 1,000"), ([2000], "no row 2000"), ([True], "not a mask")]:
        with pytest.raises(ValueError, match=message):
            view.export_html(path, rows)
    assert path.read_text() == "old"


def test_export_escapes_script_end_tag(tmp_path):
    fw.explore(create_xss_workbench()).export_html(tmp_path / "page.html", rows=True)
    tags = [tag for tag, _ in ParsedPage((tmp_path / "page.html").read_text(encoding="utf-8")).tags]
    assert tags.count("script") == 2 and "img" not in tags


def test_export_write_error_keeps_existing_file(tmp_path, monkeypatch):
    def raise_disk_full(descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "page.html"
    path.write_text("old")
    monkeypatch.setattr("os.fsync", raise_disk_full)
    with pytest.raises(OSError, match="No space"):
        fw.explore(make_tipper()).export_html(path)
    assert path.read_text() == "old"


def test_export_includes_bundle_licences(tmp_path):
    fw.explore(make_tipper()).export_html(tmp_path / "page.html")
    code = read_export_content(tmp_path / "page.html")["script"]
    assert re.search(r"/\*! preact\n[^*]*Copyright", code)


def test_export_rejects_integer_rows(tmp_path):
    with pytest.raises(TypeError, match=r"rows=range\(1\)"):
        fw.explore(make_tipper(), [[1, 2]]).export_html(tmp_path / "page.html", rows=1)
