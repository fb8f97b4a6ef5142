"""`solver serve` in real Chromium, at the width of a small phone."""

import asyncio
import io
import json
from dataclasses import replace

import pypdfium2
import pytest
from python_calamine import CalamineWorkbook

import solver_ai
from solver_ai.game.setup import make_setup
from solver_ai.runs.plugins import agent_spec
from solver_ai.support.outputs import sheet_bytes
from tests.processes import wait_for
from tests.web.browsing import chromium, double_tap, fits, other_tab, phone, play_a_card, press, say_a_rule
from tests.web.serving import SECRET, Served, Visitor, serving

MARKUP = "<i id=x>Bia</i>"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "rules.txt").write_text("card.color != prev.color\n")
    served = Served(
        "--out", folder / "out", "--rules", folder / "rules.txt", "--agent", "random", "--pause", 0
    )
    served.out = folder / "out"
    yield served
    served.kill()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A server in this process, whose clock and deck a test can change. It doesn't look back at rounds."""

    async def in_a_thread(_, function, *arguments):
        return [] if function.__name__ == "_beliefs" else await asyncio.to_thread(function, *arguments)

    folder, rates = tmp_path_factory.mktemp("site"), dict.fromkeys(("other_rate", "reading_rate"), (999, 999))
    with pytest.MonkeyPatch.context() as patch, serving(folder, **rates) as site:
        patch.setattr("solver_ai.web.background.BackgroundProcess.run", in_a_thread)
        site.link = f"http://127.0.0.1:{site.port}"
        yield site


@pytest.fixture
def visit(browser, site):
    """Opens a page on a new phone, in a visitor's seat if given one. None may have a fault or be too wide."""
    pages = []

    def visit(where="/", locale="en-GB"):
        seated = isinstance(where, Visitor)
        pages.append(page := phone(browser, site.link + ("/" if seated else where), locale))
        if seated:
            seat = {"name": "solver-seat", "value": where.cookies["solver-seat"], "path": where.table}
            page.context.add_cookies([seat | {"domain": "127.0.0.1"}])
            page.goto(site.link + where.table)
            page.wait_for_selector("[data-stage]")
        return page

    yield visit
    found = [(page.faults, fits(page)) for page in pages]
    for page in pages:
        page.context.close()
    assert found == [([], True)] * len(pages)


def table_of(site, visitor):
    return site.tables.in_memory[visitor.table.rpartition("/")[2]]


def alone(site):
    ana = Visitor(site.port).start(mode="cooperative")
    ana.do("begin")
    return ana


def press_on(page, selector):
    """By the keyboard alone."""
    page.wait_for_selector(selector)
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("wanted => document.activeElement.matches(wanted)", selector):
            return page.keyboard.press("Enter")
    raise AssertionError(f"Tab never reaches {selector}")


def test_two_people_and_an_agent_play_a_round_through_a_reload_and_a_restart(browser, server):
    ana = phone(browser, server.link)
    ana.fill("[name=nickname]", "Ana")
    ana.keyboard.press("Enter")
    bia = phone(browser, ana.get_attribute("#invite a", "href"), "pt-BR")
    bia.fill("#move input[name=text]", MARKUP)
    bia.click("text=Sentar")
    ana.wait_for_selector("text=Everyone is here")
    assert MARKUP in ana.inner_text("#chairs")
    assert not ana.locator("#x").count()
    press_on(ana, "#move button")

    press_on(ana, ".hand button:enabled")
    ana.wait_for_selector("[value=draw]")
    before = ana.inner_text("main")
    ana.reload()
    ana.wait_for_selector("[value=draw]")
    assert ana.inner_text("main") == before
    press_on(ana, "[value=draw]")

    play_a_card(bia)
    server.kill()
    press(bia, "[value=swap]")
    bia.wait_for_selector("text=Sem conexão")
    server.start()

    play_a_card(ana)
    say_a_rule(ana, "only face cards")
    press(ana, "#reading button")
    play_a_card(bia)
    say_a_rule(bia, "a cor tem que ser diferente da anterior")
    press(bia, "#reading button")
    press(ana, "[value=deducible]")
    press(bia, "[value=deducible]")
    ana.wait_for_selector("#beliefs table")
    assert "Points: 3 to the solver, 4 to the Master." in ana.inner_text("#move")
    assert "dedutível" in bia.inner_text("#move")
    assert (fits(ana), fits(bia), ana.faults + bia.faults) == (True, True, [])

    turns = solver_ai.load(server.out).turns
    assert turns.action[turns.agent == "person"].tolist() == ["draw", "swap", "guess", "guess"]
    assert len(turns) == ana.locator("#trails [role=img]").count() == 6


