"""Fetching a package's source, for any front end. Its libraries take a third of a second, and so are imported late."""

from ..packages.environment.installed import Installed
from ..packages.fetching.reports import Fetched, FetchFailed, Report

NO_ENVIRONMENT = "No Python environment was found. Activate one, or set `python-environment`."


def fetch(
    installed: Installed | None, root: str, name: str, report: Report, index_url: str = "", given: str = ""
) -> Fetched:
    """It blocks until the source is there. Later questions see that source."""
    from ..packages.fetching.fetch import fetch

    return fetch(_present(installed), root, name, report, index_url, given)


def hosts_for(installed: Installed | None, root: str, name: str) -> list[str]:
    """Those that `fetch` may ask, in order. It asks none of them, and fails where `fetch` could not begin."""
    from ..packages.fetching.fetch import hosts_for

    return hosts_for(_present(installed), root, name)


def _present(installed: Installed | None) -> Installed:
    if installed is None:
        raise FetchFailed(NO_ENVIRONMENT)
    return installed
