"""Fetching a package's source, for any front end."""

from ..environment.installed import Installed
from ..fetching.reports import FetchFailed, Report

NO_ENVIRONMENT = "No Python environment was found. Activate one, or set `python-environment`."


def fetch(installed: Installed | None, name: str, report: Report, index_url: str = "", origin: str = "") -> str:
    """It blocks until the source is there, and returns a sentence on where. Later questions see that source."""
    from ..fetching.fetch import fetch  # its libraries take a third of a second to import

    if installed is None:
        raise FetchFailed(NO_ENVIRONMENT)
    return fetch(installed, name, report, index_url, origin)