def test_a_rule_goes_through_the_workbench_to_a_pdf(browser, server):
    page = phone(browser, f"{server.link}workbench", "pt-BR")
    page.fill("[name=text]", "só vale carta vermelha")
    page.keyboard.press("Enter")
    press_on(page, "#keep [value=add]")
    wait_for(lambda: any(names_in(page)))
    page.reload()
    with page.expect_download() as download:
        press_on(page, "[value=pdf]")
    assert "vermelha" in text_of(download.value)
    press_on(page, "[data-do=remove]")
    page.wait_for_selector("text=Nada ainda")
    assert (fits(page), page.faults) == (True, [])


def text_of(download):
    return " ".join(one.get_textpage().get_text_range() for one in pypdfium2.PdfDocument(download.path()))


# At the table.


@pytest.mark.parametrize("place", ["guess", "secret", "workbench"])
def test_a_reading_goes_with_its_text_and_an_error_stands_by_the_field(site, visit, place):
    if place == "secret":
        (ana := Visitor(site.port).start(mode="cooperative", master="person", agents=[1])).do("begin")
    page = visit("/workbench" if place == "workbench" else ana if place == "secret" else alone(site), "pt-BR")
    if place == "guess":
        play_a_card(page)
    field = page.locator("[data-draft]")
    field.fill("só copas")
    field.press("Enter")
    page.wait_for_selector("#keep" if place == "workbench" else "#reading button")
    assert "carta.naipe" not in page.inner_text("main")
    page.click("#reading summary")
    assert "carta.naipe" in page.inner_text("main")
    field.fill("só vale naipe bonito")
    assert not page.locator("#reading *, #study *").count()
    field.press("Enter")
    fault = page.wait_for_selector("label:has([data-draft]) + .fault").inner_text()
    assert fault.startswith("Não entendi 'bonito'")
    assert "Só vale carta de " in fault
    assert ("não custou nada" in page.inner_text("main")) == (place != "workbench")

    # An answer that comes late is of the old text too.
    held = []
    page.route("**/*?lang=pt", lambda route: held.append(route))
    field.fill("só espadas")
    with page.expect_request("**/*?lang=pt"):
        field.press("Enter")
    with page.expect_event("requestfailed"):
        field.fill("só ouros")
    assert not page.locator("#reading *, .fault:visible").count()
    page.unroute_all(behavior="ignoreErrors")
    field.press("Enter")
    assert "ouros" in page.wait_for_selector("#reading .rule").inner_text()


def test_a_double_tap_on_a_card_presses_nothing_else(site, visit):
    page = visit(ana := alone(site))
    with double_tap(page, ".hand button:enabled", "[value=draw]") as (x, y):
        # Wherever the cards left it, Draw is now under the finger.
        style = f"position: fixed; margin: 0; left: {x - 20}px; top: {y - 20}px"
        page.eval_on_selector("[value=draw]", "(button, style) => (button.style = style)", style)
    say_a_rule(page, "only red cards")
    assert table_of(site, ana).room.host.game.phase == "act"
    page.wait_for_timeout(600)
    page.mouse.click(x, y)
    page.wait_for_selector(".hand button:enabled")


