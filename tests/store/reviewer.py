"""A simulated reviewer who acts at random over HTTP, and keeps their own account of what was saved."""

from pathlib import PurePosixPath
from typing import NamedTuple

from tests.web.driving import cards_of, view_of


class Item(NamedTuple):
    tags: tuple[str, ...]
    decisions: int = 0


Account = dict[str, Item]
"""The items that are not excluded, by their file's last name, which an export in place keeps."""


def name_of(file):
    return PurePosixPath(file).name


class Reviewer:
    def __init__(self, account: Account, random):
        self.random = random
        self.accounts = [account]
        """What each undo would go back to, and last what the server has acknowledged."""
        self.unanswered = None
        """The accounts as they stand if the request that got no answer was saved."""
        self.acknowledged = 0

    def act(self, http, before_sending=lambda: None):
        """Do one thing that changes the project."""
        view = view_of(http)
        ways = [self.submit] * 6 + [self._revise, self._rename] + [self._undo] * (len(self.accounts) > 1)
        self.send(http, *self.random.choice(ways)(view), before_sending)

    def send(self, http, path, body, accounts, before_sending=lambda: None):
        self.unanswered = accounts
        before_sending()
        http.post(path, json=body).raise_for_status()
        self.accounts, self.unanswered = accounts, None
        self.acknowledged += 1

    def check(self, found: Account):
        """The project must hold all that was acknowledged, and all or none of what was not answered."""
        if self.unanswered and found == self.unanswered[-1]:
            self.accounts = self.unanswered
        self.unanswered = None
        differences = sorted(found.items() ^ self.accounts[-1].items())
        assert not differences, f"The project differs from what was acknowledged: {differences[:6]}"

    def submit(self, view):
        account = dict(self.accounts[-1])
        body = {"page": view["page"]["id"], "changes": {}, "skipped": [], "excluded": []}
        for card in cards_of(view):
            name, luck = name_of(card["file"]), self.random.random()
            tags, decisions = account[name]
            if luck < 0.4:
                tags = body["changes"][card["id"]] = (self._any_tag(),)
            elif luck < 0.5:
                body["skipped"].append(card["id"])
            account[name] = Item(tags, decisions + 1)
            if luck > 0.95:
                body["excluded"].append(card["id"])
                del account[name]
        return "api/submit", body, [*self.accounts, account]

    def _revise(self, view):
        card, account, tags = self.random.choice(cards_of(view)), self.accounts[-1], (self._any_tag(),)
        name = name_of(card["file"])
        body = {"id": card["id"], "as_of": 2**31, "tags": tags}
        return "api/revise", body, [*self.accounts, account | {name: Item(tags, account[name].decisions + 1)}]

    def _rename(self, _):
        old, new = self._any_tag(), f"tag {self.random.getrandbits(32)}"
        account = {
            name: item._replace(tags=(new,)) if item.tags == (old,) else item
            for name, item in self.accounts[-1].items()
        }
        return "api/rename", {"names": [[old, new]]}, [*self.accounts, account]

    def _undo(self, _):
        return "api/undo", {}, self.accounts[:-1]

    def _any_tag(self):
        return self.random.choice(sorted({item.tags[0] for item in self.accounts[-1].values()}))
