"""How much the server keeps in memory, with what that takes on PyTorch."""

QUERY_RESULTS = 50_000  # in each of two generations, which take about 25 MB together
INFERENCE_STEPS = 30_000  # the same
SCOPES_KEPT = 3  # sets of installed packages that are linked with the project
TEXTS_KEPT = 2_000_000  # characters
SUMMARIES_KEPT = 3_000_000  # characters of Python; a summary of which every function is parsed takes 20 bytes for each
NOTEBOOKS_KEPT = 16_000_000  # characters of JSON
OUTLINES_KEPT = 600  # files
CALL_TABLES_KEPT = 200  # files