def test_a_guest_can_hand_over_whoever_left_but_not_their_own_seat_by_a_slip(site, visit):
    ana = Visitor(site.port).start(guests=2)
    page, table = visit(ana.guest("Bia")), table_of(site, ana)
    page.click("text=Has someone left?")
    assert "Bia" not in page.inner_text("#someone-left")
    assert page.locator("#someone-left [name=chair]").is_disabled()
    assert "After a minute" in page.inner_text("#someone-left")
    page.click("text=I have to leave")
    press(page, "#leaving button")
    assert "Ana begins the game" in page.inner_text("#move")
    assert not page.locator("#move button").count()

    table.last_seen[0] -= 61
    page.reload()
    press(page, "text=Begin with agents")
    page.wait_for_selector("text=Waiting for Ana")
    page.click("text=Has someone left?")
    page.check("#someone-left [name=chair]")
    press(page, "#someone-left button")
    page.wait_for_selector("text=Your turn")
    assert [member.stand_in for member in table.room.members] == ["random", None, "random"]


class Lucky(solver_ai.Investigator):
    def play(self, view):
        return view.hand[0]

    def act(self, view):
        return solver_ai.Guess(SECRET)


def test_an_agents_win_stays_its_own_when_a_person_takes_the_seat(site, visit, monkeypatch):
    monkeypatch.setitem(site.tables.resources.agents, "random", agent_spec(Lucky))
    ana = Visitor(site.port).start(guests=1)
    ana.do("begin")
    ana.turn()
    ana.look(lambda parts: "Your vote" in parts["move"])
    ana.do("vote", "deducible")
    page = visit(ana.guest("Bia"))
    assert "random (agent 2) solved it" in page.wait_for_selector("#move:has(.totals)").inner_text()
    assert page.locator(".totals tbody tr").all_inner_texts() == ["random (agent 2)\t3", "Ana\t0"]
    assert page.locator("#chairs tr:has-text('Bia') td").last.inner_text() == "0"
    assert "Bia" not in page.text_content("#moves") + page.text_content("#guesses")


@pytest.mark.parametrize(
    ("words", "warning"),
    [("anything goes", "over 85%"), ("higher than the previous card", "no card extends")],
)
def test_a_master_is_warned_before_dealing(site, visit, words, warning):
    (ana := Visitor(site.port).start(mode="cooperative", master="person", agents=[1])).do("begin")
    say_a_rule(page := visit(ana), words)
    assert warning in page.inner_text("#reading")
    assert page.inner_text("#reading button") == "Deal with it anyway"
    say_a_rule(page, "only red cards")
    assert not page.locator("#reading .warning").count()


def test_every_mode_and_master_starts_with_the_forms_own_numbers(visit):
    page = visit()
    for mode in ("cooperative", "solo", "casual", "competitive"):
        for master in ("program", "person"):
            page.goto("/".join(page.url.split("/")[:3]))
            page.fill("[name=nickname]", "Ana")
            page.check("[value=rotating]")
            page.select_option("[name=mode]", mode)
            page.check(f"[value={master}]")
            press(page, "form button")
            assert mode in page.wait_for_selector("#status:has([data-stage]) h1").inner_text()


def test_a_match_ends_with_its_winner_the_totals_and_what_broke_the_tie(site, visit):
    ana = Visitor(site.port).start(master="rotating", guests=2)
    players = ana, bia, caio = ana, ana.guest("Bia"), ana.guest("Caio")
    page = visit(ana)
    for master, solver in ((ana, bia), (bia, caio), (caio, ana)):
        ana.do("begin")
        master.do("deal", "card.face")
        if master is bia:  # her rule takes two cards more, for the same points
            caio.turn()
            ana.turn()
        solver.turn("guess", "card.face")
        for voter in set(players) - {master}:
            voter.do("vote", "deducible")
    told = page.wait_for_selector("#champion:has(h2)")
    assert "Bia won the match, with 7 points" in told.inner_text()
    assert "Tied on points: Bia, Ana, Caio" in told.inner_text()
    assert "Bia's took 4 cards" in told.inner_text()
    assert page.locator("#champion tbody tr").all_inner_texts() == ["Bia\t7", "Ana\t7", "Caio\t7"]
    assert 0 < told.bounding_box()["y"] < 740 - told.bounding_box()["height"]
    page.goto(site.link)
    assert page.locator("#my-tables").is_hidden()


