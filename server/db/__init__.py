"""One database of queries: what is read from the files, what is worked out from that, and when that is outdated."""
