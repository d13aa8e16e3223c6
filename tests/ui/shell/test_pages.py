from spacekeeper.ui.shell.pages import KEYS, KINDS


def test_only_the_page_in_view_is_built_and_each_has_what_it_offers_everywhere(app):
    assert list(app.view.pages) == ["Home", "Memory"]
    for kind in KINDS:
        app.go(kind.title)
        assert set(kind.offers) <= {command.name for command in app.page.commands()}
    assert KEYS.keys() - {"Go to Settings"} <= {name for kind in KINDS for name in kind.offers}