def test_the_revealed_rule_stays_when_another_player_begins_the_next_round(site, visit):
    ana = Visitor(site.port).start(mode="casual", guests=1)
    page = visit(ana.guest("Bia"))
    ana.do("begin")
    ana.turn("guess", SECRET)
    ana.do("begin")
    page.wait_for_selector("h1:has-text('Round 2')")
    assert solver_ai.parse_rule(SECRET).describe("en") in page.inner_text("#earlier")
    page.click("#earlier summary")
    play_a_card(page)
    assert "Ana solved it" in page.inner_text("#earlier")


def test_feedback_is_explained_a_guess_outlives_a_reload_and_home_leads_back(site, visit):
    play_a_card(page := visit(alone(site)))
    page.fill("[data-draft]", "only hear")
    page.reload()
    assert page.input_value("[data-draft]") == "only hear"
    page.click("header >> text=Tables")
    page.click("#my-tables >> text=Ana")
    assert page.input_value("[data-draft]") == "only hear"

    say_a_rule(page, "only hearts")
    assert "costs a life" in page.inner_text("#reading")
    press(page, "#reading button")
    assert "No part of the guess" in page.wait_for_selector("#guesses li").inner_text()
    page.click("#feedback summary")
    assert "Just one part of the guess" in page.inner_text("#feedback")
    play_a_card(page)
    assert page.input_value("[data-draft]") == ""


# On the workbench.


def study(page, words):
    page.fill("[data-draft]", words)
    page.press("[data-draft]", "Enter")
    page.wait_for_selector("#keep")


def add(page, words, name=""):
    study(page, words)
    page.fill("#keep input", name)
    press(page, "#keep [value=add]")


def names_in(page):
    return page.eval_on_selector_all("#rules li > input", "(fields) => fields.map((one) => one.value)")


def lists(page, *names):
    wait_for(lambda: names_in(page) == list(names))


def row(number):
    return f"#rules li:nth-child({number})"


def downloaded(page, format):
    with page.expect_download() as download:
        press(page, f"[value={format}]")
    return download.value


def cells_of(workbook):
    data = workbook if isinstance(workbook, bytes) else workbook.path().read_bytes()
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(data)).get_sheet_by_index(0, load_merged_cells=False)
    headings, *rows = sheet.to_python()
    return [dict(zip(headings, cells, strict=True)) for cells in rows]


def load(page, name, data, how="add"):
    page.evaluate("document.querySelector('#load').parentElement.open = true")
    page.set_input_files("[type=file]", {"name": name, "mimeType": "text/plain", "buffer": data})
    press(page, f"#load [value={how}]")


@pytest.fixture
def bench(visit):
    page = visit("/workbench")
    load(page, "mine.csv", b"name,rule\nRed,only red cards\nFaces,only face cards\nEven,only even cards\n")
    page.wait_for_selector(f"{row(3)} .level")
    return page


