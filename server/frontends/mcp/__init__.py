"""The front end for coding agents: the Model Context Protocol."""
