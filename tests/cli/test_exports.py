"""Exports, laid out as each tool writes them, through `scan` with the bundled model."""

from pathlib import Path

import pytest

from jointedi_bench.cluster import json_lines

FILES = Path(__file__).parents[1] / "platforms/files"
YOUTUBE = "--posts-field items --html-field snippet.topLevelComment.snippet.textDisplay"


@pytest.fixture
def cli(cli_in_process):
    return cli_in_process


@pytest.mark.parametrize(
    ("arguments", "id_endings"),
    [
        ("x-v1-extended.jsonl", "0001 0003"),
        ("x-v2-retweet.json", "10"),
        ("mastodon-statuses.jsonl", "1 3 5 6"),
        ("activitypub-notes.jsonl", "/1 /2 /3"),
        ("bluesky-other-language.jsonl", "/en"),
        ("discord-export.json --posts-field messages", "0001 0003"),
        ("telegram-result.json --posts-field messages --text-field text --author-field from_id", "1 3"),
        (f"youtube-threads.json {YOUTUBE}", "Ug1 Ug2 Ug3"),
        ("weibo-api.jsonl --html-field text", "0001"),
        ("mongoexport.jsonl --id-field _id", "0001 0003"),
        ("ids-with-point.csv", "101 103 104"),
        ("ids-rounded-by-excel.csv", "/2 /3 /4"),
        ("reddit-RC.zst", "1 3"),
        ("reddit-RC.bz2", "1 3"),
        ("stray-quote.tsv", "2 4"),
        ("array-named.jsonl", "101 103 104"),
        ("jq-output.json", "a1 a3"),
    ],
)
def test_an_export_gets_its_flags(cli, arguments, id_endings):
    name, *options = arguments.split()
    result = cli("scan", FILES / name, *options)
    ids = list(dict.fromkeys(flag["post_id"] for flag in json_lines(result.stdout)))
    assert (result.returncode, len(ids)) == (0, len(id_endings.split())), (ids, result.stderr)
    assert all(map(str.endswith, ids, id_endings.split()))
    assert ("rounded" in result.stderr) if "rounded" in name else not result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([FILES / "x-archive-tweets.js"], "X archive"),
        ([FILES / "id-misnamed.csv", "--id-field", "postno"], "only post_no, text; check the setting `id_field`"),
        ([FILES / "mongoexport.jsonl", "--author-field", "by"], "check the setting `author_field`"),
        ([FILES / "discord-export.json"], "`posts_field`"),
        (["--lexicon", FILES / "team.xlsx"], ".xlsx file"),
    ],
)
def test_a_refusal_names_the_true_cause(cli, arguments, cause):
    result = cli("scan", *arguments)
    assert (result.returncode, cause in result.stderr) == (1, True), result.stderr


def test_ids_that_a_spreadsheet_gave_a_point_can_be_erased(cli):
    cli("feedback", "import", FILES / "verdicts-ids-with-point.csv")
    assert cli("feedback", "erase", "--post", "101").stdout.startswith("Erased 1 verdict from")
    assert [record["post_id"] for record in json_lines(cli("feedback", "export").stdout)] == ["102", "103"]


def test_verdicts_in_csv_are_read_from_stdin(cli):
    result = cli("feedback", "import", "-", stdin=(FILES / "verdicts-ids-with-point.csv").read_text())
    assert result.stdout == "Read 3 verdicts, of which 3 were new.\n"


def test_a_nul_in_a_post_is_no_wrong_encoding(cli):
    result = cli("scan", FILES / "posts-nul.csv")
    assert (result.returncode, result.stderr, json_lines(result.stdout)[0]["post_id"]) == (0, "", "101")


def test_markup_round_a_term_is_pointed_out(cli):
    said = cli("lexicon", "check", FILES / "lexicon-bold-term.csv").stdout
    assert ("'**blue gravel**' has markup" in said, said.count("has markup")) == (True, 1)


def test_slips_that_are_valid_input_are_pointed_out(cli, tmp_path):
    (tmp_path / "team.csv").write_text("term,category,meaning,area\nbike,substances,cocaine,drug\n")
    assert (
        "drug is your own; most packaged entries of substances have drugs" in cli("lexicon", "check", "team.csv").stdout
    )
    (tmp_path / "posts.csv").write_text("id,text\n1,\n2,\n")
    assert "every post is empty" in cli("scan", "posts.csv").stderr
    rows = "post_id,sentence,start,end,verdict,reviewer,reviewed_at\n1,a weed grew,{},6,literal,r,2026-03-04T10:00Z\n"
    said = [cli("feedback", "import", "-", stdin=rows.format(start)) for start in (2, 3)]
    assert [(each.returncode, "cuts a word" in each.stderr) for each in said] == [(0, False), (0, True)]