def test_rules_are_named_reordered_and_reopened_and_invented_names_stay(bench):
    add(bench, "only hearts")
    invented = wait_for(lambda: names_in(bench)[3])
    add(bench, "only spades", MARKUP)
    bench.fill(f"{row(2)} > input", "Royals")
    press(bench, f"{row(4)} [data-do=up]")
    press(bench, f"{row(1)} [data-do=reopen]")
    bench.wait_for_selector("#keep")
    assert bench.input_value("[data-draft]") == "Play only red cards."
    study(bench, "only black cards")
    press(bench, "#keep [value=change]")
    assert "black" in bench.inner_text(f"{row(1)} .rule")
    bench.reload()
    lists(bench, *(names := ["Red", "Royals", invented, "Even", MARKUP]))
    assert [cells["name"] for cells in cells_of(downloaded(bench, "xlsx"))] == names
    press(bench, f"{row(1)} [data-do=remove]")
    assert [cells["name"] for cells in cells_of(downloaded(bench, "xlsx"))] == names[1:]
    printed = text_of(downloaded(bench, "pdf"))
    assert [name for name in names if name in printed] == names[1:]
    assert not bench.locator("#x").count()


def test_a_double_tap_or_a_second_tab_removes_no_other_rule_and_undo_brings_one_back(bench):
    tab = other_tab(bench)
    lists(tab, "Red", "Faces", "Even")
    with double_tap(bench, "[data-do=remove]", "text=Removed “Red”"):
        pass
    lists(tab, "Faces", "Even")
    press(tab, "[data-do=undo]")
    lists(bench, "Red", "Faces", "Even")

    # The second tab is asleep, and still shows the rule that the first removes.
    stale = "window.addEventListener('storage', (event) => event.stopImmediatePropagation())"
    tab.add_init_script(stale)
    tab.reload()
    tab.wait_for_selector(f"{row(3)} .level")
    press(bench, "[data-do=remove]")
    wait_for(lambda: tab.evaluate("JSON.parse(localStorage['solver-workbench']).rules.length") == 2)
    press(tab, "li:has-text('red cards') [data-do=remove]")
    add(tab, "only spades", "Spades")
    lists(bench, "Faces", "Even", "Spades")
    assert tab.faults == []


def test_an_add_made_offline_is_kept(bench):
    study(bench, "only hearts")
    bench.context.set_offline(True)
    press(bench, "#keep [value=add]")
    assert "hearts" in bench.inner_text(f"{row(4)} .rule")
    bench.wait_for_selector("text=Changes to the list are kept")
    bench.fill("[data-draft]", "only spades")
    bench.press("[data-draft]", "Enter")
    bench.wait_for_selector("text=nothing was done")
    bench.context.set_offline(False)
    bench.reload()
    wait_for(lambda: names_in(bench)[3])
    assert bench.input_value("[data-draft]") == "only spades"


def test_the_list_outlives_a_change_of_deck_and_speaks_its_words(site, visit, monkeypatch):
    def deck_of(*animals):
        attributes = {"bicho": animals, "tamanho": [1, 2, 3, 4], "bioma": ["mata_atlântica", "cerrado"]}
        monkeypatch.setattr(
            site, "setup", make_setup("competitive", 3, {"copies": 3, "attributes": attributes}, None)
        )

    deck_of("onça", "tucano", "tatu")
    page = visit("/workbench", "pt-BR")
    page.click("#deck-words summary")
    assert "mata atlântica" in page.inner_text("#deck-words").lower()
    add(page, page.get_attribute("[data-draft]", "placeholder"), "Exemplo")
    add(page, "carta.bicho == tatu", "Casco")
    deck_of("onça", "tucano", "anta")
    page.reload()
    assert "'tatu'" in page.wait_for_selector(f"{row(2)} .unreadable").inner_text()
    assert page.locator(f"{row(1)} .level").is_visible()
    assert "tatu" in page.inner_text(f"{row(2)} .said")
    assert "fora do PDF" in page.inner_text("#download")
    assert [cells["nome"] for cells in cells_of(downloaded(page, "xlsx"))] == ["Exemplo", "Casco"]
    assert "Casco" not in text_of(downloaded(page, "pdf"))


def test_the_lists_that_a_release_kept_are_taken_over(visit):
    page = visit("/workbench")
    for deck, rule in (("a", "card.face"), ("b", "card.shape == star")):
        page.evaluate(
            "([key, value]) => (localStorage[key] = value)", [f"solver-rules-{deck}", json.dumps([rule])]
        )
    for _ in range(2):
        page.reload()
        page.wait_for_selector("#rules .unreadable")
        assert page.locator("#rules li").count() == 2
        assert "face cards" in page.inner_text("#rules .rule")


def test_the_list_shows_levels_as_the_guide_does_and_warnings_and_repeats(bench, monkeypatch):
    def rated_29_6(rule, **options):
        (rating,) = solver_ai.rate(rule, **options)
        return [replace(rating, difficulty=29.6, difficulty_ci=(27.9, 31.9))]

    add(bench, "anything goes")
    add(bench, "no black cards", "Even")
    assert "over 85%" in bench.inner_text(row(4))
    assert "just as “Red” does" in bench.wait_for_selector(f"{row(5)}:has(.warning)").inner_text()
    assert "Another rule has this name" in bench.inner_text(row(5))
    monkeypatch.setattr("solver_ai.web.rule_list.rate", rated_29_6)
    study(bench, "only sevens or clubs")
    assert "Easy 29 out of 100" in bench.inner_text("#study .facts")
    assert "29 out of 100 (95% interval: 27 to 31)" in bench.inner_text("#study")
    press(bench, "#keep [value=add]")
    bench.click(f"{row(6)} summary")
    bench.select_option(f"{row(6)} select", "impossible")
    level = bench.wait_for_selector(f"{row(6)} .level.impossible").inner_text().strip("●○ ")
    assert "It rates as Easy, 29" in bench.inner_text(row(6))
    assert cells_of(downloaded(bench, "xlsx"))[5]["level"] == level


def test_the_list_goes_from_the_guides_workbook_and_back_with_the_designers_edits(bench, tmp_path):
    made = solver_ai.guide(
        {"Zebra": "card.color != prev.color", "Coroa": "card.face"}, edition="box", lang="pt"
    )
    crown, zebra = sorted(cells_of(made.data("xlsx")), key=lambda cells: cells["nome"])
    headings = list(zebra)
    zebra |= {"nível": "Extremo", "dica 1": "Listras.", "frase": "As cores se alternam."}
    unread = dict.fromkeys(headings, "") | {"nome": "Ideia", "regra": "só vale carta bonita"}
    sheet = [[*headings, "obs"], *([*cells.values(), "=ver"] for cells in (zebra, crown, unread))]

    load(bench, "broken.xlsx", b"PK\x03\x04")
    fault = bench.wait_for_selector("#load .fault").inner_text()
    assert ("broken.xlsx" in fault, "/" in fault) == (True, False)
    load(bench, "guia.xlsx", sheet_bytes("xlsx", sheet, "pt"), "replace")
    lists(bench, "Zebra", "Coroa", "Ideia")
    assert "bonita" in bench.wait_for_selector(f"{row(3)} .unreadable").inner_text()
    assert [bench.input_value(f"{row(2)} [name={name}]") for name in ("level", "sentence", "hint_1")] == [
        ""
    ] * 3
    assert [cells["obs"] for cells in cells_of(downloaded(bench, "xlsx"))] == ["=ver"] * 3

    press(bench, f"{row(3)} [data-do=remove]")
    downloaded(bench, "xlsx").save_as(tmp_path / "saved.xlsx")
    entry = solver_ai.guide(tmp_path / "saved.xlsx", edition="box").entries[-1]
    kept = entry.name, entry.level, entry.hints[0], entry.sentence, entry.edits.notes
    assert kept == ("Zebra", "impossible", "Listras.", "As cores se alternam.", (("obs", "=ver"),))
    for _ in range(2):
        press(bench, "[data-do=undo]")
    lists(bench, "Red", "Faces", "Even")
